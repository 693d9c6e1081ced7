package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

const maxRollbackLines = 50

type rollbackFlags struct {
	round, saved            string
	undo, yes, dryRun, json bool
}

// rollbackReport is what --json prints.
type rollbackReport struct {
	Workspace string           `json:"workspace"`
	Round     *int             `json:"round,omitempty"`
	Changes   []workspace.Step `json:"changes"`
	Kept      []workspace.Kept `json:"kept"`
	Applied   bool             `json:"applied"`
	Saved     string           `json:"saved,omitempty"`

	goal string // in words
}

func newRollback(a *app) *cobra.Command {
	var f rollbackFlags
	cmd := &cobra.Command{
		Use:   "rollback [LOG]",
		Short: "Put the project's files back as they were after a round",
		Long: "Put the project's files back as they were after a round. The files as they are now are saved first.\n" +
			"Ignored files, and git's commits, index, branches and stash, are left alone.",
		Example: "  autocursor rollback --round best\n  autocursor rollback --round 0 --dry-run\n  autocursor rollback --undo",
		Args:    between(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("round") == (f.undo || f.saved != "") || f.undo && f.saved != "" {
				return usageError(cmd, errors.New("give one of --round N, --round best, --undo and --saved ID"))
			}
			return a.rollBack(cmd.Context(), args, f)
		},
	}
	cmd.Flags().StringVar(&f.round, "round", "", "the round `N` to go back to, or best; 0 is before round 1")
	cmd.Flags().BoolVar(&f.undo, "undo", false, "undo the latest rollback")
	cmd.Flags().StringVar(&f.saved, "saved", "", "go back to the files that a rollback or an undo saved as `ID`")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would change")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the changes as JSON")
	return cmd
}

func (a *app) rollBack(ctx context.Context, args []string, f rollbackFlags) error {
	log, err := a.findLog(args)
	if err != nil {
		return err
	}
	var history orchestrator.History
	if _, err := journal.Each(log, history.Add); err != nil {
		return badInput(err)
	}
	if repo := history.Start().Setup[setupRepo]; repo != "" {
		return badInputf("that run was a cloud agent's and changed no file here, so there is nothing to roll back: its work is on a branch of %s, where git can revert it", repo)
	}
	ws, unlock, err := a.lockedWorkspace(ctx, history.Start().Workspace)
	if err != nil {
		return badInput(err)
	}
	defer unlock()
	report := &rollbackReport{Workspace: history.Start().Workspace}
	plan, err := report.plan(ctx, ws, &history, f)
	switch {
	case errors.Is(err, workspace.ErrNoCheckpoint):
		return badInputf("the files cannot go back to %s: %w. Checkpoints are kept in the state folder of the user who made them", report.goal, err)
	case errors.Is(err, workspace.ErrNothingToUndo):
		return badInputf("%w in %s", err, report.Workspace)
	case err != nil:
		return err
	}
	report.Changes, report.Kept = append([]workspace.Step{}, plan.Steps...), append([]workspace.Kept{}, plan.Kept...)
	return a.carryOutRollback(ctx, plan, report, f)
}

func (a *app) lockedWorkspace(ctx context.Context, dir string) (ws *workspace.Workspace, unlock func(), err error) {
	if dir == "" {
		return nil, nil, errors.New("that run did not know its workspace, so it made no checkpoints: next time, give it --workspace DIR")
	}
	if dir, err = workspace.Resolve(dir); err != nil {
		return nil, nil, fmt.Errorf("the run's workspace is missing: %w. Put it back, or make an empty folder there", err)
	}
	runs, err := a.registry()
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

func (r *rollbackReport) plan(ctx context.Context, ws *workspace.Workspace, history *orchestrator.History, f rollbackFlags) (*workspace.Rollback, error) {
	switch {
	case f.undo:
		r.goal = "the state before the latest rollback"
		return ws.PlanUndo(ctx)
	case f.saved != "":
		r.goal = "the state saved as " + f.saved
		return ws.PlanRollback(ctx, workspace.Saved(f.saved))
	}
	round, err := roundNamed(history, f.round)
	if err != nil {
		return nil, badInput(err)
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

func (a *app) carryOutRollback(ctx context.Context, plan *workspace.Rollback, report *rollbackReport, f rollbackFlags) (err error) {
	asks, words := len(plan.Steps) > 0 && !f.dryRun && !f.yes && a.canAsk(), a.out
	if f.json {
		if words = io.Discard; asks {
			words = a.err
		}
	}
	report.show(words, f.dryRun)
	if report.Applied = !f.dryRun && (!asks || a.confirm(ctx, "Go ahead?")); report.Applied {
		report.Saved, err = plan.Apply(ctx)
	}
	switch {
	case err != nil && report.Saved != "":
		return fmt.Errorf("the rollback stopped part of the way: %w. Try again, or return to the start with `autocursor rollback --saved %.12s`", err, report.Saved)
	case err != nil:
		return fmt.Errorf("no file was changed: %w", err)
	case f.json:
		return a.printJSON(report)
	case report.Saved == "":
		fmt.Fprintln(words, "No file was changed.")
	case f.undo:
		fmt.Fprintf(words, "Undone. `autocursor rollback --saved %.12s` brings back what was just replaced.\n", report.Saved)
	default:
		fmt.Fprintln(words, "Rolled back. `autocursor rollback --undo` brings back what was just replaced.")
	}
	return ctx.Err()
}

func (r *rollbackReport) show(out io.Writer, all bool) {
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
			if i == maxRollbackLines && !all {
				fmt.Fprintf(out, "  and %d more, which --dry-run lists\n", len(lines)-i)
				break
			}
			fmt.Fprintln(out, " ", view.Harmless(strings.ReplaceAll(line, "\n", `\n`)))
		}
	}
}
