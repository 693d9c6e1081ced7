package team

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/run/control"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	listed    = 50
	maxListed = 5000
)

// Agent is one line of a member's list. It is there from the moment that the run is asked for.
type Agent struct {
	cloudagents.Agent
	// Step is how far a live run is, and Outcome how another has ended.
	Step       runlog.Step          `json:"step,omitempty"`
	Outcome    orchestrator.Outcome `json:"outcome,omitempty"`
	Cancelling bool                 `json:"cancelling,omitempty"`
}

// queued is the step of a run that no server has taken yet.
const queued runlog.Step = "queued"

// agentOf finds the run's retries among others.
func agentOf(run store.Run, others []store.Run) Agent {
	a := Agent{Agent: cloudagents.Agent{Launch: run.Launch, Task: run.Title, IsActive: run.Active()}, Outcome: run.Outcome, Cancelling: run.CancelledBy != ""}
	if run.Held {
		a.Step = cmp.Or(run.Step, queued)
	}
	if !a.Cancelling {
		a.Stale = cloudagents.WhyStale(run.Launch)
	}
	for _, other := range others {
		if other.RetryOf == run.AgentID {
			a.RetriedBy = append(a.RetriedBy, other.AgentID)
		}
	}
	return a
}

// Overview is a member's latest runs, and what more they may launch.
type Overview struct {
	Agents   []Agent        `json:"agents"`
	More     int            `json:"more,omitempty"`
	Capacity cloud.Capacity `json:"capacity"`
}

func (v visit) overview(ctx context.Context, most int) (Overview, error) {
	runs, more, err := v.store.Runs(ctx, v.member.ID, most)
	if err != nil {
		return Overview{}, err
	}
	o := Overview{Agents: []Agent{}, More: more}
	for _, run := range runs {
		o.Agents = append(o.Agents, agentOf(run, runs))
	}
	o.Capacity, err = v.store.Capacity(ctx, v.member.ID, cloud.CapsFrom(v.cfg))
	return o, err
}

func (v visit) list(r *http.Request) (any, error) {
	most, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), strconv.Itoa(listed)))
	if err != nil || most < 1 || most > maxListed {
		return nil, refusal(control.Invalid, "the limit must be a number from 1 to %d", maxListed)
	}
	return v.overview(r.Context(), most)
}

// Status is how the services stand for a member.
type Status struct {
	Cursor   cloudagents.Health `json:"cursor"`
	GitHub   cloudagents.Health `json:"github"`
	Capacity cloud.Capacity     `json:"capacity"`
	Stale    []Agent            `json:"stale"`
}

func (v visit) status(r *http.Request) (any, error) {
	o, err := v.overview(r.Context(), 0)
	s := Status{Capacity: o.Capacity, Stale: slices.DeleteFunc(o.Agents, func(a Agent) bool { return a.Stale == "" })}
	s.Cursor, s.GitHub = cloudagents.Clients{Service: cloud.Service{API: v.cursor}, GitHub: v.github}.Health(r.Context())
	return s, err
}

// agentPage does not ask Cursor, whose rate limit the whole team shares.
func (v visit) agentPage(r *http.Request, run store.Run) (any, error) {
	tries, err := v.store.Tries(r.Context(), run)
	detail := cloudagents.Detail{Agent: agentOf(run, tries).Agent, Outcome: run.Outcome, Reason: forMember(run.Reason), Cleanups: run.Cleanups}
	if run.Branch != "" {
		var unread error
		if detail.Pull, unread = v.clients(r.Context(), run, v.member.Token).PullOf(r.Context(), run.Launch); unread != nil {
			detail.Warnings = []string{unread.Error()}
		}
	}
	return remote.PageOf(detail, v.masker.Mask), err
}

// cancelled is the code of a launch that its member has cancelled.
const cancelled control.Code = "cancelled"

// launchOf says whether the agent has its task. Until then the form keeps what was typed.
func (visit) launchOf(_ *http.Request, run store.Run) (any, error) {
	launch := remote.Launch{Delivered: run.RunID != ""}
	if !launch.Delivered && !run.Held {
		launch.Error = &control.Refusal{Code: control.NotReady, Message: forMember(run.Reason)}
		if run.Outcome == orchestrator.Interrupted {
			launch.Error.Code = cancelled
		} else if run.Active() {
			launch.Error.Code = control.Failed
		}
	}
	return launch, nil
}
