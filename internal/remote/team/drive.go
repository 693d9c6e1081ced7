package team

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/autocursor/autocursor/cursor"
	cloudchannel "github.com/autocursor/autocursor/internal/channel/cloud"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/internal/platform/wait"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// The files that a run keeps in the database, besides its diffs.
const (
	agentFile = "agent.json"
	cloneFile = "clone.json"
	chatFile  = "chat.json"
)

// maxFruitlessJobs is how many jobs in a row may add nothing to a run's log.
const maxFruitlessJobs = 3

// drive carries a run on from what the database has of it, until it ends or has to be handed on.
func (s *Server) drive(ctx context.Context, id string) error {
	lease, run, err := s.store.Take(ctx, id, s.leaseTime())
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if run.FruitlessJobs >= maxFruitlessJobs {
		s.log.Error("a run is given up", "run", id)
		return lease.Change(ctx, func(run *store.Run) {
			run.Held, run.Outcome, run.Reason = false, orchestrator.Errored, "no server could drive this run: tell whoever runs them, since their logs say why"
		})
	}
	d := &driver{server: s, hold: newHold(ctx, s.store, lease, run)}
	end, err := d.drive()
	if err == nil {
		s.log.Info("a run has ended", "run", id, "member", d.member.Login, "outcome", end.Outcome)
		if run, err = s.store.Run(ctx, run.Member, id); err == nil && !run.Held && run.Active() {
			_ = s.checkAgent(ctx, run) // it is done again later
		}
		return nil
	}
	if ctx.Err() == nil { // it is no shutdown, so the lease runs out first, in case the fault lasts
		s.log.Warn("a run is handed on", "run", id, "cause", context.Cause(d.ctx))
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout/2)
	defer cancel()
	return lease.Release(ctx)
}

// driver is one job's work on a run.
type driver struct {
	server *Server
	*hold
	member store.Member
	github *github.Client
	masker *secrets.Masker
	agent  *agent
	model  runlog.Model
	events int
}

// drive returns an error only if the run has not ended.
func (d *driver) drive() (end orchestrator.End, err error) {
	ctx, cancel := context.WithCancelCause(d.ctx)
	var keepers sync.WaitGroup
	defer keepers.Wait()
	defer cancel(nil)
	defer func() { d.leave(err) }()
	keepers.Go(func() { d.keepLease(cancel) })

	if err := d.change(func(run *store.Run) { run.FruitlessJobs++ }); err != nil {
		return end, err
	}
	var history orchestrator.History
	d.events, err = d.server.eachEvent(d.ctx, d.run, 0, func(e orchestrator.Event) {
		history.Add(e)
		d.model.Add(e)
	})
	if err != nil {
		return end, err
	}
	// Without a token the run still follows its agent, and then ends with the reason.
	if d.member, err = d.store.Member(d.ctx, d.run.Member); err != nil && !errors.Is(err, store.ErrSignedOut) {
		return end, err
	}
	dir, err := d.server.scratch.newFolder()
	if err != nil {
		return end, err
	}
	defer workspace.RemoveAll(dir) //nolint:errcheck // the next start removes what is left
	loop := d.newLoop(dir)
	defer d.agent.Close()
	keepers.Go(d.shareChat)
	if d.run.CancelledBy != "" {
		cancel(cancelledBy(d.run))
	}
	if d.events == 0 {
		return d.start(ctx, loop)
	}
	resumed := d.run.CarryOn
	if _, ended := history.End(); !ended {
		resumed = orchestrator.Resumed{}
		d.server.log.Info("a run is taken over", "run", d.run.AgentID, "member", d.member.Login)
	}
	resumed.Review, resumed.Setup = orchestrator.ReviewAuto, d.setup()
	return loop.Resume(ctx, &history, resumed)
}

func (d *driver) start(ctx context.Context, loop *orchestrator.Loop) (orchestrator.End, error) {
	task, err := d.store.Task(d.ctx, d.run)
	if err != nil {
		return orchestrator.End{}, err
	}
	return loop.Run(ctx, orchestrator.Start{
		Name: d.run.AgentID, Setup: d.setup(),
		Settings: orchestrator.Settings{
			Task: task, Checks: []string{orchestrator.PullRequestChecks}, Review: orchestrator.ReviewAuto,
			Budget: orchestrator.Budget{MaxRounds: d.run.MaxRounds}, Stall: orchestrator.InSeconds(d.server.cfg.Stall),
		},
	})
}

