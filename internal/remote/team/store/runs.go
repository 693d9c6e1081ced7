package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
	"github.com/autocursor/autocursor/orchestrator"
)

// Run is one run and its agent, whose id it shares. Its whole task and its events are read apart.
type Run struct {
	Member int64 `json:"member"`
	// Original is the id of the first run of those that retries link.
	Original  string `json:"original"`
	Title     string `json:"title"`
	MaxRounds int    `json:"maxRounds"`
	// Launch is Held from when the run is asked for until it has ended. Its Status is [cloud.Gone] while it has no agent.
	cloud.Launch

	// These are as of the latest event.
	Step    runlog.Step          `json:"step,omitempty"`
	Round   int                  `json:"round,omitempty"`
	Outcome orchestrator.Outcome `json:"outcome,omitempty"`
	Reason  string               `json:"reason,omitempty"`

	// CancelledBy is set from a cancel until both the run and its agent have ended.
	CancelledBy string `json:"cancelledBy,omitempty"`
	// Stopped is the id of Cursor's run that was cancelled after ours had ended.
	Stopped string `json:"stopped,omitempty"`
	// PromptDue is until when a prompt may still arrive that was on its way as the run ended.
	PromptDue time.Time `json:"promptDue,omitzero"`
	// FruitlessJobs counts those that have begun since the latest event.
	FruitlessJobs int `json:"fruitlessJobs,omitempty"`
	// CarryOn is how the run was last asked to go on after its end.
	CarryOn  orchestrator.Resumed        `json:"carryOn,omitzero"`
	Cleanups []cloudagents.CleanupRecord `json:"cleanups,omitempty"`
}

func (s queries) runs(ctx context.Context, where string, args ...any) (all []Run, err error) {
	var run Run
	err = s.each(ctx, []any{jsonOf(&run)}, func() error { all = append(all, run); return nil }, `SELECT run FROM team_runs WHERE `+where, args...)
	return all, err
}

func (s queries) run(ctx context.Context, where string, args ...any) (run Run, err error) {
	err = s.one(ctx, []any{jsonOf(&run)}, `SELECT run FROM team_runs WHERE `+where, args...)
	return run, err
}

// change reads a run under a lock, and writes it back.
func (s queries) change(ctx context.Context, change func(*Run) error, where string, args ...any) error {
	run, err := s.run(ctx, where+` {lock}`, args...)
	if err == nil {
		err = change(&run)
	}
	if err != nil {
		return err
	}
	if !run.Active() {
		run.CancelledBy = ""
	}
	return s.exec(ctx, `UPDATE team_runs SET run = $2, live = $3, active = $4, created = $5 WHERE id = $1`,
		run.AgentID, jsonOf(&run), run.Held, run.Active(), run.At.UnixMilli())
}

// Run returns a member's own run. It is the only way from an id that a browser gives to a run.
func (s *Store) Run(ctx context.Context, member int64, id string) (Run, error) {
	if !utf8.ValidString(id) || strings.Contains(id, "\x00") { // Postgres takes no such text
		return Run{}, ErrNotFound
	}
	return s.run(ctx, `member = $1 AND id = $2`, member, id)
}

// StartedBy returns the run that a member's command has made.
func (s queries) StartedBy(ctx context.Context, member int64, command string) (Run, error) {
	return s.run(ctx, `member = $1 AND command = $2`, member, commandKey(command))
}

// commandKey is short plain text, whatever a browser has sent.
func commandKey(id string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(id))) }

// Runs returns a member's latest runs and all that are active, newest first, and counts the rest.
func (s *Store) Runs(ctx context.Context, member int64, most int) (runs []Run, more int, err error) {
	runs, err = s.runs(ctx, `member = $1 AND (active OR id IN (SELECT id FROM team_runs WHERE member = $1 ORDER BY created DESC, id LIMIT $2))
		ORDER BY created DESC, id`, member, most)
	if err == nil {
		err = s.one(ctx, []any{&more}, `SELECT count(*) FROM team_runs WHERE member = $1`, member)
	}
	return runs, max(0, more-len(runs)), err
}

// Tries returns a run and all that retries link it to, newest first.
func (s queries) Tries(ctx context.Context, run Run) ([]Run, error) {
	return s.runs(ctx, `original = $1 ORDER BY created DESC, id`, run.Original)
}

// Active returns the runs of all members that are live, or whose agent may be at work.
func (s *Store) Active(ctx context.Context) ([]Run, error) { return s.runs(ctx, `active`) }

// Task returns a run's whole task.
func (s *Store) Task(ctx context.Context, run Run) (task string, err error) {
	err = s.one(ctx, []any{jsonOf(&task)}, `SELECT task FROM team_runs WHERE id = $1`, run.AgentID)
	return task, err
}

// Change changes a run, unless change fails. It may not use the store.
func (s *Store) Change(ctx context.Context, id string, change func(*Run) error) error {
	return s.inTransaction(ctx, func(tx queries) error { return tx.change(ctx, change, `id = $1`, id) })
}

// Cancel asks for a run and its agent to end. One that waits for a server is due at once.
func (s *Store) Cancel(ctx context.Context, id, by string) (run Run, err error) {
	err = s.Change(ctx, id, func(now *Run) error {
		now.CancelledBy = by
		run = *now
		return nil
	})
	if err != nil {
		return run, err
	}
	return run, s.exec(ctx, `UPDATE team_runs SET lease = 0 WHERE id = $1 AND holder = ''`, id)
}

// Events visits the lines of a run's log that follow the first so many, and returns how many it then has had.
// It reads a few at a time, so that a slow visitor keeps no connection.
func (s *Store) Events(ctx context.Context, run Run, after int, visit func(line string) error) (int, error) {
	const batch = 50
	for {
		var line string
		var lines []string
		err := s.each(ctx, []any{&line}, func() error { lines = append(lines, line); return nil },
			`SELECT event FROM team_events WHERE run = $1 AND number > $2 ORDER BY number LIMIT $3`, run.AgentID, after, batch)
		for _, line := range lines {
			if err == nil {
				after, err = after+1, visit(line)
			}
		}
		if err != nil || len(lines) < batch {
			return after, err
		}
	}
}

// File returns one of a run's files, or [fs.ErrNotExist].
func (s *Store) File(ctx context.Context, run Run, name string) (data []byte, err error) {
	err = s.one(ctx, []any{&data}, `SELECT data FROM team_files WHERE run = $1 AND name = $2`, run.AgentID, name)
	if errors.Is(err, ErrNotFound) {
		err = fs.ErrNotExist
	}
	return data, err
}

// FileNames lists a run's files.
func (s *Store) FileNames(ctx context.Context, run Run) (names []string, err error) {
	var name string
	err = s.each(ctx, []any{&name}, func() error { names = append(names, name); return nil }, `SELECT name FROM team_files WHERE run = $1`, run.AgentID)
	return names, err
}
