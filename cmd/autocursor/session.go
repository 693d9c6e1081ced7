package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/checks"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/live"
	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/internal/memory"
	"github.com/autocursor/autocursor/internal/notify"
	"github.com/autocursor/autocursor/internal/plan"
	"github.com/autocursor/autocursor/internal/policy"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// sessionFlags are those of every command that drives a run.
type sessionFlags struct {
	channel, workspace, model     string
	delay                         float64
	maxRounds, maxTokens          int
	maxTime                       time.Duration
	allowTestChanges, serve, json bool
	delayGiven                    bool
	cloud                         link.CloudOptions
	// reviews asks for guidance from the run's pull request.
	reviews  bool
	guidance string
	// noWorkspace keeps a resumed run without the workspace that it began without.
	noWorkspace bool
	// With --parallel, crew is set for every session, and seat for each but the lead's.
	crew *crew
	seat *seat
}

func (f *sessionFlags) addShared(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.allowTestChanges, "allow-test-changes", false, "accept changes that weaken existing tests")
	cmd.Flags().Float64VarP(&f.delay, "delay", "d", 5, "`SECONDS` to count down before the first input")
	addChannelFlag(cmd, &f.channel)
	cmd.Flags().StringVar(&f.model, "model", "", "the `MODEL` that Cursor works with; see autocursor models")
	cmd.Flags().BoolVar(&f.serve, "serve", false, "let a phone watch and steer the run, as with autocursor serve")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the events as JSON, one a line")
}

func (f sessionFlags) budget() orchestrator.Budget {
	return orchestrator.Budget{MaxRounds: f.maxRounds, MaxTime: orchestrator.InSeconds(f.maxTime), MaxTokens: f.maxTokens}
}

func (f *sessionFlags) vet(cmd *cobra.Command) error {
	f.delayGiven = cmd.Flags().Changed("delay")
	switch given := cmd.Flags().Changed; {
	case given("max-rounds") && f.maxRounds < 1:
		return badInputf("--max-rounds is %d: give 1 or more", f.maxRounds)
	case given("max-time") && f.maxTime < time.Second:
		return badInputf("--max-time is %s: give a time such as 90m or 8h", f.maxTime)
	case f.maxTokens < 0:
		return badInputf("--max-tokens is %d: give a number such as 500000", f.maxTokens)
	case f.delay < 0 || f.delay > 24*60*60 || math.IsNaN(f.delay):
		return badInputf("--delay is %g: give a number of seconds from 0 to 86400", f.delay)
	}
	return nil
}

// session is everything that a run needs, made ready before anything is sent.
type session struct {
	*app
	flags    sessionFlags
	cfg      *config.Config
	runs     registry.Registry
	masker   *secrets.Masker
	link     *link.Link
	channel  *live.Shared
	place    place
	policy   policy.Policy
	asker    *asker
	notifier *notify.Notifier
	driving  atomic.Bool
	// plan is nil unless the runs are the tasks of a checklist.
	plan *plan.Plan
	// checks are the user's, for the run at hand.
	checks []string
	// undo holds what close gives back, last first.
	undo []func()
	// loop gets the channel's notes. It is there before its run starts, so none is lost.
	loop atomic.Pointer[orchestrator.Loop]
}

