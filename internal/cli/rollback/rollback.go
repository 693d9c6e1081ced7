// Package rollback is `autocursor rollback`: it shows what would change, asks, and puts the files back.
package rollback

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

const maxLines = 50

// Options holds one of Round, Saved and Undo.
type Options struct {
	// Round is a number or "best".
	Round string
	// Saved is the id of files that an earlier rollback replaced.
	Saved string
	Undo  bool

	Yes, DryRun, JSON bool
}

// Result is what --json prints.
type Result struct {
	Workspace string           `json:"workspace"`
	Round     *int             `json:"round,omitempty"`
	Changes   []workspace.Step `json:"changes"`
	Kept      []workspace.Kept `json:"kept"`
	Applied   bool             `json:"applied"`
	Saved     string           `json:"saved,omitempty"`

	goal string // in words
}

// Run rolls back the workspace of the run that wrote log.
func Run(ctx context.Context, a *cli.App, log string, opts Options) error {
	var history orchestrator.History
	if _, err := journal.Each(log, history.Add); err != nil {
		return cli.BadInput(err)
	}
	if repo := history.Start().Setup[journal.SetupRepo]; repo != "" {
		return cli.BadInputf("that run was a cloud agent's and changed no file here, so there is nothing to roll back: its work is on a branch of %s, where git can revert it", repo)
	}
	ws, unlock, err := lockedWorkspace(ctx, a, history.Start().Workspace)
	if err != nil {
		return cli.BadInput(err)
	}
	defer unlock()
	report := &Result{Workspace: history.Start().Workspace}
	plan, err := report.plan(ctx, ws, &history, opts)
	switch {
	case errors.Is(err, workspace.ErrNoCheckpoint):
		return cli.BadInputf("the files cannot go back to %s: %w. Checkpoints are kept in the state folder of the user who made them", report.goal, err)
	case errors.Is(err, workspace.ErrNothingToUndo):
		return cli.BadInputf("%w in %s", err, report.Workspace)
	case err != nil:
		return err
	}
	report.Changes, report.Kept = append([]workspace.Step{}, plan.Steps...), append([]workspace.Kept{}, plan.Kept...)
	return carryOut(ctx, a, plan, report, opts)
}

func lockedWorkspace(ctx context.Context, a *cli.App, dir string) (ws *workspace.Workspace, unlock func(), err error) {
	if dir == "" {
		return nil, nil, errors.New("that run did not know its workspace, so it made no checkpoints: next time, give it --workspace DIR")
	}
	if dir, err = workspace.Resolve(dir); err != nil {
		return nil, nil, fmt.Errorf("the run's workspace is missing: %w. Put it back, or make an empty folder there", err)
	}
	runs, err := a.Registry()
	if err != nil {
		return nil, nil, err
	}
	if unlock, err = runs.Lock("workspace", dir, "`autocursor rollback`"); err != nil {
		return nil, nil, err
	}
	if ws, err = workspace.Open(ctx, workspace.Options{Dir: dir, StateDir: runs.Dir}); err != nil {
		unlock()
	}
	return ws, unlock, err
}

func (r *Result) plan(ctx context.Context, ws *workspace.Workspace, history *orchestrator.History, opts Options) (*workspace.Rollback, error) {
	switch {
	case opts.Undo:
		r.goal = "the state before the latest rollback"
		return ws.PlanUndo(ctx)
	case opts.Saved != "":
		r.goal = "the state saved as " + opts.Saved
		return ws.PlanRollback(ctx, workspace.Saved(opts.Saved))
	}
	round, err := roundNamed(history, opts.Round)
	if err != nil {
		return nil, cli.BadInput(err)
	}
	if r.Round, r.goal = &round.Round, fmt.Sprint("the state after round ", round.Round); round.Round == 0 {
		r.goal = "the state before round 1"
	}
	if t := round.Tests; t.Passed+t.Failed > 0 {
		r.goal += fmt.Sprintf(" (%d passed, %d failed)", t.Passed, t.Failed)
	}
	return ws.PlanRollback(ctx, workspace.Checkpoint{Run: history.Start().Name, ID: round.Checkpoint})
}

func roundNamed(history *orchestrator.History, name string) (orchestrator.RoundSummary, error) {
	number, err := strconv.Atoi(name)
	if strings.EqualFold(name, "best") {
		best, ok := history.Best()
		if !ok {
			return best, errors.New("no round of that run was checked, so none is best: give --round a number")
		}
		number = best.Round
	} else if err != nil {
		return orchestrator.RoundSummary{}, fmt.Errorf("--round takes a number or best, not %q", name)
	}
	var others []string
	for _, round := range history.Rounds() {
		switch {
		case round.Checkpoint == "":
		case round.Round == number:
			return round, nil
		default:
			others = append(others, strconv.Itoa(round.Round))
		}
	}
	if others == nil {
		return orchestrator.RoundSummary{}, errors.New("that run ended before its first checkpoint: name an earlier run's log")
	}
	return orchestrator.RoundSummary{}, fmt.Errorf("that run has no checkpoint of round %d: choose from %s", number, strings.Join(others, ", "))
}

func carryOut(ctx context.Context, a *cli.App, plan *workspace.Rollback, report *Result, opts Options) (err error) {
	asks, words := len(plan.Steps) > 0 && !opts.DryRun && !opts.Yes && a.CanAsk(), a.Out
	if opts.JSON {
		if words = io.Discard; asks {
			words = a.Err
		}
	}
	report.show(words, opts.DryRun)
	if report.Applied = !opts.DryRun && (!asks || a.Confirm(ctx, "Go ahead?")); report.Applied {
		report.Saved, err = plan.Apply(ctx)
	}
	switch {
	case err != nil && report.Saved != "":
		return fmt.Errorf("the rollback stopped part of the way: %w. Try again, or return to the start with `autocursor rollback --saved %.12s`", err, report.Saved)
	case err != nil:
		return fmt.Errorf("no file was changed: %w", err)
	case opts.JSON:
		return a.PrintJSON(report)
	case report.Saved == "":
		fmt.Fprintln(words, "No file was changed.")
	case opts.Undo:
		fmt.Fprintf(words, "Undone. `autocursor rollback --saved %.12s` brings back what was just replaced.\n", report.Saved)
	default:
		fmt.Fprintln(words, "Rolled back. `autocursor rollback --undo` brings back what was just replaced.")
	}
	return ctx.Err()
}

func (r *Result) show(out io.Writer, all bool) {
	fmt.Fprintln(out, view.Harmless(fmt.Sprintf("Taking %s back to %s changes %s.", r.Workspace, r.goal, view.Count(len(r.Changes), "file"))))
	var changes, kept []string
	for _, s := range r.Changes {
		changes = append(changes, fmt.Sprintf("%-8s %s", s.Action, s.Path))
	}
	for _, k := range r.Kept {
		kept = append(kept, fmt.Sprintf("%-8s %s: %s", "leave", k.Path, k.Reason))
	}
	for _, lines := range [][]string{changes, kept} {
		for i, line := range lines {
			if i == maxLines && !all {
				fmt.Fprintf(out, "  and %d more, which --dry-run lists\n", len(lines)-i)
				break
			}
			fmt.Fprintln(out, " ", view.Harmless(strings.ReplaceAll(line, "\n", `\n`)))
		}
	}
}
