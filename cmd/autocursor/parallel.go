package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/parallel"
	"github.com/autocursor/autocursor/internal/plan"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/replay"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/internal/worktree"
	"github.com/autocursor/autocursor/orchestrator"
)

// setupList is the entry of a run's setup with the id of the list that it runs beside.
const setupList = "list"

// crew runs the tasks of a list side by side, each in a session of its own.
type crew struct {
	*app
	list  *parallel.List
	board *view.Board
	repo  *worktree.Repo // nil in the cloud
	// lead sends no prompt. It finds once what would fail every task, holds what they
	// share, and is the last to end, so that it gives the user their own model back.
	lead *session
	// accepting is the log of the task whose bent tests `resume` accepts.
	accepting string
	seats     sync.Map // of the running tasks, by number
	printing  sync.Mutex
}

func (f runFlags) vetParallel(given bool) error {
	switch {
	case !given:
	case f.tasks == "":
		return badInputf("--parallel is for a list of tasks: add --tasks PLAN.md")
	case f.parallel < 1 || f.parallel > parallel.MaxAtOnce:
		return badInputf("--parallel is %d: give a number from 1 to %d", f.parallel, parallel.MaxAtOnce)
	case f.continueChat:
		return badInputf("--continue keeps one chat, and with --parallel each task has its own: leave one out")
	}
	return nil
}

func (a *app) runInParallel(ctx context.Context, f runFlags, p *plan.Plan) error {
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	names, err := link.Options{Config: cfg, Channel: f.channel}.Names()
	if err != nil {
		return badInput(err)
	}
	if f.channel = strings.Join(names, " or "); f.channel != "acp" && f.channel != "cloud" {
		return badInputf("--parallel cannot work by %s, because a window has one chat and one folder: use --channel acp or --channel cloud", f.channel)
	}
	runs, err := a.registry()
	if err != nil {
		return err
	}
	c := &crew{app: a, list: parallel.New(runs.Dir, p, f.parallel, secrets.New(cfg.Secrets()).Mask)}
	if c.list.Dir, err = workspace.Resolve(cmp.Or(f.workspace, ".")); err != nil {
		return badInputf("--workspace: %w", err)
	}
	return c.run(ctx, runs, f.sessionFlags, p.Checks())
}

// resumeList carries on every task that is not done, of the list that a run belongs to.
func (a *app) resumeList(ctx context.Context, p *past, f sessionFlags) error {
	runs, err := a.registry()
	if err != nil {
		return err
	}
	list, err := parallel.Load(runs.Dir, p.setup[setupList])
	if err != nil {
		return badInputf("that run's list of tasks is lost (%w): `autocursor run --tasks` starts again what is not ticked", err)
	}
	if f.channel != p.setup[setupChannel] {
		return badInputf("this list runs by %s, and cannot move: leave --channel out", p.setup[setupChannel])
	}
	c := &crew{app: a, list: list}
	if list.Finished() {
		return c.sumUp(list.End(), f.json)
	}
	if f.allowTestChanges {
		c.accepting = p.path
	}
	list.Rebudget(f.budget())
	return c.run(ctx, runs, f, list.Settings.Checks)
}

// lists is where `stop` finds the lists that are live. Between two tasks, none of their runs need be.
func lists(runs registry.Registry) registry.Registry {
	return registry.Registry{Dir: parallel.Folder(runs.Dir)}
}

func (c *crew) run(ctx context.Context, runs registry.Registry, f sessionFlags, userChecks []string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	path, _ := filepath.EvalSymlinks(c.list.Path) // it may have gone since the list began
	unlock, err := runs.Lock("list", cmp.Or(path, c.list.Path), fmt.Sprintf("another run (process %d)", os.Getpid()))
	if err != nil {
		return badInput(err)
	}
	defer unlock()
	release, err := lists(runs).Register(registry.Entry{Name: c.list.ID, Log: c.list.Path, StartedAt: time.Now()}, func(registry.Request) (any, error) {
		stop(errors.New("stopped with `autocursor stop`"))
		return struct{}{}, nil
	})
	if err != nil {
		return badInputf("the list cannot be registered in %s: %w", runs.Dir, err)
	}
	defer release()

	c.openBoard(f)
	if f.channel != "cloud" {
		if err := c.openRepo(ctx); err != nil {
			return badInput(err)
		}
	}
	f.crew, f.workspace, f.cloud.Queue = c, c.list.Dir, true
	if c.lead, err = c.openSession(ctx, f, userChecks); err != nil {
		return err
	}
	defer c.lead.close()
	end := c.work(ctx)
	c.lead.callAtEnd(end)
	return c.sumUp(end, f.json)
}