func (a *app) openSession(ctx context.Context, flags sessionFlags, userChecks []string) (*session, error) {
	s := &session{app: a, flags: flags, checks: userChecks}
	s.loop.Store(&orchestrator.Loop{})
	var err error
	if s.cfg, err = a.loadConfig(); err != nil {
		return nil, err
	}
	if s.runs, err = a.registry(); err != nil {
		return nil, err
	}
	s.masker = secrets.New(s.cfg.Secrets())
	for _, w := range s.cfg.Warnings {
		s.warning(w)
	}
	if flags.workspace != "" {
		if s.flags.workspace, err = workspace.Resolve(flags.workspace); err != nil {
			return nil, badInputf("--workspace: %w", err)
		}
	}
	if err := s.vetChecks(userChecks); err != nil {
		return nil, badInput(err)
	}
	if s.link, err = a.connect(ctx, link.Options{Config: s.cfg, Channel: flags.channel, Workspace: s.flags.workspace, Note: s.note, Cloud: &s.flags.cloud}); err != nil {
		return nil, errors.Join(err, s.alsoMissing(ctx, userChecks))
	}
	if s.link.Windowless() && !flags.delayGiven {
		s.flags.delay = 0
	}
	s.channel = live.Share(s.link.Channel, s.link.Capture)
	s.undo = append(s.undo, s.link.Close, func() { _ = s.channel.Close() })
	if err := s.settleIn(ctx, userChecks); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) settleIn(ctx context.Context, userChecks []string) error {
	state, err := s.channel.Read(ctx)
	if err != nil {
		return err
	}
	if s.link.Cloud != nil {
		err = s.settleInCloud(ctx)
	} else {
		s.place, err = s.findPlace(ctx, state)
	}
	if err != nil {
		return err
	}
	if s.policy, err = policy.New(s.place.dir, policy.Rules{Allow: s.cfg.Policy.Allow, Ask: s.cfg.Policy.Ask, Deny: s.cfg.Policy.Deny}); err != nil {
		return badInputf("%s: %w", s.cfg.Path, err)
	}
	if err := cmp.Or(s.claim(state), s.preflight(ctx, userChecks), s.vetPullChecks(ctx)); err != nil {
		return err
	}
	s.chooseModel(ctx)
	if s.flags.serve {
		if err := s.serveAlong(ctx); err != nil {
			return err
		}
	}
	if s.flags.seat != nil {
		s.notifier = s.flags.crew.lead.notifier
		return nil
	}
	s.asker = s.listenForAnswers()
	return s.standWatch(ctx)
}

func (s *session) close() {
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
}

func (s *session) note(n cursor.Note) {
	if s.flags.crew != nil && s.flags.seat == nil {
		s.flags.crew.note(n)
	} else {
		s.loop.Load().Note(n)
	}
}

func (s *session) warning(text string) { s.note(cursor.Note{Kind: cursor.NoteWarning, Text: text}) }

// start carries out a new run.
func (s *session) start(ctx context.Context, settings orchestrator.Settings) (orchestrator.End, error) {
	if err := s.checkCaps(ctx); err != nil {
		return orchestrator.End{}, err
	}
	log, err := journal.Create(s.cfg.OutputRoot(s.project()), time.Now())
	if err != nil {
		return orchestrator.End{}, badInputf("the log cannot be made: %w", err)
	}
	defer log.Close()
	if err := s.flags.seat.begin(log.Path()); err != nil {
		return orchestrator.End{}, err
	}
	if s.plan != nil {
		if err := s.plan.SaveIn(journal.FilesOf(log.Path())); err != nil {
			return orchestrator.End{}, err
		}
	}
	s.checks = settings.Checks
	settings.Delay = orchestrator.Seconds(s.flags.delay)
	settings.Stall, settings.AskTime = orchestrator.InSeconds(s.cfg.Stall), orchestrator.InSeconds(s.cfg.Policy.Timeout)
	start := orchestrator.Start{Settings: settings, Log: log.Path(), Name: journal.NameOf(log.Path()), Workspace: s.place.dir, Setup: s.setup()}
	start.Memory = s.recall(ctx, settings.Task)
	return s.drive(ctx, log, start.Name, s.newOutput(), func(ctx context.Context, loop *orchestrator.Loop) (orchestrator.End, error) {
		return loop.Run(ctx, start)
	})
}

// drive wires a loop to its log and to the user, and hands it to begin.
func (s *session) drive(ctx context.Context, log *journal.Writer, name string, out *output,
	begin func(context.Context, *orchestrator.Loop) (orchestrator.End, error),
) (end orchestrator.End, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer s.loop.Store(&orchestrator.Loop{}) // for a plan's next task
	loop, files := s.loop.Load(), journal.FilesOf(log.Path())
	if err := s.equip(ctx, loop, name, files); err != nil {
		return orchestrator.End{}, badInput(err)
	}
	if s.link.Cloud != nil {
		leave, err := s.equipForCloud(ctx, loop, s.workspaceOptions(name, files), log.Path())
		if err != nil {
			return end, badInput(err)
		}
		defer func() { leave(end) }()
	}
	out.log, loop.Journal, loop.Attended = log, out, out.host.Attended

	entry := registry.Entry{Name: name, Log: log.Path(), Workspace: s.place.dir, Channel: s.link.Name, StartedAt: time.Now()}
	out.host.Loop, out.host.Stop = loop, stop
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx)) // those who follow the run see its end too
	release, err := s.runs.Register(entry, s.link.Hooks.Handler(serving, s.plan != nil, out.host.Handler(serving)))
	if err != nil {
		stopServing()
		return orchestrator.End{}, badInputf("the run cannot be registered in %s: %w", s.runs.Dir, err)
	}
	defer release()
	defer stopServing()

	s.link.EnterRun(files)
	defer s.link.WatchCorners(orchestrator.Seconds(s.flags.delay).Duration(), stop)()
	defer out.animate()()
	s.driving.Store(true)
	defer s.driving.Store(false)
	return begin(ctx, loop)
}

