// Package checkout keeps a cloud agent's branch in a clone of one run's own, for its checks and the guard on tests.
package checkout

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	baseRef    = "refs/autocursor/base"
	workRef    = "refs/autocursor/work"
	fetchTries = 3
	fetchTime  = 10 * time.Minute
)

// Options says whose clone it is.
type Options struct {
	Origin Origin
	// Log is the run's log, which must exist.
	Log string
	// Branch returns the agent's branch, or "".
	Branch func() string
	// Pause passes between two tries at a fetch.
	Pause time.Duration
	Warn  func(string)
	// Workspace is as for any run, but for Dir.
	Workspace workspace.Options
}

// Checkout is a clone with a store of checkpoints of its own. It is an [orchestrator.Workspace].
type Checkout struct {
	opts       Options
	clone, dir string
	files      *workspace.Workspace
}

// rootOf is the folder with all of one run's. Its name alone is unique only among the logs beside it.
func rootOf(stateDir, log string) string {
	folder, _ := workspace.Resolve(filepath.Dir(log)) // without it, nothing is found
	id := sha256.Sum256([]byte(folder))
	return filepath.Join(stateDir, "cloud", "checkouts", fmt.Sprintf("%s-%x", journal.NameOf(log), id[:4]))
}

// Remove deletes a run's clone and checkpoints, if it has any.
func Remove(stateDir, log string) error { return removeAll(rootOf(stateDir, log)) }

// Shelve deletes the clone alone. With the checkpoints, the run can still be taken up again.
func (c *Checkout) Shelve() error { return removeAll(filepath.Dir(c.clone)) }

func removeAll(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() { // a check may have left it read-only
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}

// Open makes an empty clone, or takes up that of a resumed run. It fetches nothing yet.
func Open(ctx context.Context, opts Options) (*Checkout, error) {
	root := rootOf(opts.Workspace.StateDir, opts.Log)
	c := &Checkout{opts: opts, clone: filepath.Join(root, "clone", opts.Origin.Repo.Name)}
	c.dir = filepath.Join(c.clone, opts.Origin.prefix)
	err := os.MkdirAll(c.dir, 0o700)
	if err != nil {
		return nil, err
	}
	opts.Workspace.Dir, opts.Workspace.StateDir = c.dir, root
	if c.files, err = workspace.Open(ctx, opts.Workspace); err != nil {
		return nil, err
	}
	for _, lock := range []string{"index", "shallow", "config", "HEAD", baseRef, workRef} {
		_ = os.Remove(filepath.Join(c.clone, ".git", lock+".lock")) // a killed run's
	}
	if _, err := git(ctx, c.clone, "init", "--quiet", "--template="); err != nil {
		return nil, fmt.Errorf("making a clone in %s: %w", c.clone, err)
	}
	_, err = git(ctx, c.clone, "config", "remote.origin.url", opts.Origin.url)
	return c, err
}

// Dir is where checks run: the place in the clone that the user's folder has in theirs.
func (c *Checkout) Dir() string { return c.dir }

// Survey fetches the agent's branch, or before round 1 the starting branch, and surveys that.
func (c *Checkout) Survey(ctx context.Context, req orchestrator.SurveyRequest) (orchestrator.Survey, error) {
	if branch := c.opts.Branch(); req.Break == orchestrator.BreakEnds && branch != "" && ask(ctx, c.clone, "rev-parse", "--verify", "--quiet", "HEAD") == "" { // it was shelved
		if err := c.fetchWork(ctx, branch); err != nil {
			return orchestrator.Survey{}, err
		}
		return c.surveyAt(ctx, workRef, req)
	}
	if req.AfterChecks { // what the checks wrote is no part of the branch
		return c.surveyAt(ctx, "HEAD", req)
	}
	if req.Start == "" {
		if err := c.fetchBase(ctx); err != nil {
			return orchestrator.Survey{Missing: fmt.Sprintf("the starting branch cannot be fetched from %s (%v)", c.opts.Origin.Repo, err)}, ctx.Err()
		}
		base, err := c.surveyAt(ctx, baseRef, orchestrator.SurveyRequest{})
		if req.Round == 0 || err != nil {
			return base, err
		}
		req.Start, req.Previous = base.Checkpoint, cmp.Or(req.Previous, base.Checkpoint) // it could not be had at the start
	}
	branch := c.opts.Branch()
	if branch == "" {
		return orchestrator.Survey{Missing: "the agent has pushed no branch"}, nil
	}
	if err := c.fetchWork(ctx, branch); err != nil {
		return orchestrator.Survey{Missing: err.Error()}, ctx.Err()
	}
	return c.surveyAt(ctx, workRef, req)
}

func (c *Checkout) fetchWork(ctx context.Context, branch string) error {
	err := cloud.CheckBranch(branch)
	if err == nil {
		err = c.fetch(ctx, "origin", "refs/heads/"+branch, workRef, fetchTries)
	}
	if err != nil {
		return fmt.Errorf("the agent's branch %s cannot be fetched (%w)", branch, err)
	}
	return nil
}

// fetchBase gets the starting branch once, so that later pushes to it are not taken for the agent's work.
func (c *Checkout) fetchBase(ctx context.Context) error {
	o := c.opts.Origin
	if ask(ctx, c.clone, "rev-parse", "--verify", "--quiet", baseRef) != "" {
		return nil
	}
	err := c.fetch(ctx, "origin", o.ref(), baseRef, 1)
	if err != nil && o.IsHere() && c.fetch(ctx, o.top, o.lastFetched(), baseRef, 1) == nil {
		c.opts.Warn("The starting branch cannot be fetched, so the work is compared with it as you last fetched it.")
		return nil
	}
	return err
}

func (c *Checkout) fetch(ctx context.Context, remote, from, to string, tries int) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	for try := 1; ; try++ {
		_, err := git(ctx, c.clone, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", remote, "+"+from+":"+to)
		if err == nil || try == tries || cloud.Sleep(ctx, c.opts.Pause) != nil {
			return err
		}
	}
}

func (c *Checkout) surveyAt(ctx context.Context, ref string, req orchestrator.SurveyRequest) (orchestrator.Survey, error) {
	for _, args := range [][]string{
		{"checkout", "--quiet", "--force", "--detach", ref},
		{"clean", "-ffdq", "--exclude=node_modules/", "--exclude=.venv/", "--exclude=venv/"},
	} {
		if _, err := git(ctx, c.clone, args...); err != nil {
			return orchestrator.Survey{}, fmt.Errorf("git %s in %s: %w", args[0], c.clone, err)
		}
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return orchestrator.Survey{}, err
	}
	if !req.AfterChecks {
		c.furnish(ctx)
	}
	return c.files.Survey(ctx, req)
}

// furnish adds what checks need besides the branch's own files.
func (c *Checkout) furnish(ctx context.Context) {
	if exists(filepath.Join(c.clone, ".gitmodules")) {
		if _, err := git(ctx, c.clone, "submodule", "update", "--quiet", "--init", "--recursive", "--force"); err != nil {
			c.opts.Warn("The submodules cannot be fetched: " + err.Error())
		}
	}
	if o := c.opts.Origin; o.top != "" {
		if err := (loan{from: filepath.Clean(o.top), to: c.clone}).all(ctx, o.prefix); err != nil {
			c.opts.Warn("The checks may lack the packages that are installed in your own folder: " + err.Error())
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
