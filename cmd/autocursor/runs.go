package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/replay"
	"github.com/autocursor/autocursor/internal/view"
)

func newRuns(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List past and live runs, or prune old ones",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, root, err := a.whereRunsAre()
			if err != nil {
				return err
			}
			all := replay.List(cmd.Context(), runs, root)
			switch {
			case cmd.Context().Err() != nil:
				return cmd.Context().Err()
			case asJSON:
				return a.printHarmlessJSON(all)
			case len(all) == 0:
				fmt.Fprintln(a.out, "There has been no run yet. Start one with `autocursor run`.")
			default:
				showRuns(view.On(a.out), all)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the runs as JSON")
	cmd.AddCommand(newPrune(a))
	return cmd
}

// whereRunsAre needs no configuration, unless the user has named one.
func (a *app) whereRunsAre() (runs registry.Registry, outputRoot string, err error) {
	if runs, err = a.registry(); err != nil {
		return runs, "", err
	}
	cfg, err := config.Load(config.Options{Path: a.configPath, Calibrating: true})
	if err == nil {
		return runs, cfg.OutputRoot(""), nil
	} else if a.configPath != "" {
		return runs, "", badInput(err)
	}
	a.warn(fmt.Sprintf("Logs that were copied here may be left out, because the configuration cannot be read: %v", err))
	return runs, "", nil
}

func showRuns(screen view.Screen, all []replay.Summary) {
	var rows []view.Row
	for _, s := range all {
		mark, outcome := standing(s)
		rounds, took, tokens := strconv.Itoa(s.Rounds), view.Clock(s.Took.Duration()), strconv.Itoa(s.Usage.Total())
		if s.State == replay.Unreadable {
			rounds, took, tokens = "-", "-", "-"
		} else if s.Foreign {
			tokens = "-"
		}
		rows = append(rows, view.Row{Mark: mark, Cells: []string{outcome, when(s), rounds, took, tokens, s.Name, cmp.Or(s.Task, s.Reason)}})
	}
	screen.Table([]string{"OUTCOME", "WHEN", "ROUNDS", "TIME", "TOKENS", "RUN", "TASK"}, rows)
}

func when(s replay.Summary) string { return s.StartedAt.Local().Format("2006-01-02 15:04") }

func standing(s replay.Summary) (view.Mark, string) {
	switch {
	case s.State == replay.Killed:
		return view.Bad, string(s.State)
	case s.State != replay.Ended:
		return view.Unmarked, string(s.State)
	case s.Outcome == replay.Unknown:
		return view.Unmarked, string(s.Outcome)
	}
	return view.MarkOf(s.Outcome), string(s.Outcome)
}

type pruneFlags struct {
	olderThan         string
	keep              int
	yes, dryRun, json bool
}

func newPrune(a *app) *cobra.Command {
	var f pruneFlags
	cmd := &cobra.Command{
		Use:   "prune [RUN...]",
		Short: "Remove old runs with their screenshots and checkpoints",
		Long: "Remove runs with their logs, screenshots and checkpoints: those that you name, or else those older\n" +
			"than 30 days. It says what will go and asks first. A live run and the project's files are never touched.",
		Example: "  autocursor runs prune --older-than 7d\n  autocursor runs prune --keep 10 --yes",
		RunE: func(cmd *cobra.Command, names []string) error {
			choice, err := f.choice(names, cmd.Flags().Changed)
			if err != nil {
				return usageError(cmd, err)
			}
			return a.prune(cmd.Context(), choice, f)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&f.olderThan, "older-than", "30d", "only runs last written over this `TIME` ago, such as 7d or 12h")
	cmd.Flags().IntVar(&f.keep, "keep", 0, "keep the newest `N` runs; by itself, it removes all others")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "only show what would go")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (f pruneFlags) choice(names []string, given func(string) bool) (replay.Choice, error) {
	age, err := parseAge(f.olderThan)
	switch {
	case err != nil || age < 0:
		return replay.Choice{}, fmt.Errorf("--older-than takes a time such as 7d or 12h, not %q", f.olderThan)
	case f.keep < 0:
		return replay.Choice{}, errors.New("--keep takes a number from 0 up")
	case len(names) > 0 && (given("keep") || given("older-than")):
		return replay.Choice{}, errors.New("name the runs, or give --older-than and --keep, but not both")
	case given("keep") && !given("older-than"):
		age = 0
	}
	return replay.Choice{Names: names, Before: time.Now().Add(-age), Keep: f.keep}, nil
}

func parseAge(text string) (time.Duration, error) {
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

func (a *app) prune(ctx context.Context, choice replay.Choice, f pruneFlags) error {
	runs, root, err := a.whereRunsAre()
	if err != nil {
		return err
	}
	removals, err := replay.PlanPrune(ctx, runs, root, choice)
	if err != nil {
		return badInput(err)
	}
	words := a.forPeople(f.json)
	showRemovals(view.On(words), removals)
	goAhead := len(removals) > 0 && !f.dryRun
	if goAhead && !f.yes {
		if !a.canAsk() {
			return badInputf("nothing was removed, because nobody is there to ask: add --yes")
		}
		goAhead = a.confirm(ctx, "This cannot be undone. Go ahead?")
	}
	results, removed := []pruned{}, 0
	for _, r := range removals {
		result := pruned{Removal: r}
		if goAhead && ctx.Err() == nil {
			if err := r.Apply(ctx, runs); err != nil {
				result.Error = err.Error()
				a.warn(r.Name + " stays: " + result.Error)
			} else {
				result.Removed = true
				removed++
			}
		}
		results = append(results, result)
	}
	fmt.Fprintf(words, "Removed %s.\n", view.Count(removed, "run"))
	if f.json {
		err = a.printHarmlessJSON(results)
	}
	if err = cmp.Or(err, ctx.Err()); err == nil && goAhead && removed < len(removals) {
		return exitStatus(exitError)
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
