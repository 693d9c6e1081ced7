package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/checks"
	"github.com/autocursor/autocursor/internal/workspace"
)

// place is where a run's files are and where its checks run.
type place struct {
	dir        string // "" if it is not known
	inTerminal bool
}

func (s *session) findPlace(ctx context.Context, state cursor.State) (place, error) {
	here, err := workspace.Resolve(".")
	if err != nil {
		return place{}, badInput(err)
	}
	dir, warning := workspace.Locate(s.flags.workspace, state)
	if s.flags.noWorkspace {
		dir = ""
	} else if warning != "" {
		s.warning(warning)
	}
	if home, _ := workspace.Resolve(homeFolder()); dir == home && dir != "" && s.flags.workspace == "" && s.link.Windowless() {
		return place{}, badInputf("the agent would work in your whole home folder: name the project's folder, with --workspace DIR")
	}
	p := place{dir: dir, inTerminal: s.cfg.Check.In == "terminal"}
	hasTerminal := s.link.HasTerminal(ctx)
	switch {
	case p.inTerminal && !hasTerminal:
		return p, badInput(s.cfg.Problem("check.in", "checks are to run in Cursor's terminal, and none was found", "Open it (Ctrl+`), or set terminal_region"))
	case p.dir != "" || p.inTerminal:
	case hasTerminal && s.cfg.Check.In != "process":
		p.inTerminal = true
	case s.flags.noWorkspace:
		return p, badInputf("this run's checks ran in Cursor's terminal, which is not in view: open it (Ctrl+`)")
	case s.canAsk() && s.confirm(ctx, "It cannot be told which folder Cursor has open. Is it "+here+"?"):
		p.dir = here
	default:
		return p, badInputf("it cannot be told which folder Cursor has open, and its terminal is not in view: name the folder with --workspace DIR")
	}
	if p.dir == "" {
		s.warning("The workspace is not known, so these protections are off: checkpoints, the guard on tests, " +
			"and noticing that no file has changed. --workspace DIR turns them on.")
	}
	if p.inTerminal {
		s.warning("Checks run in Cursor's terminal, so they get its environment, only the output in view is read, and processes that they leave are not ended.")
	}
	return p, nil
}

// vetChecks refuses checks that could not be logged and run as they were written.
func (s *session) vetChecks(lines []string) error {
	for _, line := range lines {
		switch masked := s.masker.Mask(line); {
		case strings.TrimSpace(line) == "":
			return errors.New("a --check is empty: give a shell line, such as --check pytest")
		case masked != line:
			return fmt.Errorf("--check %q holds a secret, and checks are logged and shown to the agent: put it in a variable and write $VAR, in single quotes", masked)
		}
	}
	return nil
}

// preflight reports before round 1 what would keep the checks from running.
func (s *session) preflight(ctx context.Context, lines []string) error {
	if home := homeFolder(); s.place.dir == home && home != "" {
		s.warning("The workspace is your whole home folder, which makes checkpoints slow and large.")
	}
	if s.place.inTerminal {
		return nil // its programs may be on another machine
	}
	var problems []error
	for _, line := range shellLines(lines) {
		absent, err := s.processChecker(checks.Recorder{}).Preflight(ctx, line)
		if err != nil {
			problems = append(problems, fmt.Errorf("--check %q: %w", line, err))
		}
		for _, a := range absent {
			if a.MayAppear {
				s.warning(fmt.Sprintf("--check needs %s, which was not found. Unless the agent adds it to the project, the run will end as unverified.", a.Program))
			} else {
				problems = append(problems, fmt.Errorf("--check %q needs the program %s, which was not found: install it, or correct the name", line, a.Program))
			}
		}
	}
	return badInput(errors.Join(problems...))
}

// alsoMissing names what else a run would lack, when it cannot even reach Cursor, so that all can be mended at once.
func (s *session) alsoMissing(ctx context.Context, lines []string) error {
	s.place = place{dir: cmp.Or(s.flags.workspace, "."), inTerminal: s.cfg.Check.In == "terminal"}
	var noGit error
	if _, err := exec.LookPath("git"); err != nil {
		noGit = workspace.ErrNoGit
	}
	return errors.Join(noGit, s.preflight(ctx, lines))
}

func homeFolder() string {
	home, _ := os.UserHomeDir() // "" is no folder
	return home
}
