package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
)

// Capacity says how a member's caps stand.
func (s *Store) Capacity(ctx context.Context, member int64, caps cloud.Caps) (cloud.Capacity, error) {
	a := Admission{tx: s.queries, member: member, caps: caps}
	if err := a.readRequests(ctx, ""); err != nil {
		return cloud.Capacity{}, err
	}
	return a.capacity(ctx)
}

// Admission is a member's turn to start work. No other server starts any for them meanwhile.
type Admission struct {
	tx       queries
	member   int64
	caps     cloud.Caps
	requests []time.Time
}

// Admit calls decide with the member's turn. If that fails, nothing has changed.
func (s *Store) Admit(ctx context.Context, member int64, caps cloud.Caps, decide func(*Admission) error) error {
	return s.inTransaction(ctx, func(tx queries) error {
		a := &Admission{tx: tx, member: member, caps: caps}
		if err := a.readRequests(ctx, "{lock}"); err != nil {
			return err
		}
		return decide(a)
	})
}

func (a *Admission) readRequests(ctx context.Context, lock string) error {
	return a.tx.one(ctx, []any{jsonOf(&a.requests)}, `SELECT requests FROM team_members WHERE id = $1 `+lock, a.member)
}

func (a *Admission) countRequest(ctx context.Context) error {
	a.requests = append(slices.DeleteFunc(a.requests, func(at time.Time) bool { return time.Since(at) >= time.Minute }), time.Now().UTC())
	return a.tx.exec(ctx, `UPDATE team_members SET requests = $2 WHERE id = $1`, a.member, jsonOf(&a.requests))
}

func (a *Admission) capacity(ctx context.Context) (cloud.Capacity, error) {
	runs, err := a.tx.runs(ctx, `member = $1 AND (active OR created > $2)`, a.member, time.Now().Add(-24*time.Hour).UnixMilli())
	var launches []cloud.Launch
	for _, run := range runs {
		if run.Active() || run.RunID != "" { // one that Cursor has refused cost nothing
			launches = append(launches, run.Launch)
		}
	}
	return a.caps.Count(launches, a.requests), err
}

// Tries is [Store.Tries].
func (a *Admission) Tries(ctx context.Context, run Run) ([]Run, error) { return a.tx.Tries(ctx, run) }

// StartedBy is [Store.StartedBy].
func (a *Admission) StartedBy(ctx context.Context, command string) (Run, error) {
	return a.tx.StartedBy(ctx, a.member, command)
}

// Add makes a run live, or gives a [*cloud.CapError].
func (a *Admission) Add(ctx context.Context, command string, run Run, task string) error {
	capacity, err := a.capacity(ctx)
	if err := errors.Join(err, capacity.Err()); err != nil {
		return err
	}
	run.Member, run.At, run.Status, run.Held = a.member, time.Now().UTC(), cloud.Gone, true
	return errors.Join(a.countRequest(ctx),
		a.tx.exec(ctx, `INSERT INTO team_runs (id, member, command, original, created, task, run, live, active) VALUES ($1, $2, $3, $4, $5, $6, $7, true, true)`,
			run.AgentID, a.member, commandKey(command), run.Original, run.At.UnixMilli(), jsonOf(&task), jsonOf(&run)))
}

// Revive makes a run that has ended live again, unless prepare fails or a cap is reached.
func (a *Admission) Revive(ctx context.Context, id string, prepare func(*Run) error) error {
	capacity, err := a.capacity(ctx)
	if err != nil {
		return err
	}
	err = a.tx.change(ctx, func(run *Run) error {
		if run.RunID != "" || run.Active() { // its launch has been counted
			capacity.Day = cloud.Allowance{}
		} else {
			run.At = time.Now().UTC()
		}
		if run.Active() { // it has its place
			capacity.Active = cloud.Allowance{}
		}
		if err := cmp.Or(prepare(run), capacity.Err()); err != nil {
			return err
		}
		run.Held, run.CancelledBy, run.Outcome, run.Reason, run.Step = true, "", "", "", ""
		run.FruitlessJobs, run.PromptDue = 0, time.Time{}
		return nil
	}, `id = $1 AND member = $2`, id, a.member)
	if err != nil {
		return err
	}
	return errors.Join(a.countRequest(ctx), a.tx.exec(ctx, `UPDATE team_runs SET holder = '', lease = 0 WHERE id = $1`, id))
}
