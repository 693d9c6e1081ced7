package cloudagents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	// apiTimeout is how long a list or a status waits for an API before it goes by what it knows.
	apiTimeout = 15 * time.Second
	// staleAfter is how long an active agent may go without news.
	staleAfter = 2 * time.Hour
)

// Agent is one line of the list. Its Status is Cursor's, and says nothing of the checks.
type Agent struct {
	cloud.Launch
	// Task is the start of the task's first line.
	Task     string `json:"task,omitempty"`
	IsActive bool   `json:"active"`
	// Stale says why an active agent needs looking at.
	Stale     string   `json:"stale,omitempty"`
	RetriedBy []string `json:"retriedBy,omitempty"`
	// Foreign means that it was not launched from here. In a list its Status is then the agent's, such as IDLE.
	Foreign bool `json:"foreign,omitempty"`
}

func describe(launch cloud.Launch, all []cloud.Launch) Agent {
	a := Agent{Launch: launch, IsActive: launch.Active(), Stale: WhyStale(launch)}
	line, _, _ := strings.Cut(journal.StartOf(launch.Log).Task, "\n")
	a.Task = fmt.Sprintf("%.200s", line)
	for _, other := range all {
		if other.RetryOf == launch.AgentID {
			a.RetriedBy = append(a.RetriedBy, other.AgentID)
		}
	}
	return a
}

// WhyStale says why an agent needs looking at, or returns "".
func WhyStale(l cloud.Launch) string {
	switch {
	case cloud.Ended(l.Status):
		return ""
	case !l.Held:
		return "no run drives it, so its work will not be checked: resume the run, or cancel it"
	case time.Since(l.At) > staleAfter && time.Since(l.SeenAt) > staleAfter:
		return "Cursor has reported no new status for over two hours"
	}
	return ""
}

func foreign(agent cloud.Agent) Agent {
	launch := cloud.Launch{AgentID: agent.ID, At: agent.CreatedAt, URL: agent.URL, RunID: agent.LatestRunID, Status: agent.Status}
	if len(agent.Repos) > 0 {
		launch.Repo, _ = cloud.ParseRepo(agent.Repos[0].URL) // it may be of a kind that we do not know
		launch.Base = agent.Repos[0].StartingRef
	}
	return Agent{Launch: launch, Task: agent.Name, IsActive: agent.Status == "ACTIVE", Foreign: true}
}

// Filter chooses agents for a list.
type Filter struct {
	// Limit is the most that are listed. 0 is all.
	Limit  int
	Active bool
	// Account adds the agents that were launched elsewhere.
	Account bool
	// Offline asks nobody, for a caller that calls [cloud.Service.RefreshActive] itself.
	Offline bool
}

// List is agents, newest first.
type List struct {
	Agents []Agent `json:"agents"`
	// More counts those beyond the limit.
	More int `json:"more,omitempty"`
	// Warning says why the list may be out of date.
	Warning string `json:"warning,omitempty"`
}

// List works without Cursor too.
func (m *Manager) List(ctx context.Context, filter Filter) (List, error) {
	list := List{Agents: []Agent{}}
	if !filter.Offline {
		brief, cancel := context.WithTimeout(ctx, apiTimeout)
		defer cancel()
		list.Warning = firstLineOf(m.RefreshActive(brief))
	}
	launches, err := m.Ledger.Launches()
	for _, l := range launches {
		list.Agents = append(list.Agents, Agent{Launch: l, IsActive: l.Active()})
	}
	if filter.Account && err == nil {
		var agents []cloud.Agent
		agents, err = m.API.Agents(ctx, 0)
		for _, a := range agents {
			if !slices.ContainsFunc(launches, func(l cloud.Launch) bool { return l.AgentID == a.ID }) {
				list.Agents = append(list.Agents, foreign(a))
			}
		}
		slices.SortStableFunc(list.Agents, func(a, b Agent) int { return b.At.Compare(a.At) })
	}
	list.Agents = slices.DeleteFunc(list.Agents, func(a Agent) bool { return filter.Active && !a.IsActive })
	if filter.Limit > 0 && len(list.Agents) > filter.Limit {
		list.Agents, list.More = list.Agents[:filter.Limit], len(list.Agents)-filter.Limit
	}
	for i, a := range list.Agents { // only now, since it opens a log for each
		if !a.Foreign {
			list.Agents[i] = describe(a.Launch, launches)
		}
	}
	return list, errors.Join(err, ctx.Err())
}

// Detail is all that is known of one agent.
type Detail struct {
	Agent
	// Outcome and Reason tell how autocursor's run ended, if it has.
	Outcome orchestrator.Outcome `json:"outcome,omitempty"`
	Reason  string               `json:"reason,omitempty"`
	// Reply and Failure are those of the agent's latest run.
	Reply   string              `json:"reply,omitempty"`
	Failure string              `json:"failure,omitempty"`
	Pull    *github.PullDetails `json:"pull,omitempty"`
	// Cleanups is what the log of cleanups says of it.
	Cleanups []CleanupRecord `json:"cleanups,omitempty"`
	// Warnings say what could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// Show takes an agent's id or the start of it, a run's name, or "" for the latest launch, as do the other methods.
func (m *Manager) Show(ctx context.Context, name string) (Detail, error) {
	agent, err := m.find(ctx, name)
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Agent: agent, Cleanups: m.recordsOf(agent.AgentID)}
	var run cloud.Run
	d.Launch, run, err = m.Refresh(ctx, agent.Launch)
	d.warn(err)
	d.IsActive = d.Active()
	if !d.Foreign {
		d.Stale = WhyStale(d.Launch)
	}
	d.Reply = run.Result
	_, d.Failure = run.Failure()
	end, _ := replay.EndOfLaunch(d.Launch)
	d.Outcome, d.Reason = end.Outcome, end.Reason
	if d.Branch != "" {
		d.Pull, err = m.PullOf(ctx, d.Launch)
		d.warn(err)
	}
	return d, ctx.Err()
}

func (d *Detail) warn(err error) {
	if err != nil {
		d.Warnings = append(d.Warnings, err.Error())
	}
}

// PullOf returns nil if the agent has no pull request.
func (c Clients) PullOf(ctx context.Context, launch cloud.Launch) (*github.PullDetails, error) {
	ref, err := c.GitHub.Find(ctx, github.WorkOf(launch))
	if err != nil || ref.Number == 0 {
		return nil, err
	}
	panel, err := c.GitHub.PullDetails(ctx, ref)
	if err != nil {
		return nil, err
	}
	return &panel, nil
}
