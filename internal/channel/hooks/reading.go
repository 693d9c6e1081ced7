package hooks

import (
	"context"
	"time"
)

// reading is how things stood when a channel last read them.
type reading struct {
	news <-chan struct{}
	due  time.Time // when time alone changes the State
}

// before reports whether t is still to come, and if so has the channel read again then.
func (r *reading) before(t time.Time) bool {
	coming := time.Now().Before(t)
	if coming && (r.due.IsZero() || t.Before(r.due)) {
		r.due = t
	}
	return coming
}

// wait returns once there is news or the reading is out of date.
func (r reading) wait(ctx context.Context) error {
	var due <-chan time.Time
	if !r.due.IsZero() {
		due = time.After(time.Until(r.due))
	}
	select {
	case <-r.news:
	case <-due:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// newReading is called with the lock held.
func (l *Listener) newReading() reading {
	r := reading{news: l.news}
	for _, h := range l.holds {
		if h.waiting() {
			r.before(h.askedAt.Add(goneAfter))
		}
	}
	return r
}
