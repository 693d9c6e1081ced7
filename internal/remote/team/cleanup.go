package team

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
)

// maxCleanups is how many records a run keeps of cleanups that have changed nothing.
const maxCleanups = 20

// CleanupPlan has either what would go, or why that is not safe.
type CleanupPlan struct {
	Plan    *cloudagents.Cleanup `json:"plan,omitempty"`
	Refusal *github.Refusal      `json:"refusal,omitempty"`
}

func (v visit) planCleanup(r *http.Request, run store.Run) (any, error) {
	if run.Status == cloud.Gone && !run.Held {
		return CleanupPlan{Refusal: &github.Refusal{Reason: "Cursor has no agent for this run"}}, nil
	}
	plan, err := v.clients(r.Context(), run, v.member.Token).PlanCleanupOf(r.Context(), cloudagents.Agent{Launch: run.Launch}, r.URL.Query().Get("commit"))
	if refused, ok := errors.AsType[*github.Refusal](err); ok {
		refused.Reason = forMember(refused.Reason)
		return CleanupPlan{Refusal: refused}, nil
	}
	return CleanupPlan{Plan: &plan}, err
}

func (v visit) cleanUp(ctx context.Context, run store.Run, plan cloudagents.Cleanup) (cloudagents.CleanupRecord, error) {
	plan.AgentID = run.AgentID
	keep := func(record cloudagents.CleanupRecord) error {
		return v.store.Change(context.WithoutCancel(ctx), run.AgentID, func(now *store.Run) error {
			if now.Held && record.Event == "begun" {
				return github.Refuse("the run is still going")
			}
			excess := len(now.Cleanups) - maxCleanups
			now.Cleanups = append(slices.DeleteFunc(now.Cleanups, func(r cloudagents.CleanupRecord) bool {
				excess--
				return r.Event == "begun" && r.Cleanup == record.Cleanup || excess >= 0 && !r.Closed && !r.Deleted
			}), record)
			return nil
		})
	}
	record, err := v.clients(ctx, run, v.member.Token).CleanUpAfter(ctx, cloudagents.Agent{Launch: run.Launch}, plan, v.member.Login, keep)
	v.log.Info("a cleanup has ended", "run", run.AgentID, "member", v.member.Login, "closed", record.Closed, "deleted", record.Deleted, "commit", plan.Commit)
	return record, err
}