func (s *session) equip(ctx context.Context, loop *orchestrator.Loop, name, files string) error {
	loop.Channel, loop.Mask, loop.Policy = s.channel, s.masker.Mask, s.policy
	if endpoint, ok := s.cfg.LLMEndpoint(); ok {
		loop.Model = llm.New(endpoint)
	}
	recorder := checks.Recorder{Dir: files, Mask: s.masker.Mask}
	if s.place.inTerminal {
		loop.Checker = checks.Terminal{Cursor: s.channel, Timeout: s.cfg.Check.Timeout, Recorder: recorder, Warn: s.warning}
	} else {
		loop.Checker = s.processChecker(recorder)
	}
	if s.place.dir == "" || s.link.Cloud != nil {
		return nil
	}
	ws, err := workspace.Open(ctx, s.workspaceOptions(name, files))
	switch {
	case err == nil:
		loop.Workspace = ws
	case errors.Is(err, workspace.ErrNoGit) && len(s.cfg.Protect) == 0: // a protection that was asked for is never dropped
		s.warning(err.Error() + ". Until then these protections are off: checkpoints, the guard on tests, and noticing that no file has changed.")
		return nil
	}
	return err
}

func (s *session) workspaceOptions(name, files string) workspace.Options {
	var notWork string
	if s.plan != nil {
		notWork = s.plan.Path
	} else if s.flags.seat != nil {
		notWork = s.flags.seat.checklist
	}
	return workspace.Options{NotWork: notWork, Dir: s.place.dir, StateDir: s.runs.Dir, Run: name, FilesDir: files, Mask: s.masker.Mask, Protect: s.cfg.Protect, Checks: s.checks}
}

func (s *session) processChecker(recorder checks.Recorder) checks.Process {
	p := checks.Process{Dir: s.place.dir, Timeout: s.cfg.Check.Timeout, Recorder: recorder}
	for name, value := range s.cfg.Secrets() {
		if p.Withheld = append(p.Withheld, name); slices.Contains(s.cfg.Check.Env, name) {
			p.Granted = append(p.Granted, name+"="+value)
		}
	}
	return p
}

// The entries of a run's setup that resume reads back.
const (
	setupChannel = "channelFlag"
	setupConfig  = "config"
	setupModel   = "model"
	setupPlan    = "plan"
)

// setup says what was chosen, for the heading of a run and for resuming it.
func (s *session) setup() map[string]string {
	setup := map[string]string{"channel": s.link.Name, "reader": s.link.Reader, "judge": "the checks and rules; no model", setupChannel: s.flags.channel}
	if s.flags.model != "" {
		setup[setupModel] = s.flags.model
	}
	if s.cfg.Exists {
		setup[setupConfig], _ = filepath.Abs(s.cfg.Path) // without it, a resumed run looks in the usual places
	}
	if s.plan != nil {
		setup[setupPlan] = fmt.Sprintf("%s, task %d of %d", s.plan.Path, len(s.plan.Results)+1, len(s.plan.Tasks))
	}
	if endpoint, ok := s.cfg.LLMEndpoint(); ok {
		setup["judge"] = endpoint.String()
	}
	if _, on := s.memoryStore(); !on {
		setup[memory.SetupKey] = memory.SetupOff
	}
	if s.place.inTerminal {
		setup["checks in"] = "Cursor's terminal"
	}
	s.addCloudSetup(setup)
	s.flags.seat.addSetup(setup)
	return setup
}
