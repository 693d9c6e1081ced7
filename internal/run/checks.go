package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/check"
	"github.com/autocursor/autocursor/internal/check/page"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/platform/process"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// validateChecks refuses checks that could not be logged and run as they were written.
func (r *Runner) validateChecks(checks []string) error {
	for _, line := range checks {
		switch masked := r.masker.MaskTask(line); {
		case strings.TrimSpace(line) == "":
			return errors.New("a --check is empty: give a shell line, such as --check pytest")
		case masked != line:
			return fmt.Errorf("--check %q holds a secret, and checks are logged and shown to the agent: put it in a variable and write $VAR, in single quotes", masked)
		}
	}
	return nil
}

// MayCheck says why a check that the agent may have written is not run, or returns nil. It gets the rules of the agent's own commands.
func (r *Runner) MayCheck(line string) error {
	if permission, why := r.policy.RuleOnApproval(cursor.Approval{Command: line}); permission != orchestrator.Allow {
		return errors.New(why)
	}
	return r.validateChecks([]string{line})
}

// validate refuses a review or a page that could not be had.
func (r *Runner) validate(ctx context.Context, s orchestrator.Settings) error {
	if _, hasModel := r.opts.Config.LLMEndpoint(); s.Review == orchestrator.ReviewByModel && !hasModel {
		return badInputf("--review model needs a model, and none is set up: set a key such as OPENAI_API_KEY, or use --review cursor")
	}
	if s.Page == "" {
		return nil
	}
	if given := s.Page + " " + s.PageServer; r.masker.MaskTask(given) != given {
		return badInputf("--page or --page-server holds a secret, and both are logged: put it in a variable that the server reads")
	}
	return BadInput(page.Loader{Page: s.Page, Server: s.PageServer}.Validate(ctx, r.opts.tree != nil || r.opts.InCloud()))
}

// preflight reports before round 1 what would keep the checks from running.
func (r *Runner) preflight(ctx context.Context, p layout, checks []string) error {
	if home := homeFolder(); p.dir == home && home != "" {
		r.notes.warn("The workspace is your whole home folder, which makes checkpoints slow and large.")
	}
	if p.inTerminal {
		return nil // its programs may be on another machine
	}
	var problems []error
	for _, line := range shellLines(checks) {
		absent, err := processChecker(r.opts.Config, p.dir, check.Recorder{}).Preflight(ctx, line)
		if err != nil {
			problems = append(problems, fmt.Errorf("--check %q: %w", line, err))
		}
		for _, a := range absent {
			if a.MayAppear {
				r.notes.warn(fmt.Sprintf("--check needs %s, which was not found. Unless the agent adds it to the project, the run will end as unverified.", a.Program))
			} else {
				problems = append(problems, fmt.Errorf("--check %q needs the program %s, which was not found: install it, or correct the name", line, a.Program))
			}
		}
	}
	return BadInput(errors.Join(problems...))
}

// otherProblems names what else a run would lack, when it cannot even reach Cursor, so that all can be fixed at once.
func (r *Runner) otherProblems(ctx context.Context, checks []string) error {
	p := layout{dir: cmp.Or(r.opts.Workspace, "."), inTerminal: r.opts.Config.Check.In == "terminal"}
	var noGit error
	if _, err := process.Git.Find(); err != nil {
		noGit = workspace.ErrNoGit
	}
	return errors.Join(noGit, r.preflight(ctx, p, checks))
}

// shellLines leaves out the one check that is none.
func shellLines(checks []string) []string {
	return slices.DeleteFunc(slices.Clone(checks), func(line string) bool { return line == orchestrator.PullRequestChecks })
}

// CheckerIn runs checks in dir as a run does, with our keys withheld and masked.
func CheckerIn(cfg *config.Config, dir string) check.Process {
	return processChecker(cfg, dir, check.Recorder{Mask: MaskerFor(cfg, dir).Mask})
}

func processChecker(cfg *config.Config, dir string, recorder check.Recorder) check.Process {
	p := check.Process{Dir: dir, Timeout: cfg.Check.Timeout, Recorder: recorder}
	for name, value := range cfg.Secrets() {
		p.Withheld = append(p.Withheld, name)
		if slices.Contains(cfg.Check.Env, name) {
			p.ExtraEnv = append(p.ExtraEnv, name+"="+value)
		}
	}
	return p
}
