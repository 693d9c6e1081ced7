// Package checkout keeps a cloud agent's branch in a clone of one run's own, for its checks and the comparison of tests.
package checkout

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/workspace/git"
	"github.com/autocursor/autocursor/internal/workspace/packages"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/platform/wait"
	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	baseRef = "refs/autocursor/base"
	workRef = "refs/autocursor/work"
	// latestRef is the starting branch as it is now. It and the work have latestDepth commits. ownRef is the last work that was not on it.
	latestRef   = "refs/autocursor/latest"
	ownRef      = "refs/autocursor/own"
	latestDepth = 100
	fetchTries  = 3
)

// A further prompt can fix these, and no other failure to fetch.
var (
	errAbsent  = errors.New("the remote has no such branch")
	errBadName = errors.New("its name cannot be used")
)

// Options says whose clone it is.
type Options struct {
	Origin Origin
	// Log is the run's log, which must exist.
	Log string
	// Branch returns the agent's branch, or "".
	Branch func() string
	// Merged, if set, returns the last commit of the agent's pull request if that has been merged, and else "".
	Merged func(context.Context) string
	// Launched returns when the agent was, or the zero time.
	Launched func() time.Time
	// Fetched hears of the branch's commit after each turn, and whether the branch was there before the launch.
	Fetched func(branch, commit string, existed bool)
	// Guarded, if set, is a folder from the repository's top whose files say what the checks are. No reviewer can accept a change to one.
	Guarded string
	// Pause passes between two tries at a fetch.
	Pause time.Duration
	Warn  func(string)
	// Workspace is as for any run, but for Dir.
	Workspace workspace.Options
}

// Checkout is a clone with a store of checkpoints of its own. It is an [orchestrator.Workspace].
type Checkout struct {
	opts             Options
	root, clone, dir string
	git              git.Runner
	files            *workspace.Workspace
	work             string
	surveyed         []Surveyed // see [Record]
}

// StateOf is the state folder with one run's clone and checkpoints. Its name alone is unique only among the logs beside it.
func StateOf(stateDir, log string) string {
	folder, _ := workspace.Resolve(filepath.Dir(log)) // without it, nothing is found
	id := sha256.Sum256([]byte(folder))
	name := strings.TrimSuffix(filepath.Base(log), filepath.Ext(log))
	return filepath.Join(stateDir, "cloud", "checkouts", fmt.Sprintf("%s-%x", name, id[:4]))
}

// Remove deletes a run's clone and checkpoints, if it has any.
func Remove(stateDir, log string) error { return workspace.RemoveAll(StateOf(stateDir, log)) }

// RemoveClone deletes the clone alone. With the checkpoints, the run can still be taken up again.
func (c *Checkout) RemoveClone() error { return workspace.RemoveAll(filepath.Dir(c.clone)) }

// Open makes an empty clone, or takes up that of a resumed run. It fetches nothing yet.
func Open(ctx context.Context, opts Options) (*Checkout, error) {
	root := StateOf(opts.Workspace.StateDir, opts.Log)
	c := &Checkout{opts: opts, root: root, clone: filepath.Join(root, "clone", opts.Origin.Repo.Name)}
	c.dir, c.git = filepath.Join(c.clone, opts.Origin.prefix), opts.Origin.gitIn(c.clone)
	err := os.MkdirAll(c.dir, 0o700)
	if err != nil {
		return nil, err
	}
	opts.Workspace.Dir, opts.Workspace.StateDir = c.dir, root
	if c.files, err = workspace.Open(ctx, opts.Workspace); err != nil {
		return nil, err
	}
	for _, lock := range []string{"index", "shallow", "config", "HEAD", baseRef, workRef, latestRef, ownRef} {
		_ = os.Remove(filepath.Join(c.clone, ".git", lock+".lock")) // a killed run's
	}
	if _, err := c.git.Run(ctx, "init", "--quiet", "--template="); err != nil {
		return nil, fmt.Errorf("making a clone in %s: %w", c.clone, err)
	}
	_, err = c.git.Run(ctx, "config", "remote.origin.url", opts.Origin.url)
	return c, err
}

// Dir is where checks run: the place in the clone that the user's folder has in theirs.
func (c *Checkout) Dir() string { return c.dir }

// Files has the clone's checkpoints.
func (c *Checkout) Files() *workspace.Workspace { return c.files }

// Work returns the agent's commit that was surveyed last.
func (c *Checkout) Work() string { return c.work }

// Variables returns what checks in the clone need in their environment.
func (c *Checkout) Variables() ([]string, error) {
	if c.opts.Origin.top == "" {
		return nil, nil
	}
	return packages.RedirectPython(c.opts.Origin.top, c.clone, filepath.Join(c.root, "python"))
}