func (d *driver) setup() orchestrator.Setup {
	judge := "the pull request's checks, then a review in Cursor"
	if endpoint, ok := d.server.cfg.LLMEndpoint(); ok {
		judge = "the pull request's checks, then a review by " + endpoint.String()
	}
	return orchestrator.Setup{
		Channel: "cloud", Judge: judge, Model: d.run.Model, Repository: d.run.Repo.String(), Branch: d.run.Base, PullRequest: true, RetryOf: d.run.RetryOf,
	}
}

// newLoop gives the loop no shell and no policy, so there is nothing that could run a command.
func (d *driver) newLoop(dir string) *orchestrator.Loop {
	s, run := d.server, d.run
	d.masker, d.github = s.masker(d.member.Token), s.githubOf(d.member.Token)
	loop := &orchestrator.Loop{Journal: d, Mask: d.masker.Mask, MaskTask: d.masker.MaskTask}
	d.agent = &agent{hold: d.hold, Channel: cloudchannel.New(cloudchannel.Options{
		Service: cloud.Service{API: s.cursor, Ledger: ledger{d.ctx, s, d.member.User, d.change}},
		AgentID: run.AgentID, Repo: run.Repo, Base: run.Base, PR: true, Queue: true, Stopped: run.Stopped, Note: loop.Note,
	})}
	_, _ = d.agent.Channel.Do(d.ctx, cursor.Command{Kind: cursor.SetModel, ID: run.Model}) // it only notes the name
	d.agent.Attach(jsonFile{d.hold, agentFile})
	files := &clone{driver: d, dir: dir, note: loop.Note}
	loop.Channel, loop.Workspace, loop.Examiner = d.agent, files, files
	loop.Checker = github.Checker{
		GitHub: d.github, Shell: noShell{}, Surveyed: files.work, Mask: d.masker.Mask,
		Poll: s.cfg.GitHub.Poll, Timeout: s.cfg.GitHub.ChecksTimeout, Optional: s.cfg.GitHub.OptionalChecks,
		Work: func(context.Context) (github.Work, error) { return d.agent.pushed(), nil },
	}
	if endpoint, ok := s.cfg.LLMEndpoint(); ok {
		loop.Model = llm.New(endpoint)
	}
	return loop
}

var errNoShell = errors.New("a team's server runs no command")

type noShell struct{}

func (noShell) Check(context.Context, orchestrator.CheckRequest) (orchestrator.Check, error) {
	return orchestrator.Check{NotRun: errNoShell.Error()}, nil
}

// Append is the loop's journal. The event and what the list shows of the run change together.
func (d *driver) Append(e orchestrator.Event) error {
	line, err := json.Marshal(e)
	if err != nil {
		return d.orLeave(err)
	}
	d.model.Add(e)
	d.events++
	end, ended := e.Body.(orchestrator.End)
	unsettled := ended && d.agent.HasPendingPrompt()
	return d.orLeave(d.lease.Append(d.ctx, d.events, line, func(run *store.Run) {
		run.Step, run.Round, run.FruitlessJobs = d.model.Step, d.model.Round, 0
		if ended {
			run.Held, run.Outcome, run.Reason = false, end.Outcome, end.Reason
		}
		if unsettled && run.RunID != "" { // a launch has the status for that
			run.Status, run.PromptDue = cloud.Creating, time.Now().Add(2*d.server.cursor.Timeout())
		}
	}))
}

// keepLease also passes a cancel on, whichever server was asked for it.
func (d *driver) keepLease(cancel context.CancelCauseFunc) {
	// A database that does not answer gives no error either.
	silence := time.AfterFunc(d.server.leaseTime(), func() { d.leave(errors.New("the database does not answer")) })
	defer silence.Stop()
	for renewed := time.Now(); wait.For(d.ctx, tick) == nil; {
		if time.Since(renewed) >= d.server.leaseTime()/5 && d.renew() == nil {
			renewed = time.Now()
			silence.Reset(d.server.leaseTime())
		}
		if run, err := d.current(); err == nil && run.CancelledBy != "" {
			cancel(cancelledBy(run))
		}
	}
}

func cancelledBy(run store.Run) error { return fmt.Errorf("it was cancelled by %s", run.CancelledBy) }

// shareChat saves the end of the chat, for a member who watches by any server.
func (d *driver) shareChat() {
	const shown = 30
	var saved []byte
	for wait.For(d.ctx, tick) == nil {
		chat := d.agent.chat.Load()
		if chat == nil {
			continue
		}
		data, _ := json.Marshal((*chat)[max(0, len(*chat)-shown):]) // it is plain text
		if !bytes.Equal(data, saved) && d.saveFile(chatFile, secrets.InJSON(data, d.masker.Mask)) == nil {
			saved = data
		}
	}
}
