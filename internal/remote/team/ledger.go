package team

import (
	"context"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
)

// ledger is the [cloud.Ledger] of one run. The caps were applied when the run was made live, and it keeps its
// place until it ends, so nothing is refused here.
type ledger struct {
	ctx    context.Context
	server *Server
	member int64
	change func(func(*store.Run)) error
}

// clients are for a run that no job drives. They leave its record alone once one does.
func (s *Server) clients(ctx context.Context, run store.Run, token string) cloudagents.Clients {
	book := ledger{ctx, s, run.Member, func(change func(*store.Run)) error {
		return s.store.Change(ctx, run.AgentID, func(now *store.Run) error {
			if !now.Held {
				change(now)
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
	return l.server.store.Capacity(l.ctx, l.member, cloud.CapsFrom(l.server.cfg))
}

func (l ledger) Update(_ string, change func(*cloud.Launch)) error {
	return l.change(func(run *store.Run) { change(&run.Launch) })
}

func (l ledger) Admit(cloud.Launch) error {
	return l.change(func(run *store.Run) { run.At, run.Status = time.Now().UTC(), cloud.Launching })
}

// AdmitFollowUp takes the agent to be at work until Cursor says otherwise, should the run end before it does.
func (l ledger) AdmitFollowUp(string) error {
	return l.change(func(run *store.Run) { run.Status = cloud.Creating })
}

func (l ledger) Remove(string) error {
	return l.change(func(run *store.Run) { run.Status = cloud.Gone })
}

func (ledger) Hold(string) (release func(), err error) { return func() {}, nil }
func (ledger) AdmitCancel(bool) error                  { return nil }