// Survey fetches the agent's branch, or before round 1 the starting branch, and surveys that.
func (c *Checkout) Survey(ctx context.Context, req orchestrator.SurveyRequest) (orchestrator.Survey, error) {
	if branch := c.opts.Branch(); req.Break == orchestrator.BreakEnds && branch != "" && c.commitOf(ctx, "HEAD") == "" { // the clone was removed
		if err := c.fetchWork(ctx, branch); err != nil {
			return orchestrator.Survey{}, err
		}
		return c.surveyAt(ctx, workRef, req)
	}
	if req.AfterChecks { // what the checks wrote is no part of the branch
		return c.surveyAt(ctx, "HEAD", req)
	}
	if req.Start == "" {
		if c.opts.Launched().IsZero() {
			c.recordBranches(ctx)
		}
		if err := c.fetchBase(ctx, req.Round); err != nil {
			return c.withoutBase(err), ctx.Err()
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
		return orchestrator.Survey{Missing: err.Error(), OutOfReach: !errors.Is(err, errAbsent) && !errors.Is(err, errBadName)}, ctx.Err()
	}
	c.work = c.commitOf(ctx, workRef)
	c.reportWork(branch)
	if isOthers, err := c.isOthersWork(ctx); err != nil {
		return c.withoutBase(err), ctx.Err()
	} else if isOthers {
		return orchestrator.Survey{Missing: fmt.Sprintf("the agent's branch %s has no commit that is not on the starting branch", branch)}, nil
	}
	return c.surveyWork(ctx, req)
}

func (c *Checkout) surveyWork(ctx context.Context, req orchestrator.SurveyRequest) (survey orchestrator.Survey, err error) {
	start := c.startOfWork(ctx)
	changes, err := c.changesSince(ctx, start)
	if err != nil {
		return survey, fmt.Errorf("git diff-tree in %s: %w", c.clone, err)
	}
	if req, err = c.compareFrom(ctx, start, req); err != nil {
		return survey, err
	}
	if survey, err = c.surveyAt(ctx, workRef, req); err != nil {
		return survey, err
	}
	for _, ch := range changes {
		switch {
		case ch.isSubmodule && c.opts.Origin.isSealed():
			return orchestrator.Survey{Missing: fmt.Sprintf("the agent has changed the submodule %s, and this server fetches no submodule", ch.path), OutOfReach: true}, nil
		case ch.isSubmodule && !textfile.NameExists(filepath.Join(c.clone, ch.path, ".git")):
			return orchestrator.Survey{Missing: fmt.Sprintf("the commit that the agent has given the submodule %s cannot be fetched", ch.path), OutOfReach: true}, nil
		case c.opts.Guarded != "" && path.Dir(ch.path) == c.opts.Guarded && ch.status != 'A':
			survey.TestChanges = append(survey.TestChanges, orchestrator.TestChange{
				Path: ch.path, What: "this file, which says what the checks are, was changed or deleted", Forbidden: true,
			})
		}
	}
	return survey, nil
}

func (c *Checkout) withoutBase(err error) orchestrator.Survey {
	return orchestrator.Survey{Missing: fmt.Sprintf("the starting branch cannot be fetched from %s (%v)", c.opts.Origin.Repo, err), OutOfReach: true}
}

// isOthersWork reports whether the agent's branch differs from the baseline only because the starting branch has moved.
func (c *Checkout) isOthersWork(ctx context.Context) (bool, error) {
	isOwn := c.work == c.commitOf(ctx, ownRef)                                           // which may have been merged since
	if c.work == c.commitOf(ctx, baseRef) || isOwn && c.commitOf(ctx, latestRef) != "" { // a restored clone lacks the latest
		return false, nil
	}
	switch err := c.fetch(ctx, "origin", c.opts.Origin.ref(), latestRef, latestDepth, fetchTries); {
	case errors.Is(err, errAbsent):
	case err != nil:
		return false, err
	case !isOwn && c.isAncestor(ctx, workRef, latestRef):
		return true, nil
	}
	_, err := c.git.Run(ctx, "update-ref", ownRef, workRef)
	return false, err
}

func (c *Checkout) commitOf(ctx context.Context, ref string) string {
	return c.git.Query(ctx, "rev-parse", "--verify", "--quiet", ref)
}

func (c *Checkout) fetchWork(ctx context.Context, branch string) error {
	err := errBadName
	if cloud.CheckBranch(branch) == nil {
		err = c.fetch(ctx, "origin", "refs/heads/"+branch, workRef, latestDepth, fetchTries)
	}
	if errors.Is(err, errAbsent) && c.opts.Merged != nil { // a merge often deletes the branch
		if commit := c.opts.Merged(ctx); commit != "" {
			err = c.fetch(ctx, "origin", commit, workRef, latestDepth, fetchTries)
		}
	}
	if err != nil {
		return fmt.Errorf("the agent's branch %s cannot be fetched (%w)", branch, err)
	}
	return nil
}

// fetchBase gets the starting branch once, so that later pushes to it are not taken for the agent's work.
func (c *Checkout) fetchBase(ctx context.Context, round int) error {
	o, tries := c.opts.Origin, fetchTries
	if round == 0 { // the run can start without it
		tries = 1
	}
	if c.commitOf(ctx, baseRef) != "" {
		return nil
	}
	err := c.fetch(ctx, "origin", o.ref(), baseRef, 1, tries)
	if err != nil && o.IsHere() && c.fetch(ctx, o.top, o.lastFetched(), baseRef, 1, 1) == nil {
		c.opts.Warn("The starting branch cannot be fetched, so the run begins with it as you last fetched it.")
		return nil
	}
	return err
}

func (c *Checkout) fetch(ctx context.Context, remote, from, to string, depth, tries int) error {
	for try := 1; ; try++ {
		_, err := c.git.Run(ctx, "fetch", "--quiet", "--depth="+strconv.Itoa(depth), "--no-tags", "--no-recurse-submodules", "--", remote, "+"+from+":"+to)
		if err != nil && try == tries && c.lacks(ctx, remote, from) {
			return errAbsent
		}
		if err == nil || try == tries || wait.For(ctx, c.opts.Pause) != nil {
			return err
		}
	}
}

// lacks holds only if the remote answers.
func (c *Checkout) lacks(ctx context.Context, remote, ref string) bool {
	ctx, cancel := context.WithTimeout(ctx, lsRemoteTimeout)
	defer cancel()
	found, err := c.git.Run(ctx, "ls-remote", "--", remote, ref)
	return err == nil && found == ""
}

func (c *Checkout) surveyAt(ctx context.Context, ref string, req orchestrator.SurveyRequest) (orchestrator.Survey, error) {
	for _, args := range [][]string{
		{"checkout", "--quiet", "--force", "--detach", ref},
		{"clean", "-ffdq", "--exclude=node_modules/", "--exclude=.venv/", "--exclude=venv/"},
	} {
		if _, err := c.git.Run(ctx, args...); err != nil {
			return orchestrator.Survey{}, fmt.Errorf("git %s in %s: %w", args[0], c.clone, err)
		}
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return orchestrator.Survey{}, err
	}
	if c.opts.Origin.isSealed() { // a submodule may name any address
		return c.surveyAndRecord(ctx, req)
	}
	if !req.AfterChecks {
		if err := c.fetchSubmodules(ctx); err != nil {
			return orchestrator.Survey{}, fmt.Errorf("emptying an outdated submodule in %s: %w", c.clone, err)
		}
		c.sharePackages(ctx)
	}
	return c.files.Survey(ctx, req)
}

// fetchSubmodules empties one whose commit cannot be had, or the checks would run on an earlier commit's files.
func (c *Checkout) fetchSubmodules(ctx context.Context) error {
	if !textfile.NameExists(filepath.Join(c.clone, ".gitmodules")) {
		return nil
	}
	_, err := c.git.Run(ctx, "submodule", "update", "--quiet", "--init", "--recursive", "--force")
	if err == nil {
		return nil
	}
	c.opts.Warn("The submodules cannot all be fetched, so the checks run without those that are missing: " + err.Error())
	outdated, err := c.git.List(ctx, "diff-files", "--name-only", "-z", "--ignore-submodules=untracked")
	for _, dir := range outdated {
		if err == nil && textfile.NameExists(filepath.Join(c.clone, dir, ".git")) {
			_, err = c.git.Run(ctx, "submodule", "deinit", "--quiet", "--force", "--", ":(literal)"+dir)
		}
	}
	return err
}

func (c *Checkout) sharePackages(ctx context.Context) {
	if o := c.opts.Origin; o.top != "" {
		if err := packages.Share(ctx, o.top, c.clone, o.prefix); err != nil {
			c.opts.Warn("The checks may lack the packages that are installed in your own folder: " + err.Error())
		}
	}
}

// gitTimeout bounds every command, since a checkout too may go to the network, for submodules or large files.
var gitTimeout = 10 * time.Minute

// gitIn runs with the user's own settings and variables, so that their credentials work.
func gitIn(dir string) git.Runner {
	return git.Runner{
		Dir: dir, UserEnv: true, Timeout: gitTimeout, ShortErrors: true,
		Env: []string{"LC_ALL=C"}, Config: []string{"gc.auto=0", "maintenance.auto=false"},
	}
}
