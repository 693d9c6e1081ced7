package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel"
	"github.com/autocursor/autocursor/internal/check"
	"github.com/autocursor/autocursor/internal/check/page"
	"github.com/autocursor/autocursor/internal/platform/ide/title"
	"github.com/autocursor/autocursor/internal/platform/process"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/internal/workspace/worktree"
	"github.com/autocursor/autocursor/orchestrator"
)

// localSite is the site of a run on this computer's own files.
type localSite struct {
	opts    Options
	notes   *notes
	link    *channel.Link
	channel cursor.Channel
	layout  layout
	unlocks []func()
}

func (s *localSite) locate(ctx context.Context, state cursor.State) (layout, error) {
	p, err := s.findLayout(ctx, state)
	s.layout = p
	if err != nil || s.opts.sendsNothing {
		return p, err
	}
	return p, s.lock(p.dir, state)
}

func (s *localSite) prepare(ctx context.Context, checks []string) error {
	if slices.Contains(checks, orchestrator.PullRequestChecks) {
		return badInputf("--pr-checks is for a cloud agent: add --channel cloud")
	}
	if s.opts.Model == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, modelTimeout)
	defer cancel()
	if err := setModel(ctx, s.channel, s.opts, s.notes); err != nil {
		s.notes.warn(fmt.Sprintf("--model %s was not set, so Cursor keeps the model that it has: %v", s.opts.Model, err))
	}
	return nil
}

func (*localSite) mayStart(context.Context) error { return nil }
func (*localSite) describe(*orchestrator.Setup)   {}

func (*localSite) doneMeanwhile(context.Context, *Past) (orchestrator.End, error) {
	return orchestrator.End{}, nil
}

func (s *localSite) attach(ctx context.Context, loop *orchestrator.Loop, _ string, opts workspace.Options, load page.Loader) (func(orchestrator.End), error) {
	detach, recorder := func(orchestrator.End) {}, check.Recorder{Dir: opts.FilesDir, Mask: opts.Mask}
	shell, tree := processChecker(s.opts.Config, s.layout.dir, recorder), s.opts.tree
	if tree != nil {
		variables, err := tree.Variables()
		if err != nil {
			return nil, err
		}
		shell.ExtraEnv = append(shell.ExtraEnv, variables...)
	}
	loop.Checker = shell
	if s.layout.inTerminal {
		loop.Checker = check.Terminal{Cursor: s.channel, Timeout: s.opts.Config.Check.Timeout, Recorder: recorder, Warn: s.notes.warn}
	}
	loop.Checker = load.Beside(loop.Checker, shell)
	if s.layout.dir == "" {
		return detach, nil
	}
	switch ws, err := workspace.Open(ctx, opts); {
	case err == nil:
		loop.Workspace, loop.Examiner = ws, examiner{ws, shell, s.layout.inTerminal}
	case errors.Is(err, workspace.ErrNoGit) && len(s.opts.Config.Protect) == 0: // a protection that was asked for is never dropped
		s.notes.warn(err.Error() + ". Until then these protections are off: checkpoints, the comparison of tests, and noticing that no file has changed.")
	default:
		return nil, err
	}
	if tree != nil {
		return s.verifyIn(ctx, *tree, loop)
	}
	return detach, nil
}

// verifyIn has the checks of a task in a worktree run on what its branch will get.
func (s *localSite) verifyIn(ctx context.Context, tree worktree.Tree, loop *orchestrator.Loop) (detach func(orchestrator.End), err error) {
	v := &worktree.Verifier{Tree: tree, Checker: loop.Checker, Workspace: loop.Workspace}
	loop.Checker, loop.Workspace = v, v
	return func(orchestrator.End) {
		if err := v.PutBack(ctx); err != nil {
			s.opts.UI.Warn(err.Error())
		}
	}, v.PutBack(ctx)
}

func (s *localSite) findLayout(ctx context.Context, state cursor.State) (layout, error) {
	current, err := workspace.Resolve(".")
	if err != nil {
		return layout{}, BadInput(err)
	}
	dir := workspace.Locate(s.opts.Workspace, state)
	if s.opts.noWorkspace {
		dir = ""
	} else if s.opts.Workspace != "" {
		warning, err := workspace.CheckOpen(dir, s.opts.workspaceAlias, state, s.opts.Config.Screen.Window != "")
		if err != nil {
			return layout{}, BadInput(err)
		}
		if warning != "" {
			s.notes.warn(warning)
		}
	}
	if home, _ := workspace.Resolve(homeFolder()); dir == home && dir != "" && s.opts.Workspace == "" && s.link.Windowless() {
		return layout{}, badInputf("the agent would work in your whole home folder: name the project's folder, with --workspace DIR")
	}
	p := layout{dir: dir, inTerminal: s.opts.Config.Check.In == "terminal"}
	hasTerminal := s.link.HasTerminal(ctx)
	switch {
	case p.inTerminal && !hasTerminal:
		return p, BadInput(s.opts.Config.Problem("check.in", "checks are to run in Cursor's terminal, and none was found", "Open it (Ctrl+`), or set terminal_region"))
	case p.dir != "" || p.inTerminal:
	case hasTerminal && s.opts.Config.Check.In != "process":
		p.inTerminal = true
	case s.opts.noWorkspace:
		return p, badInputf("this run's checks ran in Cursor's terminal, which is not in view: open it (Ctrl+`)")
	case s.opts.UI.Confirm(ctx, "It cannot be told which folder Cursor has open. Is it "+current+"?"):
		p.dir = current
	default:
		return p, badInputf("it cannot be told which folder Cursor has open, and its terminal is not in view: name the folder with --workspace DIR")
	}
	if p.dir == "" {
		s.notes.warn("The workspace is not known, so these protections are off: checkpoints, the comparison of tests, " +
			"and noticing that no file has changed. --workspace DIR turns them on.")
	}
	if p.inTerminal {
		s.notes.warn("Checks run in Cursor's terminal, so they get its environment, only the output in view is read, and processes that they detach are not ended.")
	}
	return p, nil
}

// lock keeps other runs away from this one's workspace and window.
func (s *localSite) lock(dir string, state cursor.State) error {
	window := cmp.Or(title.Identity(state.WindowTitle()), state.WindowTitle())
	for _, target := range [][2]string{{"workspace", dir}, {"window", window}} {
		if target[1] == "" {
			continue
		}
		unlock, err := s.opts.Runs.Lock(target[0], target[1], fmt.Sprintf("another run (process %d)", os.Getpid()))
		if err != nil {
			return BadInput(err)
		}
		s.unlocks = append(s.unlocks, unlock)
	}
	process.EndOrphans(dir) // of a killed run
	return nil
}

func (s *localSite) close() {
	for _, unlock := range s.unlocks {
		unlock()
	}
}

func homeFolder() string {
	home, _ := os.UserHomeDir() // "" is no folder
	return home
}
