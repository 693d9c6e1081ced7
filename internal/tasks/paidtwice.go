package tasks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/checkout"
	"github.com/autocursor/autocursor/internal/run"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
	"github.com/autocursor/autocursor/internal/tasks/list"
	"github.com/autocursor/autocursor/internal/tasks/plan"
	"github.com/autocursor/autocursor/orchestrator"
)

// taskLaunch is the latest launch for one task of a checklist.
type taskLaunch struct {
	cloud.Launch
	start orchestrator.Start
	end   orchestrator.End
	// tries are itself and its retries.
	tries []cloud.Launch
}

// cloudList is a checklist as it is run on a repository, from the workspace dir.
type cloudList struct {
	repo      cloud.Repo
	path, dir string
}

// is also knows the list in another checkout, by its place in the workspace.
func (c cloudList) is(path, dir string) bool {
	place := func(path, dir string) string {
		rel, _ := filepath.Rel(resolved(dir), resolved(path)) // "" is not local
		if !filepath.IsLocal(rel) {
			return resolved(path)
		}
		return rel
	}
	return path != "" && (resolved(path) == resolved(c.path) || place(path, dir) == place(c.path, c.dir))
}

// resolved leaves a path that is gone as it is.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// latestLaunches returns those of the list's tasks, newest first.
func (c cloudList) latestLaunches(ledger cloud.Ledger, tasks []plan.Task) (found []taskLaunch) {
	launches, _ := ledger.Launches() // the run reports it, and launches nothing
	tasks = slices.Clone(tasks)
	for _, l := range launches {
		if !l.Repo.Same(c.repo) || len(tasks) == 0 {
			continue
		}
		start := journal.StartOf(l.Log) // without its log it cannot be resumed
		i := slices.IndexFunc(tasks, func(t plan.Task) bool { return cloudagents.HasTitle(start, t.Title) })
		if i >= 0 && c.is(start.Setup.Task.Path, start.Workspace) {
			end, _ := replay.EndOfLaunch(l)
			found, tasks = append(found, taskLaunch{l, start, end, cloud.Tries(launches, l.AgentID)}), slices.Delete(tasks, i, i+1)
		}
	}
	return found
}

// ledgerOf returns nil unless the run is in the cloud. What fails here, the run reports.
func ledgerOf(opts run.Options) cloud.Ledger {
	if !opts.InCloud() {
		return nil
	}
	service, _ := cloud.Configured(opts.Config)
	return service.Ledger
}

// LockCloudList keeps a list from being paid for twice in the cloud. It refuses one that another run is working on,
// and returns the steps that would take up the agents of an earlier start. Outside the cloud it does nothing.
func LockCloudList(ctx context.Context, opts run.Options, p *plan.Plan) (resume runlog.NextSteps, unlock func(), err error) {
	ledger := ledgerOf(opts)
	if ledger == nil {
		return nil, func() {}, nil
	}
	dir := cmp.Or(opts.Workspace, ".")
	checklist := cloudList{checkout.RepoOf(ctx, dir, opts.Cloud.Repo), p.Path, dir}
	// The ledger hears of a run only at its launch, which comes after the first checks.
	unlock, err = opts.Runs.Lock("checklist", resolved(p.Path), fmt.Sprintf("another run (process %d)", os.Getpid()))
	if err != nil {
		return nil, nil, err
	}
	unfinished := slices.DeleteFunc(checklist.latestLaunches(ledger, p.OpenTasks()), func(l taskLaunch) bool { return l.end.Outcome == orchestrator.Done })
	for _, u := range unfinished {
		for _, try := range u.tries {
			if try.Held {
				unlock()
				return nil, nil, fmt.Errorf("%s is in use by another run, %s: wait for that, or end it with `autocursor stop`", filepath.Base(p.Path), try.Run)
			}
		}
	}
	return resumeSteps(unfinished), unlock, nil
}

// resumeSteps has one command for the tasks of a list, since that resumes them all.
func resumeSteps(newestFirst []taskLaunch) (steps runlog.NextSteps) {
	offered := map[string]bool{}
	for _, u := range slices.Backward(newestFirst) {
		if group := cmp.Or(u.start.Setup.ListID, u.Run); !offered[group] {
			step := runlog.ResumeStep(u.Run, u.end)
			if len(steps) > 0 {
				step.Label = "then"
			}
			steps, offered[group] = append(steps, step), true
		}
	}
	return steps
}

// RefuseOvertaken keeps a list from being resumed in the cloud once a later start of it has done some of its tasks, or is doing them.
func RefuseOvertaken(opts run.Options, past *run.Past) error {
	start, ledger := past.Start(), ledgerOf(opts)
	path := start.Setup.Task.Path
	if path == "" || ledger == nil {
		return nil
	}
	own, tasks := passOf(opts.Runs.Dir, past.Log, start)
	origin, _ := cloud.ParseRepo(opts.Cloud.Repo) // the run reports it
	for _, l := range (cloudList{origin, path, start.Workspace}).latestLaunches(ledger, tasks) {
		if other, _ := passOf(opts.Runs.Dir, l.Log, l.start); other != own && l.At.After(past.Began) && (l.Active() || l.end.Outcome == orchestrator.Done) {
			return fmt.Errorf("%s has been started again since, so its tasks would be paid for twice: go on with `autocursor resume %s`, or add --again to go on with this run",
				filepath.Base(path), l.Run)
		}
	}
	return nil
}

// passOf names the list that a run belongs to, and returns its tasks. One that is lost has none.
func passOf(stateDir, log string, start orchestrator.Start) (id string, tasks []plan.Task) {
	l, err := list.Of(stateDir, log, start.Setup)
	if err != nil {
		return start.Setup.ListID, nil
	}
	for _, job := range l.Jobs {
		tasks = append(tasks, job.Task)
	}
	return l.ID, tasks
}
