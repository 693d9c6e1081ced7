package cloudagents

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
)

// Cleanup is what will go, for the user to agree to. It may make a round trip as JSON: nothing in it is trusted.
type Cleanup struct {
	AgentID string `json:"agentId"`
	github.Cleanup
	// Named is the commit that the user has said may go, whoever has made it.
	Named string `json:"namedCommit,omitempty"`
}

// CleanupRecord is one line of the log of cleanups. Each has one when it begins, and one when it is done, refused or failed.
type CleanupRecord struct {
	At    time.Time `json:"at"`
	Event string    `json:"event"`
	By    string    `json:"by"`
	Cleanup
	github.Cleaned
	Error string `json:"error,omitempty"`
}

// CleanupLog is the path of the log of cleanups.
func (m *Manager) CleanupLog() string { return m.file("cleanups.log") }

// PlanCleanup is [Clients.PlanCleanupOf] for an agent of this computer.
func (m *Manager) PlanCleanup(ctx context.Context, name, commit string) (Cleanup, error) {
	agent, err := m.find(ctx, name)
	if err != nil {
		return Cleanup{}, err
	}
	return m.PlanCleanupOf(ctx, agent, commit)
}

// PlanCleanupOf says what would go, or gives a [*github.Refusal]. It changes nothing.
func (c Clients) PlanCleanupOf(ctx context.Context, agent Agent, commit string) (Cleanup, error) {
	if commit != "" && (len(commit) < 7 || strings.Trim(commit, "0123456789abcdef") != "") {
		return Cleanup{}, badRequest("--commit is %.100q: give 7 or more digits of the commit at the branch's tip", commit)
	}
	plan, err := c.GitHub.PlanCleanup(ctx, c.ownership(agent, agent.Held, commit))
	return Cleanup{agent.AgentID, plan, commit}, err
}

// CleanUp is [Clients.CleanUpAfter] for an agent of this computer.
func (m *Manager) CleanUp(ctx context.Context, plan Cleanup, by string) (CleanupRecord, error) {
	agent, err := m.find(ctx, plan.AgentID)
	if err != nil {
		return CleanupRecord{}, err
	}
	release, err := m.Ledger.Hold(agent.AgentID) // so that no run takes it up meanwhile
	if err != nil {
		return CleanupRecord{}, github.Refuse("%v", err)
	}
	defer release()
	return m.CleanUpAfter(ctx, agent, plan, by, m.log)
}

// CleanUpAfter carries out a plan that somebody has agreed to, unless anything has changed. It does nothing that it cannot log.
func (c Clients) CleanUpAfter(ctx context.Context, agent Agent, plan Cleanup, by string, log func(CleanupRecord) error) (record CleanupRecord, err error) {
	record = CleanupRecord{At: time.Now().UTC(), Event: "begun", By: by, Cleanup: plan}
	if err := log(record); err != nil {
		return record, err
	}
	record.Cleaned, err = c.GitHub.CleanUp(ctx, c.ownership(agent, false, plan.Named), plan.Cleanup)
	record.At, record.Event, record.Error = time.Now().UTC(), "done", firstLineOf(err)
	if errors.As(err, new(*github.Refusal)) {
		record.Event = "refused"
	} else if err != nil {
		record.Event = "failed"
	}
	return record, errors.Join(err, log(record))
}

func (c Clients) ownership(known Agent, driven bool, named string) github.OwnershipFunc {
	return func(ctx context.Context) (github.Ownership, error) {
		if known.Foreign {
			return github.Ownership{}, github.Refuse("the agent was not launched from here")
		}
		agent, err := c.API.Agent(ctx, known.AgentID)
		var run cloud.Run
		if err == nil {
			run, err = c.API.Run(ctx, agent.ID, agent.LatestRunID)
		}
		if err != nil {
			return github.Ownership{}, fmt.Errorf("Cursor cannot confirm which branch is the agent's: %w", err)
		}
		pushed := run.Git.In(known.Repo)
		if known.Branch != "" && pushed.Branch != known.Branch {
			return github.Ownership{}, github.Refuse("Cursor no longer reports the branch %s for this agent", known.Branch)
		}
		launches, err := c.Ledger.Launches()
		builtOn := slices.ContainsFunc(launches, func(l cloud.Launch) bool {
			return l.AgentID != known.AgentID && l.Active() && l.Repo.Same(known.Repo) && pushed.Branch != "" && (l.Base == pushed.Branch || l.Branch == pushed.Branch)
		})
		return github.Ownership{
			Work:  github.Work{Repo: known.Repo, Branch: pushed.Branch, PR: pushed.PRURL},
			Start: known.Base, Existed: agent.WorkOnCurrentBranch || known.BranchExisted, Seen: known.Commit, Named: named,
			Active: driven || builtOn || agent.Status == "ACTIVE" || !cloud.Ended(run.Status),
		}, err
	}
}

func (m *Manager) log(record CleanupRecord) error {
	file, err := os.OpenFile(m.CleanupLog(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		err = errors.Join(json.NewEncoder(file).Encode(record), file.Sync(), file.Close())
	}
	if err != nil {
		return fmt.Errorf("the log of cleanups cannot be written: %w", err)
	}
	return nil
}

func (m *Manager) recordsOf(agentID string) (records []CleanupRecord) {
	data, _ := os.ReadFile(m.CleanupLog()) // there may have been none
	for line := range bytes.Lines(data) {
		var r CleanupRecord
		if json.Unmarshal(line, &r) == nil && r.AgentID == agentID && r.Event != "begun" {
			records = append(records, r)
		}
	}
	return records
}
