package cloudagents

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/autocursor/autocursor/internal/cloud"
)

// Health is how one API stands.
type Health struct {
	OK   bool   `json:"ok"`
	Text string `json:"text"`
}

// Status is how the whole stands.
type Status struct {
	Cursor   Health         `json:"cursor"`
	GitHub   Health         `json:"github"`
	Capacity cloud.Capacity `json:"capacity"`
	Stale    []Agent        `json:"stale"`
}

// Status asks both APIs. Its error is for the ledger alone.
func (m *Manager) Status(ctx context.Context) (s Status, err error) {
	var asking sync.WaitGroup
	asking.Go(func() { s.Cursor, s.GitHub = m.Health(ctx) })
	active, err := m.List(ctx, Filter{Active: true})
	asking.Wait()
	if err != nil {
		return s, err
	}
	s.Stale = slices.DeleteFunc(active.Agents, func(a Agent) bool { return a.Stale == "" })
	s.Capacity, err = m.Ledger.Capacity()
	return s, err
}

// Health asks both APIs at once.
func (c Clients) Health(ctx context.Context) (cursor, github Health) {
	var asking sync.WaitGroup
	asking.Go(func() { github = healthOf(ctx, c.GitHub.Ping) })
	cursor = healthOf(ctx, func(ctx context.Context) (string, error) {
		account, err := c.API.Me(ctx)
		if cloud.IsNonAuthError(err) {
			_, err = c.API.Agents(ctx, 1)
			return "takes the key", err
		}
		return fmt.Sprintf("takes the key named %q", account.APIKeyName), err
	})
	asking.Wait()
	return cursor, github
}

func healthOf(ctx context.Context, question func(context.Context) (string, error)) Health {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	switch text, err := question(ctx); {
	case err == nil:
		return Health{true, text}
	case ctx.Err() != nil:
		return Health{Text: fmt.Sprintf("no answer within %s: check the network", apiTimeout)}
	default:
		return Health{Text: err.Error()}
	}
}
