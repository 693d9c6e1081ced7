package runs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/replay"
	"github.com/autocursor/autocursor/internal/view"
)

// PruneOptions says how to go about removing runs.
type PruneOptions struct{ Yes, DryRun, JSON bool }

// ParseAge reads a time such as 12h, or 7d.
func ParseAge(text string) (time.Duration, error) {
	days, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	hours, err := time.ParseDuration(days + "h")
	return min(hours, math.MaxInt64/24) * 24, err
}

// pruned is one run in what --json prints.
type pruned struct {
	replay.Removal
	Removed bool   `json:"removed"`
	Error   string `json:"error,omitempty"`
}

// Prune removes the chosen runs, once the user has agreed.
func Prune(ctx context.Context, a *cli.App, choice replay.Choice, opts PruneOptions) error {
	runs, root, err := whereRunsAre(a)
	if err != nil {
		return err
	}
	removals, err := replay.PlanPrune(ctx, runs, root, choice)
	if err != nil {
		return cli.BadInput(err)
	}
	words := a.ForPeople(opts.JSON)
	showRemovals(view.On(words), removals)
	goAhead := len(removals) > 0 && !opts.DryRun
	if goAhead && !opts.Yes {
		if !a.CanAsk() {
			return cli.BadInputf("nothing was removed, because nobody is there to ask: add --yes")
		}
		goAhead = a.Confirm(ctx, "This cannot be undone. Go ahead?")
	}
	results, removed := []pruned{}, 0
	for _, r := range removals {
		result := pruned{Removal: r}
		if goAhead && ctx.Err() == nil {
			if err := r.Apply(ctx, runs); err != nil {
				result.Error = err.Error()
				a.Warn(r.Name + " stays: " + result.Error)
			} else {
				result.Removed = true
				removed++
			}
		}
		results = append(results, result)
	}
	fmt.Fprintf(words, "Removed %s.\n", view.Count(removed, "run"))
	if opts.JSON {
		err = a.PrintHarmlessJSON(results)
	}
	if err = cmp.Or(err, ctx.Err()); err == nil && goAhead && removed < len(removals) {
		return cli.ErrFailed
	}
	return err
}

func showRemovals(screen view.Screen, removals []replay.Removal) {
	if len(removals) == 0 {
		screen.Remark("No run is old enough. Name one, or give --older-than or --keep.")
		return
	}
	var rows []view.Row
	var total int64
	for _, r := range removals {
		mark, outcome := standing(r.Summary)
		rows, total = append(rows, view.Row{Mark: mark, Cells: []string{outcome, when(r.Summary), view.Size(r.Bytes), r.Name, r.Task}}), total+r.Bytes
	}
	screen.Table([]string{"OUTCOME", "WHEN", "SIZE", "RUN", "TASK"}, rows)
	screen.Heading(view.Unmarked, fmt.Sprintf("To go: %s, with %s of logs, screenshots and output, and the checkpoints that a rollback needs.",
		view.Count(len(removals), "run"), view.Size(total)))
}
