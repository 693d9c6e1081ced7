package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/plan"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

func newResume(a *app) *cobra.Command {
	var f sessionFlags
	cmd := &cobra.Command{
		Use:   "resume [LOG]",
		Short: "Carry on a run that was stopped, killed or out of budget",
		Long: "Carry on a run where it left off, by default the latest, with the budgets that were left.\n" +
			"A budget that you give counts from the run's first start. No prompt is sent twice.",
		Args: between(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.vet(cmd); err != nil {
				return err
			}
			path, err := a.findLog(args)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("channel") {
				f.channel = ""
			}
			return a.resume(cmd.Context(), path, f)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().IntVarP(&f.maxRounds, "max-rounds", "r", 0, "stop after `N` rounds in all")
	cmd.Flags().DurationVar(&f.maxTime, "max-time", 0, "stop after this `TIME` in all")
	cmd.Flags().IntVar(&f.maxTokens, "max-tokens", 0, "stop after `N` tokens in all")
	cmd.Flags().BoolVar(&f.reviews, "reviews", false, "make the new reviews of a cloud run's pull request its next prompt, even if it was done")
	f.addShared(cmd)
	return cmd
}

// past is what a log says of the run to be resumed.
type past struct {
	path    string
	history orchestrator.History
	setup   map[string]string
	plan    *plan.Plan // nil unless it is a task of one
	// guidance is all that it was given when it was resumed.
	guidance string
}

func (a *app) readPast(ctx context.Context, path string) (*past, error) {
	p := &past{path: path, setup: map[string]string{}}
	if _, err := journal.Each(path, func(e orchestrator.Event) {
		switch p.history.Add(e); b := e.Body.(type) {
		case orchestrator.Start:
			maps.Copy(p.setup, b.Setup)
		case orchestrator.Resumed:
			maps.Copy(p.setup, b.Setup)
			p.guidance += b.Guidance
		}
	}); err != nil {
		return nil, err
	}
	runs, err := a.registry()
	if err != nil {
		return nil, err
	}
	if entry, ok := runs.Find(journal.NameOf(path)); ok && entry.Live(ctx) {
		return nil, fmt.Errorf("%s is still running: end it first with `autocursor stop`", entry.Name)
	}
	if p.setup[setupPlan] != "" && p.setup[setupList] == "" {
		if p.plan, err = plan.SavedIn(journal.FilesOf(path)); err != nil {
			a.warn(fmt.Sprintf("Only this task is resumed, because the rest of its plan is lost (%v). `autocursor run --tasks` goes on with what is not ticked.", err))
			p.plan = nil
		}
	}
	return p, nil
}

func (a *app) resume(ctx context.Context, path string, f sessionFlags) error {
	p, err := a.readPast(ctx, path)
	if err != nil {
		return badInput(err)
	}
	if f.reviews {
		return a.resumeWithReviews(ctx, p, f)
	}
	start := p.history.Start()
	end, _ := p.history.End()
	if end.Outcome == orchestrator.Done && p.plan == nil && p.setup[setupList] == "" {
		view.On(a.forPeople(f.json)).Finding(view.Good, "done", "nothing is left to do in "+path, "")
		if f.json {
			return a.printJSON(orchestrator.Event{Time: time.Now().UTC(), Body: end})
		}
		return nil
	}
	if _, err := os.Stat(p.setup[setupConfig]); err == nil && a.configPath == "" {
		a.configPath = p.setup[setupConfig]
	}
	if err := f.recallCloud(p.setup); err != nil {
		return err
	}
	f.channel, f.workspace = cmp.Or(f.channel, p.setup[setupChannel], "auto"), start.Workspace
	f.noWorkspace, f.model = start.Workspace == "", cmp.Or(f.model, p.setup[setupModel])
	if p.setup[setupList] != "" {
		return a.resumeList(ctx, p, f)
	}
	s, err := a.openSession(ctx, f, start.Checks)
	if err != nil {
		return err
	}
	defer s.close()
	if s.plan = p.plan; end.Outcome != orchestrator.Done {
		end, err = s.carryOn(ctx, p)
	}
	if s.plan == nil || end.Outcome == "" {
		return exitWith(end, err)
	}
	s.finishTask(end)
	return s.workThroughPlan(ctx)
}

func (s *session) carryOn(ctx context.Context, p *past) (orchestrator.End, error) {
	switch end, err := s.doneByRetry(ctx, p); {
	case err != nil:
		return orchestrator.End{}, err
	case end.Outcome != orchestrator.Done:
	case s.plan == nil && s.flags.seat == nil:
		return orchestrator.End{}, badInputf("its retry %s has done that run's task, so nothing is left to resume", journal.NameOf(end.Log))
	default:
		s.warn("This task is skipped, because its retry " + journal.NameOf(end.Log) + " has done it.")
		return end, nil
	}
	out := s.newOutput()
	var history orchestrator.History
	// It is read again, now that the locks keep any other run from adding to it.
	if _, err := journal.Each(p.path, func(e orchestrator.Event) {
		history.Add(e)
		out.view.Recall(e)
		out.host.Tracker.Add(e)
	}); err != nil {
		return orchestrator.End{}, badInput(err)
	}
	log, err := journal.Reopen(p.path)
	if err != nil {
		return orchestrator.End{}, badInputf("the log cannot be written: %w", err)
	}
	defer log.Close()
	budget := s.flags.budget()
	if s.plan != nil {
		budget = s.plan.Rebudget(budget)
		if err := s.plan.SaveIn(journal.FilesOf(p.path)); err != nil {
			return orchestrator.End{}, err
		}
	}
	resumed := orchestrator.Resumed{Budget: budget, Delay: orchestrator.Seconds(s.flags.delay), AllowTestChanges: s.flags.allowTestChanges, Log: log.Path(), Setup: s.setup()}
	resumed.Guidance = s.flags.guidance
	return s.drive(ctx, log, journal.NameOf(p.path), out, func(ctx context.Context, loop *orchestrator.Loop) (orchestrator.End, error) {
		return loop.Resume(ctx, &history, resumed)
	})
}
