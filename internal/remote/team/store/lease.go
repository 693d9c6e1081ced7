package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"
)

// ErrLost means that a run has been handed on, so that its former holder may write no more.
var ErrLost = errors.New("the run has been handed to another server")

// Due frees the live runs that nobody has held for a while, or ever, and returns them. Each is due again after
// wait, unless it has been taken by then.
func (s *Store) Due(ctx context.Context, wait time.Duration) (due []Run, err error) {
	var run Run
	err = s.each(ctx, []any{jsonOf(&run)}, func() error { due = append(due, run); return nil },
		`UPDATE team_runs SET holder = '', lease = {now} + $1 WHERE active AND live AND lease < {now} RETURNING run`, wait.Milliseconds())
	return due, err
}

// Lease is the sole right to drive a run. Every write under it fails with [ErrLost] once the run has been handed on.
type Lease struct {
	store      *Store
	id, holder string
	lasts      time.Duration
}

// Take gives [ErrNotFound] unless the run is live and free.
func (s *Store) Take(ctx context.Context, id string, lasts time.Duration) (lease Lease, run Run, err error) {
	lease = Lease{s, id, rand.Text(), lasts}
	err = s.one(ctx, []any{jsonOf(&run)}, `UPDATE team_runs SET holder = $2, lease = {now} + $3 WHERE id = $1 AND live AND holder = '' RETURNING run`,
		id, lease.holder, lasts.Milliseconds())
	return lease, run, err
}

const held = `id = $1 AND holder = $2`

func lostIfMissing(err error) error {
	if errors.Is(err, ErrNotFound) {
		return ErrLost
	}
	return err
}

// Run reads the run as it is now.
func (l Lease) Run(ctx context.Context) (Run, error) {
	run, err := l.store.run(ctx, held, l.id, l.holder)
	return run, lostIfMissing(err)
}

// Renew makes the lease last its whole time again.
func (l Lease) Renew(ctx context.Context) error {
	return lostIfMissing(l.store.one(ctx, []any{new(string)}, `UPDATE team_runs SET lease = {now} + $3 WHERE `+held+` RETURNING id`, l.id, l.holder, l.lasts.Milliseconds()))
}

// Release makes the run due at once, if it is still live.
func (l Lease) Release(ctx context.Context) error {
	return l.store.exec(ctx, `UPDATE team_runs SET holder = '', lease = 0 WHERE `+held, l.id, l.holder)
}

// Change changes the run.
func (l Lease) Change(ctx context.Context, change func(*Run)) error {
	return l.write(ctx, change, func(queries) error { return nil })
}

// Append adds a line to the log, where it has the number, and changes the run in the same step.
func (l Lease) Append(ctx context.Context, number int, line []byte, change func(*Run)) error {
	return l.write(ctx, change, func(tx queries) error {
		return tx.exec(ctx, `INSERT INTO team_events (run, number, event) VALUES ($1, $2, $3)`, l.id, number, string(line))
	})
}

// SaveFile makes or replaces one of the run's files.
func (l Lease) SaveFile(ctx context.Context, name string, data []byte) error {
	return l.write(ctx, func(*Run) {}, func(tx queries) error {
		return tx.exec(ctx, `INSERT INTO team_files (run, name, data) VALUES ($1, $2, $3) ON CONFLICT (run, name) DO UPDATE SET data = excluded.data`,
			l.id, name, append([]byte{}, data...))
	})
}

func (l Lease) write(ctx context.Context, change func(*Run), more func(queries) error) error {
	return l.store.inTransaction(ctx, func(tx queries) error {
		if err := tx.change(ctx, func(run *Run) error { change(run); return nil }, held, l.id, l.holder); err != nil {
			return lostIfMissing(err)
		}
		return more(tx)
	})
}
