package team

import (
	"context"
	"sync/atomic"

	"github.com/autocursor/autocursor/cursor"
	cloudchannel "github.com/autocursor/autocursor/internal/channel/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
)

// agent is the cloud channel of a member's run.
type agent struct {
	*cloudchannel.Channel
	*hold
	chat atomic.Pointer[[]cursor.Message]
}

func (a *agent) Read(ctx context.Context) (cursor.State, error) {
	state, err := a.Channel.Read(ctx)
	if len(state.Messages) > 0 {
		a.chat.Store(&state.Messages)
	}
	return state, err
}

// Do leaves the agent at work when the run is handed on.
func (a *agent) Do(ctx context.Context, cmd cursor.Command) (cursor.Result, error) {
	if err := context.Cause(a.ctx); err != nil {
		return cursor.Result{Delivery: cursor.NotSent}, err
	}
	return a.Channel.Do(ctx, cmd)
}

func (a *agent) pushed() github.Work {
	_, branch, pr := a.Work()
	return github.Work{Repo: a.run.Repo, Branch: branch, PR: pr}
}
