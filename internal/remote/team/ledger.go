package team

import (
	"context"
	"fmt"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
)

// ledger is the [cloud.Ledger] of one run. The caps were applied when the run was made live, and it keeps its
// place until it ends, so only a member who has left the team is refused here.
type ledger struct {
	ctx    context.Context
	server *Server
	member github.User
	change func(func(*store.Run)) error
}

// clients are for a run that no job drives. They leave its record alone once one does.
func (s *Server) clients(ctx context.Context, run store.Run, token string) cloudagents.Clients {
	book := ledger{ctx, s, github.User{ID: run.Member}, func(change func(*store.Run)) error {
		return s.store.Change(ctx, run.AgentID, func(now *store.Run) error {
			if now.Held {
				return nil
			}
			before := now.RunID
			change(now)
			if now.RunID != before {
				now.PromptDue = time.Time{}
			} else if time.Now().Before(now.PromptDue) { // Cursor still tells of the turn before that prompt
				now.Status = cloud.Creating
			}
			return nil
		})
	}}
	return cloudagents.Clients{Service: cloud.Service{API: s.cursor, Ledger: book}, GitHub: s.githubOf(token)}
}

// Launches has the whole team's active ones, since any of them may build on a branch.
func (l ledger) Launches() (launches []cloud.Launch, err error) {
	runs, err := l.server.store.Active(l.ctx)
	for _, run := range runs {
		launches = append(launches, run.Launch)
	}
	return launches, err
}

func (l ledger) Capacity() (cloud.Capacity, error) {
	return l.server.store.Capacity(l.ctx, l.member.ID, cloud.CapsFrom(l.server.cfg))
}

func (l ledger) Update(_ string, change func(*cloud.Launch)) error {
	return l.change(func(run *store.Run) { change(&run.Launch) })
}

func (l ledger) Admit(launch cloud.Launch) error {
	if err := l.AdmitFollowUp(launch.AgentID); err != nil {
		return err
	}
	return l.change(func(run *store.Run) { run.At, run.Status = time.Now().UTC(), cloud.Launching })
}

// AdmitFollowUp comes before every try at a prompt. A list that cannot be read ends nobody's run.
func (l ledger) AdmitFollowUp(string) error {
	if allowed, err := l.server.allows(l.member); err == nil && !allowed {
		return fmt.Errorf("%s is no longer on the team's list", l.member.Login)
	}
	return nil
}

func (l ledger) Remove(string) error {
	return l.change(func(run *store.Run) { run.Status = cloud.Gone })
}

func (ledger) Hold(string) (release func(), err error) { return func() {}, nil }
func (ledger) AdmitCancel(bool) error                  { return nil }
