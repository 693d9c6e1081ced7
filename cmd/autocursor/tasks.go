package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/autocursor/autocursor/internal/plan"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

func (a *app) runTasks(ctx context.Context, f runFlags, settings orchestrator.Settings) error {
	if f.input != "" || f.inputFile != "" {
		return badInputf("--tasks and --input both give the work: use one")
	}
	path, err := filepath.Abs(f.tasks)
	p := &plan.Plan{Path: path, Settings: settings}
	if err == nil {
		p.Tasks, err = plan.Read(f.tasks)
	}
	if err != nil {
		return badInputf("--tasks: %w", err)
	}
	if len(p.Tasks) == 0 {
		return a.endPlan(p, f.json)
	}
	if f.parallel > 0 {
		return a.runInParallel(ctx, f, p)
	}
	f.cloud.Queue = true
	s, err := a.openSession(ctx, f.sessionFlags, p.Checks())
	if err != nil {
		return err
	}
	defer s.close()
	s.plan = p
	return s.workThroughPlan(ctx)
}

func (s *session) workThroughPlan(ctx context.Context) error {
	for settings, more := s.plan.Next(); more; settings, more = s.plan.Next() {
		if len(s.plan.Results) > 0 {
			s.flags.delay = 0
			fmt.Fprintln(s.forPeople(s.flags.json))
		}
		end, err := s.start(ctx, settings)
		if end.Outcome == "" {
			return err
		}
		s.finishTask(end)
	}
	s.callAtEnd(s.plan.End())
	return s.endPlan(s.plan, s.flags.json)
}

func (s *session) finishTask(end orchestrator.End) {
	if err := s.plan.Finish(end); err != nil {
		s.warn(err.Error())
	}
}

// endPlan sums up all tasks. As JSON that is one more end event, so that the last line agrees with the exit code.
func (a *app) endPlan(p *plan.Plan, asJSON bool) error {
	end, screen := p.End(), view.On(a.forPeople(asJSON))
	screen.Heading(view.MarkOf(end.Outcome), end.Reason)
	for _, r := range p.Results {
		screen.Finding(view.MarkOf(r.Outcome), string(r.Outcome), r.Title, "")
	}
	for _, task := range p.Tasks[len(p.Results):] {
		screen.Finding(view.Unmarked, "not begun", task.Title, "")
	}
	if asJSON {
		_ = a.printJSON(orchestrator.Event{Time: time.Now().UTC(), Body: end}) // the exit code tells the outcome too
	}
	return exitWith(end, nil)
}