func (c *crew) openBoard(f sessionFlags) {
	screen, results := view.On(c.forPeople(f.json)), c.list.Results()
	titles := make([]string, len(results))
	for i, r := range results {
		titles[i] = r.Title
	}
	c.board = view.NewBoard(screen, titles)
	c.board.CanAnswer = c.canAsk()
	for _, r := range results {
		if r.Outcome == orchestrator.Done {
			c.board.Recall(r.Number)
		}
	}
}

func (c *crew) openRepo(ctx context.Context) (err error) {
	if c.repo, err = worktree.Open(ctx, c.list.Dir); err != nil || c.list.Base != "" {
		return err
	}
	c.list.Base = c.repo.Head
	if paths := c.repo.Uncommitted(ctx, c.list.Path); len(paths) > 0 {
		c.board.Warn(0, fmt.Sprintf("The tasks start from your last commit, so they will not see your changes to %s, such as %s.", view.Count(len(paths), "file"), paths[0]))
	}
	return nil
}

func (c *crew) work(ctx context.Context) orchestrator.End {
	screen := view.On(c.forPeople(c.lead.flags.json))
	screen.Heading(view.Unmarked, fmt.Sprintf("autocursor: %s in %s, %d at once, by %s",
		view.Count(len(c.list.Jobs), "task"), filepath.Base(c.list.Path), c.list.AtOnce, c.lead.link.Name))
	screen.Field("to stop", c.lead.link.HowToStop())
	if c.board.CanAnswer {
		stayAliveInBackground()
		go c.listenForAnswers()
	}
	stopFrames := everyFrame(c.board.Tick)
	end := c.list.Run(ctx, c)
	stopFrames()
	c.board.Close()
	if agents := c.lead.link.Cloud; agents != nil {
		left, err := c.list.AtWork(agents.Service.Ledger)
		if len(left) > 0 {
			c.board.Warn(0, "Still cancelling "+view.Count(len(left), "cloud agent")+".")
		}
		if err := errors.Join(err, parallel.Cancel(context.WithoutCancel(ctx), agents.Service, left)); err != nil {
			c.board.Warn(0, err.Error())
		}
	}
	return end
}

// sumUp says where each task's work is. As JSON that is one more end event, so that the last line agrees with the exit code.
func (c *crew) sumUp(end orchestrator.End, asJSON bool) error {
	screen, results := view.On(c.forPeople(asJSON)), c.list.Results()
	screen.Heading(view.MarkOf(end.Outcome), end.Reason)
	begun := slices.DeleteFunc(slices.Clone(results), func(r parallel.Result) bool { return r.Outcome == "" && r.Log == "" })
	for _, r := range begun {
		text := r.Title
		if r.Outcome != orchestrator.Done {
			text += fmt.Sprintf("\n%s: %s", cmp.Or(r.Outcome, orchestrator.Interrupted), cmp.Or(r.Reason, "its process was killed"))
		}
		screen.Finding(view.MarkOf(r.Outcome), fmt.Sprint("task ", r.Number), text, "")
		screen.Substeps(c.stepsFor(r))
	}
	if left := len(results) - len(begun); left > 0 {
		screen.Finding(view.Unmarked, "not begun", view.Count(left, "task"), "")
	}
	if end.Outcome != orchestrator.Done && end.Log != "" {
		screen.Steps(slices.DeleteFunc(replay.NextSteps(toResume(end, results)), func(step [2]string) bool { return step[0] != "to go on" }))
	}
	if asJSON {
		c.printWith(orchestrator.Event{Time: time.Now().UTC(), Body: end}, map[string]any{"tasks": results})
	}
	return exitWith(end, nil)
}

// toResume gives the list's end the rounds of its longest task, since that budget is for each.
func toResume(end orchestrator.End, results []parallel.Result) orchestrator.End {
	end.Rounds = slices.MaxFunc(results, func(a, b parallel.Result) int { return a.Rounds - b.Rounds }).Rounds
	return end
}

func (c *crew) stepsFor(r parallel.Result) [][2]string {
	steps := [][2]string{{"to review", r.PR}, {"worktree", r.Worktree}}
	switch {
	case r.Outcome == orchestrator.Done && c.list.Base != "":
		return append(steps, [2]string{"to merge", "git merge " + r.Branch})
	case r.Outcome == orchestrator.Done:
		return append(steps, [2]string{"branch", r.Branch})
	case c.list.Base == "":
		steps = append(steps, [2]string{"branch", r.Branch})
	}
	if r.Outcome == orchestrator.TestsChanged {
		steps = append(steps, replay.NextSteps(orchestrator.End{Outcome: r.Outcome, Log: r.Log})[0])
	}
	return append(steps, [2]string{"log", r.Log})
}
