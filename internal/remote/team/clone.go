package team

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/checkout"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// clone is the loop's workspace and examiner. It is made anew by each job, from the record that the last one saved.
// Its files are only compared, and never run.
type clone struct {
	*driver
	dir      string
	note     func(cursor.Note)
	checkout *checkout.Checkout
}

func (c *clone) Survey(ctx context.Context, req orchestrator.SurveyRequest) (survey orchestrator.Survey, err error) {
	err = c.use(ctx, func() error {
		if survey, err = c.checkout.Survey(ctx, req); err != nil {
			return err
		}
		return c.save(ctx)
	})
	if (err != nil || survey.OutOfReach) && c.member.Token != "" { // git does not say that a token has been revoked
		if _, why := c.github.Repository(ctx, c.run.Repo); github.HasStatus(why, http.StatusUnauthorized) || github.HasStatus(why, http.StatusNotFound) {
			return survey, why
		}
	}
	return survey, err
}

func (c *clone) Gather(ctx context.Context, req orchestrator.EvidenceRequest) (evidence orchestrator.Evidence, err error) {
	err = c.use(ctx, func() error {
		evidence, err = c.checkout.Files().Gather(ctx, req)
		return err
	})
	return evidence, err
}

// work is "" until the agent's branch has been surveyed, which comes before any check.
func (c *clone) work() string {
	if c.checkout == nil {
		return ""
	}
	return c.checkout.Work()
}

func (*clone) Try(context.Context, orchestrator.TrialRequest) (orchestrator.Trial, error) {
	return orchestrator.Trial{}, errNoShell
}

func (*clone) ReadPicture(string) ([]byte, error) { return nil, fs.ErrNotExist }

// use waits for its turn, and keeps the server's folders out of errors.
func (c *clone) use(ctx context.Context, do func() error) (err error) {
	select {
	case c.server.gits <- struct{}{}:
		defer func() { <-c.server.gits }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.checkout == nil {
		err = c.open(ctx)
	}
	if err == nil {
		err = do()
		c.checkout.Files().DropCaches() // a server has many runs, which mostly wait
	}
	if err != nil && ctx.Err() == nil {
		return errors.New(strings.ReplaceAll(err.Error(), c.dir, "…"))
	}
	return err
}

func (c *clone) diffs() string { return filepath.Join(c.dir, "diffs") }

func (c *clone) open(ctx context.Context) error {
	s, run := c.server, c.run
	if c.member.Token == "" {
		return errors.New("the server's secret has changed, so your token cannot be read: sign in again, and carry the run on")
	}
	var record checkout.Record
	if err := (jsonFile{c.hold, cloneFile}).Load(&record); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(c.diffs(), 0o700); err != nil {
		return err
	}
	opened, err := checkout.Open(ctx, checkout.Options{
		Origin: checkout.Sealed(run.Repo, run.Base, s.githubSite()+"/"+run.Repo.Owner+"/"+run.Repo.Name+".git", c.member.Token),
		Log:    filepath.Join(c.dir, "run.log"), Guarded: github.WorkflowFolder, Pause: s.cursor.Pause(),
		Warn:     func(text string) { c.note(cursor.Note{Kind: cursor.NoteWarning, Text: text}) },
		Branch:   func() string { return c.agent.pushed().Branch },
		Merged:   func(ctx context.Context) string { return c.github.MergedCommit(ctx, c.agent.pushed()) },
		Launched: c.launchedAt, Fetched: c.fetched,
		Workspace: workspace.Options{
			StateDir: c.dir, Run: "run", FilesDir: c.diffs(), Mask: c.masker.Mask, Protect: s.cfg.Protect, Checks: []string{orchestrator.PullRequestChecks},
		},
	})
	if err != nil {
		return err
	}
	c.masker.Watch(opened.Dir())
	if err := opened.Restore(ctx, record); err != nil {
		return err
	}
	c.checkout = opened
	return nil
}

func (c *clone) launchedAt() time.Time {
	if run, err := c.current(); err == nil && (run.Status != cloud.Gone || run.RunID != "") {
		return run.At
	}
	return time.Time{}
}

func (c *clone) fetched(branch, commit string, existed bool) {
	_ = c.change(func(run *store.Run) { // a failure ends the hold
		if run.Branch == branch {
			run.Commit, run.BranchExisted = commit, existed
		}
	})
}

// save moves the record and the new diffs to the database, before the log names them.
func (c *clone) save(ctx context.Context) error {
	record, err := c.checkout.Record(ctx)
	if err != nil {
		return err
	}
	diffs, err := os.ReadDir(c.diffs())
	if err != nil {
		return err
	}
	for _, diff := range diffs {
		path := filepath.Join(c.diffs(), diff.Name())
		data, err := os.ReadFile(path)
		if err == nil {
			err = errors.Join(c.saveFile(diff.Name(), data), os.Remove(path))
		}
		if err != nil {
			return err
		}
	}
	return jsonFile{c.hold, cloneFile}.Save(record)
}
