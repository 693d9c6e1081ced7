package team

import (
	"context"
	"sync"
	"time"
)

// loadTimeout allows for Cursor's list of repositories, which may wait a minute for its turn and then be slow.
const loadTimeout = 3 * time.Minute

// cached shares one of Cursor's answers between all members, since they share its rate limit too.
type cached[T any] struct {
	load func(context.Context) (T, error)
	// An answer is renewed after keep, and a failure after retry.
	keep, retry time.Duration

	mu      sync.Mutex
	value   *T
	err     error
	due     time.Time
	loading chan struct{}
}

// get waits only if there has never been an answer. The request goes on when ctx ends.
func (c *cached[T]) get(ctx context.Context) (zero T, _ error) {
	c.mu.Lock()
	if c.loading == nil && time.Now().After(c.due) {
		c.loading = make(chan struct{})
		go c.renew()
	}
	value, err, loading := c.value, c.err, c.loading
	c.mu.Unlock()
	switch {
	case value != nil:
		return *value, nil
	case loading == nil:
		return zero, err
	}
	select {
	case <-loading:
		return c.get(ctx)
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

func (c *cached[T]) renew() {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	value, err := c.load(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err, c.due = err, time.Now().Add(c.retry)
	if err == nil {
		c.value, c.due = &value, time.Now().Add(c.keep)
	}
	close(c.loading)
	c.loading = nil
}
