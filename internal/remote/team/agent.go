package team

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/autocursor/autocursor/cursor"
	cloudchannel "github.com/autocursor/autocursor/internal/channel/cloud"
)

// agent is the cloud channel of a member's run.
type agent struct {
	*cloudchannel.Channel
	driver *driver
	chat   atomic.Pointer[[]cursor.Message]
}

func (a *agent) Read(ctx context.Context) (cursor.State, error) {
	state, err := a.Channel.Read(ctx)
	if len(state.Messages) > 0 {
		a.chat.Store(&state.Messages)
	}
	return state, err
}

// Do leaves the agent at work when the run is handed on, and gives it no prompt for somebody who is off the list.
func (a *agent) Do(ctx context.Context, cmd cursor.Command) (cursor.Result, error) {
	d, notSent := a.driver, cursor.Result{Delivery: cursor.NotSent}
	if err := context.Cause(d.ctx); err != nil {
		return notSent, err
	}
	if cmd.Kind == cursor.Send {
		allowed, err := d.server.allows(d.member.User)
		if err != nil {
			return notSent, fmt.Errorf("%w: %w", cursor.ErrNotReady, err)
		} else if !allowed {
			return notSent, fmt.Errorf("%w: %s is no longer on the team's list", cursor.ErrRefused, d.member.Login)
		}
	}
	return a.Channel.Do(ctx, cmd)
}
