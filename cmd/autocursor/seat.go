package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/parallel"
	"github.com/autocursor/autocursor/internal/worktree"
	"github.com/autocursor/autocursor/orchestrator"
)

// seat is one running task of a crew.
type seat struct {
	*crew
	turn *parallel.Turn
	// checklist is the task's own copy of the list's file, if it has one.
	checklist string
	asked     atomic.Pointer[question]
}

// question is an approval that waits for the user.
type question struct {
	id   string
	loop *orchestrator.Loop
}

// Do carries out one task: in the cloud, or in a worktree whose files are committed once they are verified.
func (c *crew) Do(ctx context.Context, turn *parallel.Turn) (orchestrator.End, parallel.Work, error) {
	t := &seat{crew: c, turn: turn}
	c.seats.Store(turn.Number, t)
	defer c.seats.Delete(turn.Number)
	c.board.Begin(turn.Number)
	if c.repo == nil {
		end, err := t.drive(ctx, c.list.Dir)
		return end, t.cloudWork(cmp.Or(end.Log, turn.Log)), err
	}
	tree := c.treeOf(turn.Result)
	if turn.Log == "" {
		if err := tree.Make(ctx, c.list.Base); err != nil {
			return orchestrator.End{}, parallel.Work{}, err
		}
	} else if !tree.Exists() {
		return orchestrator.End{}, parallel.Work{}, fmt.Errorf("its worktree %s is gone: start it again with `autocursor run --tasks`", tree.Root)
	}
	if err := tree.Furnish(ctx); err != nil && ctx.Err() == nil {
		c.board.Warn(turn.Number, "The checks may lack what is installed in your own folder: "+err.Error())
	}
	t.checklist = tree.Counterpart(c.list.Path)
	work := parallel.Work{Branch: tree.Branch, Worktree: tree.Root}
	end, err := t.drive(ctx, tree.Dir)
	if end.Outcome != orchestrator.Done {
		return end, work, err
	}
	message := turn.Title + "\n\nVerified by autocursor in the run " + journal.NameOf(end.Log) + "."
	if err := tree.Commit(context.WithoutCancel(ctx), c.list.Base, message, c.list.Path); err != nil {
		return end, work, fmt.Errorf("its checks passed, but the work cannot be committed: %w", err)
	}
	return end, parallel.Work{Branch: tree.Branch}, nil
}

func (c *crew) treeOf(r parallel.Result) worktree.Tree {
	return c.repo.Tree(filepath.Join(c.lead.runs.Dir, "worktrees"), fmt.Sprintf("%s-%d", c.list.ID, r.Number), r.Title)
}

// Ended removes the worktree of a task that is done, so that its branch can be checked out and deleted.
func (c *crew) Ended(r parallel.Result, problem error) {
	text := r.Reason
	if r.Outcome == orchestrator.Done {
		if text = "on the branch " + r.Branch; c.repo != nil {
			problem = errors.Join(problem, c.treeOf(r).Remove(context.Background()))
		}
	}
	if c.board.End(r.Number, r.Outcome, text); problem != nil {
		c.board.Warn(r.Number, problem.Error())
	}
}

func (t *seat) cloudWork(log string) parallel.Work {
	launches, _ := t.lead.link.Cloud.Service.Ledger.Launches() // the run has reported a ledger that fails
	for _, l := range launches {
		if l.Log == log && l.Log != "" {
			return parallel.Work{Branch: l.Branch, PR: l.PR}
		}
	}
	return parallel.Work{}
}

// drive starts or resumes the task's run in dir. It has no terminal of its own.
func (t *seat) drive(ctx context.Context, dir string) (orchestrator.End, error) {
	lines := t.board.Lines(t.turn.Number)
	a, f, settings := &app{out: lines, err: lines, configPath: t.configPath}, t.lead.flags, t.turn.Settings
	f.seat, f.workspace, f.serve, f.json, f.cloud.Like = t, dir, false, false, t.lead.link.Cloud
	var p *past
	if t.turn.Log != "" {
		var err error
		if p, err = a.readPast(ctx, t.turn.Log); err != nil {
			return orchestrator.End{}, err
		}
		if end, _ := p.history.End(); end.Outcome == orchestrator.Done {
			return end, nil
		}
		f.allowTestChanges, f.maxRounds = t.accepting != "" && journal.NameOf(t.accepting) == journal.NameOf(p.path), settings.MaxRounds
		if f.maxTime = p.history.Elapsed() + settings.MaxTime.Duration(); settings.MaxTokens > 0 {
			f.maxTokens = p.history.Usage().Total() + settings.MaxTokens
		}
	}
	s, err := a.openSession(ctx, f, settings.Checks)
	if err != nil {
		return orchestrator.End{}, err
	}
	defer s.close()
	if p != nil {
		return s.carryOn(ctx, p)
	}
	return s.start(ctx, settings)
}

// see passes an event of the task's run on to the crew.
func (t *seat) see(o *output, e orchestrator.Event) {
	if t == nil {
		return
	}
	if alert, ok := e.Body.(orchestrator.Alert); ok && alert.Kind == orchestrator.DecisionAlert {
		t.asked.Store(&question{alert.ID, o.loop.Load()})
	}
	t.turn.Spent(o.host.Tracker.Run().Usage)
	if t.board.Follow(t.turn.Number, o.view, e); t.lead.flags.json {
		t.printWith(e, map[string]any{"taskNumber": t.turn.Number, "taskTitle": t.turn.Title})
	}
}

// printWith prints an event with more fields. A reader that has gone ends no run.
func (c *crew) printWith(e orchestrator.Event, fields map[string]any) {
	event, err := json.Marshal(e)
	more, _ := json.Marshal(fields) // they are plain data
	if err == nil {
		c.printing.Lock()
		defer c.printing.Unlock()
		fmt.Fprintf(c.out, "%s,%s\n", event[:len(event)-1], more[1:])
	}
}

// note takes what the lead has to say, which is of all tasks.
func (c *crew) note(n cursor.Note) {
	if n.Kind == cursor.NoteWarning {
		c.board.Warn(0, n.Text)
	}
}

// listenForAnswers wants a task's number with each answer, so that none reaches a question that came while it was typed.
func (c *crew) listenForAnswers() {
	for lines := bufio.NewScanner(c.in); lines.Scan(); {
		var number int
		var word string
		line := strings.ToLower(strings.TrimSpace(lines.Text()))
		if _, err := fmt.Sscanf(line, "%d%s", &number, &word); err != nil || !isYes(word) && word != "n" && word != "no" {
			if line != "" {
				c.board.Warn(0, "To answer a task, type its number and y or n, such as 2 y.")
			}
			continue
		}
		var q *question
		if t, running := c.seats.Load(number); running {
			q = t.(*seat).asked.Load()
		}
		if q == nil || q.loop.Answer(orchestrator.Answer{ID: q.id, Allow: isYes(word), By: "terminal"}) != nil {
			c.board.Warn(0, fmt.Sprintf("Task %d is not waiting for an answer.", number))
		}
	}
}

// project is the user's own folder, also for a task that works in a copy of it.
func (s *session) project() string {
	if t := s.flags.seat; t != nil {
		return t.list.Dir
	}
	return s.place.dir
}

func (t *seat) addSetup(setup map[string]string) {
	if t != nil {
		setup[setupList], setup[setupPlan] = t.list.ID, fmt.Sprintf("%s, task %d of %d", t.list.Path, t.turn.Number, len(t.list.Jobs))
	}
}

func (t *seat) begin(log string) error {
	if t == nil {
		return nil
	}
	return t.turn.Begin(log)
}
