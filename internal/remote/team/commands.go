package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/run/control"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

// maxRounds bounds what one run can cost.
const maxRounds = 50

// Command is the part of [remote.Command] that a member may give. It has no field for a shell line or a folder.
type Command struct {
	ID         string      `json:"id"`
	Kind       string      `json:"kind"`
	Target     string      `json:"target,omitempty"`
	Text       string      `json:"text,omitempty"`
	Repository string      `json:"repository,omitempty"`
	Branch     string      `json:"branch,omitempty"`
	Model      string      `json:"model,omitempty"`
	MaxRounds  int         `json:"maxRounds,omitempty"`
	Step       runlog.Kind `json:"step,omitempty"`
	Again      bool        `json:"again,omitempty"`
}

func refusal(code control.Code, format string, args ...any) error {
	return &control.Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// do returns the id of the run that the command has started or changed.
func (v visit) do(ctx context.Context, cmd Command) (string, error) {
	onRun := map[string]func(context.Context, store.Run, Command) (string, error){
		remote.RetryCloudAgent: v.retry, remote.CancelCloudAgent: v.cancel, remote.ResumeRun: v.carryOn,
	}[cmd.Kind]
	switch {
	case cmd.ID == "":
		return "", refusal(control.Invalid, "a command needs an id of its own")
	case onRun == nil && cmd.Kind != remote.StartCloudRun:
		return "", refusal(control.Invalid, "a team's server has only cloud runs, and no command %.100q", cmd.Kind)
	case cmd.MaxRounds < 0 || cmd.MaxRounds > maxRounds:
		return "", refusal(control.Invalid, "a run may have from 1 to %d rounds", maxRounds)
	}
	if first, err := v.store.StartedBy(ctx, v.member.ID, cmd.ID); !errors.Is(err, store.ErrNotFound) {
		return first.AgentID, err
	}
	if onRun == nil {
		return v.start(ctx, cmd)
	}
	run, err := v.store.Run(ctx, v.member.ID, cmd.Target)
	if err != nil {
		return "", err
	}
	return onRun(ctx, run, cmd)
}

func (v visit) start(ctx context.Context, cmd Command) (string, error) {
	task := v.masker.MaskTask(cmd.Text)
	if err := (orchestrator.Settings{Task: task}).Validate(); err != nil {
		return "", refusal(control.Invalid, "%v", err)
	}
	repo, err := v.parseRepo(cmd.Repository)
	if err != nil {
		return "", err
	}
	run := store.Run{MaxRounds: cmp.Or(cmd.MaxRounds, orchestrator.DefaultMaxRounds), Launch: cloud.Launch{Repo: repo, Base: cmd.Branch, Model: cmd.Model}}
	return v.launch(ctx, cmd, run, task, func(*store.Admission) error { return nil })
}

// launch makes a new run live, if the member may have it and mayStart agrees.
func (v visit) launch(ctx context.Context, cmd Command, run store.Run, task string, mayStart func(*store.Admission) error) (id string, err error) {
	if run.Repo, run.Base, err = v.startingPoint(ctx, run.Repo, run.Base); err != nil {
		return "", err
	}
	if err := v.checkModel(ctx, run.Model); err != nil {
		return "", err
	}
	id = cloud.NewAgentID()
	title, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
	run.AgentID, run.Run, run.Original, run.Title, run.WantsPR = id, id, cmp.Or(run.Original, id), prose.Clip(title, 200), true
	err = v.admit(ctx, func(a *store.Admission) error {
		if first, err := a.StartedBy(ctx, cmd.ID); !errors.Is(err, store.ErrNotFound) { // its repetition has overtaken it
			id = first.AgentID
			return err
		}
		if err := mayStart(a); err != nil {
			return err
		}
		return a.Add(ctx, cmd.ID, run, task)
	})
	if err == nil && id == run.AgentID {
		v.log.Info("a run has begun", "run", id, "member", v.member.Login, "repository", run.Repo)
	}
	return id, err
}

func (v visit) admit(ctx context.Context, decide func(*store.Admission) error) error {
	err := v.store.Admit(ctx, v.member.ID, cloud.CapsFrom(v.cfg), decide)
	if err == nil {
		_ = v.queueDue(ctx) // it is done again within a tick
	}
	return err
}

func (v visit) retry(ctx context.Context, of store.Run, cmd Command) (string, error) {
	task, err := v.store.Task(ctx, of)
	if err != nil {
		return "", err
	}
	tries, err := v.store.Tries(ctx, of)
	if err != nil {
		return "", err
	}
	merged := slices.IndexFunc(tries, func(try store.Run) bool {
		return !cmd.Again && try.PR != "" && v.github.MergedCommit(ctx, github.WorkOf(try.Launch)) != ""
	})
	run := store.Run{Original: of.Original, MaxRounds: of.MaxRounds, Launch: cloud.Launch{Repo: of.Repo, Base: of.Base, Model: of.Model, RetryOf: of.AgentID}}
	return v.launch(ctx, cmd, run, task, func(a *store.Admission) error {
		now, err := a.Tries(ctx, of)
		switch {
		case err != nil:
			return err
		case slices.ContainsFunc(now, store.Run.Active):
			return refusal(control.Busy, "a run is at work on this task: wait for it, or cancel it")
		case !cmd.Again && slices.ContainsFunc(now, isDone):
			return refusal(control.AlreadyDone, "this task has been done")
		case merged >= 0:
			return refusal(control.AlreadyDone, "%s has been merged", tries[merged].PR)
		}
		return nil
	})
}

func isDone(run store.Run) bool { return run.Outcome == orchestrator.Done }

// cancel is never refused by a cap. It is carried out by the server that drives the run, or else by [Server.checkUndriven].
func (v visit) cancel(ctx context.Context, run store.Run, _ Command) (string, error) {
	run, err := v.store.Cancel(ctx, run.AgentID, v.member.Login)
	return run.AgentID, err
}

// carryOn takes one of the next steps of a run that has ended, with the same agent.
func (v visit) carryOn(ctx context.Context, run store.Run, cmd Command) (string, error) {
	if run.Held { // as when the command is repeated
		return run.AgentID, nil
	}
	follower := follower{visit: v}
	page, err := follower.read(ctx, run)
	if err != nil {
		return "", err
	}
	step, offered := page.Next.Find(cmp.Or(cmd.Step, runlog.Resume))
	resumed := orchestrator.Resumed{Budget: orchestrator.Budget{MaxRounds: cmp.Or(cmd.MaxRounds, step.MaxRounds)}, AllowTestChanges: step.Kind == runlog.Accept}
	switch {
	case !offered:
		return "", refusal(control.Invalid, "that is not among the run's next steps")
	case step.MaxRounds > 0 && resumed.MaxRounds <= page.Round:
		return "", refusal(control.Invalid, "it has had %s, so it needs %d or more to go on", prose.Count(page.Round, "round"), page.Round+1)
	}
	resumed.MaxTime = page.Seconds + orchestrator.InSeconds(orchestrator.DefaultMaxTime)
	if _, _, err := v.startingPoint(ctx, run.Repo, ""); err != nil {
		return "", err
	}
	return run.AgentID, v.admit(ctx, func(a *store.Admission) error {
		tries, err := a.Tries(ctx, run)
		if err != nil {
			return err
		}
		return a.Revive(ctx, run.AgentID, func(now *store.Run) error {
			now.CarryOn = resumed
			return whyNotCarryOn(*now, tries)
		})
	})
}

func whyNotCarryOn(run store.Run, tries []store.Run) error {
	switch others := slices.DeleteFunc(slices.Clone(tries), func(try store.Run) bool { return try.AgentID == run.AgentID }); {
	case run.Held || slices.ContainsFunc(others, store.Run.Active):
		return refusal(control.Busy, "a run is at work on this task: wait for it, or cancel it")
	case slices.ContainsFunc(others, func(try store.Run) bool { return isDone(try) && try.At.After(run.At) }):
		return refusal(control.Invalid, "a retry has done this task")
	case isCleanedUp(run):
		return refusal(control.Invalid, "its pull request has been cleaned up: retry the task instead")
	}
	return nil
}

// isCleanedUp also holds while a cleanup is under way.
func isCleanedUp(run store.Run) bool {
	return slices.ContainsFunc(run.Cleanups, func(r cloudagents.CleanupRecord) bool {
		return r.Closed || r.Deleted || r.Event == "begun" && time.Since(r.At) < requestTime
	})
}
