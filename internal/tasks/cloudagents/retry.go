package cloudagents

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/secrets"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/tasks/plan"
	"github.com/autocursor/autocursor/orchestrator"
)

// Retry is what a new run needs in order to try an agent's task again.
type Retry struct {
	Of    Agent              `json:"of"`
	Start orchestrator.Start `json:"-"`
	// Original is the id of the task's first agent.
	Original string `json:"-"`
}

// NeedlessRetryError is the error for a retry of a task that is done, or that another run has in hand. The user may insist.
type NeedlessRetryError struct {
	Reason string
	// Instead is what the user may want in its place.
	Instead string
}

func (n *NeedlessRetryError) Error() string {
	return fmt.Sprintf("nothing was launched, because %s: %s, or add --again to pay for a new agent", n.Reason, n.Instead)
}

// PlanRetry says why an agent cannot be retried now, which may be a [*cloud.CapError] or, unless the user insists, a [*NeedlessRetryError].
// It launches nothing: a retry is a whole run, with its checks and its log, and `autocursor cloud retry ID` carries it out.
func (m *Manager) PlanRetry(ctx context.Context, name string, force bool) (Retry, error) {
	agent, err := m.current(ctx, name)
	switch {
	case err != nil:
		return Retry{}, err
	case agent.Foreign:
		return Retry{}, badRequest("%s was not launched from here, so its task is not known: start a run with `autocursor run --channel cloud`", agent.AgentID)
	case agent.Active():
		return Retry{}, badRequest("%s is still at work: wait for it, or end it with `autocursor cloud cancel`", agent.AgentID)
	}
	capacity, err := m.Capacity(ctx) // which also brings the other agents up to date
	launches, failure := m.Ledger.Launches()
	if err := cmp.Or(err, failure); err != nil {
		return Retry{}, err
	}
	tries := cloud.Tries(launches, agent.AgentID)
	if len(tries) == 0 {
		return Retry{}, badRequest("%s has just left the ledger: see `autocursor cloud list`", agent.AgentID)
	}
	for _, other := range tries {
		if other.Active() && !other.Held {
			other, _, _ = m.Refresh(ctx, other) // if Cursor cannot be asked, it stays active
		}
		if other.Active() {
			return Retry{}, badRequest("%s is being retried already, by %s: wait for that, or cancel it", agent.AgentID, other.AgentID)
		}
	}
	start := journal.StartOf(agent.Log)
	if start.Task == "" {
		return Retry{}, badRequest("the task of %s is not known, because its log, %s, cannot be read: start a run with `autocursor run --channel cloud`", agent.AgentID, agent.Log)
	}
	retry := Retry{agent, start, tries[len(tries)-1].AgentID}
	if err := capacity.Err(); err != nil || force {
		return retry, err
	}
	for _, l := range launches {
		if l.At.After(agent.At) && l.Repo.Same(agent.Repo) && l.Base == agent.Base && !slices.Contains(tries, l) {
			if later := journal.StartOf(l.Log); later.Task == start.Task {
				tries = append(tries, l)
			}
		}
	}
	return retry, m.whyNeedless(ctx, tries)
}

// whyNeedless takes all the launches for one task.
func (m *Manager) whyNeedless(ctx context.Context, tries []cloud.Launch) error {
	for _, l := range tries {
		if end, _ := replay.EndOfLaunch(l); end.Outcome == orchestrator.Done {
			return &NeedlessRetryError{"the run " + l.Run + " has done this task", "pass on its reviews with `autocursor resume " + l.Run + " --reviews`"}
		}
	}
	for _, l := range tries {
		resume := "go on with `autocursor resume " + l.Run + "`"
		switch start := journal.StartOf(l.Log); {
		case l.Active():
			return &NeedlessRetryError{"the run " + l.Run + " is at work on this task", "wait for it"}
		case isClosedInList(start):
			return &NeedlessRetryError{"this task is no longer open in " + filepath.Base(start.Setup.Task.Path), resume}
		case l.PR != "" && m.GitHub.MergedCommit(ctx, github.WorkOf(l)) != "":
			return &NeedlessRetryError{l.PR + " has been merged", resume}
		}
	}
	return nil
}

func isClosedInList(start orchestrator.Start) bool {
	if start.Setup.Task.Path == "" {
		return false
	}
	p, err := plan.Read(start.Setup.Task.Path, "")
	return err == nil && !slices.ContainsFunc(p.OpenTasks(), func(t plan.Task) bool { return HasTitle(start, t.Title) })
}

// HasTitle reports whether a run is of the checklist's task with that title. Its notes may have been edited since, and its secrets are masked.
func HasTitle(start orchestrator.Start, title string) bool {
	logged, _, _ := strings.Cut(start.Task, "\n")
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(logged)), regexp.QuoteMeta(secrets.Hidden), ".+")
	same, _ := regexp.MatchString("^"+pattern+"$", strings.TrimSpace(title)) // a title that is not UTF-8 is not the same
	return same
}
