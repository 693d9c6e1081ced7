package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/checks"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/internal/policy"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// sessionFlags are those of every command that drives a run.
type sessionFlags struct {
	channel, workspace string
	delay              float64
	maxRounds          int
	maxTime            time.Duration
	json               bool
}

func (f *sessionFlags) addShared(cmd *cobra.Command) {
	cmd.Flags().Float64VarP(&f.delay, "delay", "d", 5, "`SECONDS` to count down before the first input")
	addChannelFlag(cmd, &f.channel)
	cmd.Flags().BoolVar(&f.json, "json", false, "print the events as JSON, one a line")
}

func (f sessionFlags) budget() orchestrator.Budget {
	return orchestrator.Budget{MaxRounds: f.maxRounds, MaxTime: orchestrator.InSeconds(f.maxTime)}
}

// session is everything that a run needs, made ready before anything is sent.
type session struct {
	*app
	flags  sessionFlags
	cfg    *config.Config
	runs   registry.Registry
	masker *secrets.Masker
	link   *link.Link
	place  place
	// loop gets the channel's notes. It is there before its run starts, so none is lost.
	loop atomic.Pointer[orchestrator.Loop]
}

func (a *app) openSession(ctx context.Context, flags sessionFlags, userChecks []string) (*session, error) {
	s := &session{app: a, flags: flags}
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
	if s.link, err = connect(ctx, link.Options{Config: s.cfg, Channel: flags.channel, Workspace: s.flags.workspace, Note: s.note}); err != nil {
		return nil, err
	}
	if s.place, err = s.findPlace(ctx); err == nil {
		err = s.preflight(ctx, userChecks)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() { s.link.Close() }

func (s *session) note(n cursor.Note) { s.loop.Load().Note(n) }

func (s *session) warning(text string) { s.note(cursor.Note{Kind: cursor.NoteWarning, Text: text}) }

// start carries out a new run.
func (s *session) start(ctx context.Context, settings orchestrator.Settings) (orchestrator.End, error) {
	log, err := journal.Create(s.cfg.OutputRoot(s.place.dir), time.Now())
	if err != nil {
		return orchestrator.End{}, badInputf("the log cannot be made: %w", err)
	}
	defer log.Close()
	start := orchestrator.Start{Settings: settings, Log: log.Path(), Name: journal.NameOf(log.Path()), Workspace: s.place.dir, Setup: s.setup()}
	return s.drive(ctx, log, start.Name, s.newOutput(), func(ctx context.Context, loop *orchestrator.Loop) (orchestrator.End, error) {
		return loop.Run(ctx, start)
	})
}

// drive wires a loop to its log and to the user, and hands it to begin.
func (s *session) drive(ctx context.Context, log *journal.Writer, name string, out *output,
	begin func(context.Context, *orchestrator.Loop) (orchestrator.End, error),
) (orchestrator.End, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	loop, files := s.loop.Load(), journal.FilesOf(log.Path())
	if err := s.equip(ctx, loop, name, files); err != nil {
		return orchestrator.End{}, badInput(err)
	}
	out.log, loop.Journal = log, out

	entry := registry.Entry{Name: name, Log: log.Path(), Workspace: s.place.dir, StartedAt: time.Now()}
	release, err := s.runs.Register(entry, func(req registry.Request) error {
		if req.Action != registry.Stop {
			return fmt.Errorf("this run does not know the action %q", req.Action)
		}
		stop(errors.New("stopped with `autocursor stop`"))
		return nil
	})
	if err != nil {
		return orchestrator.End{}, badInputf("the run cannot be registered in %s: %w", s.runs.Dir, err)
	}
	defer release()

	s.link.SavePicturesIn(files)
	defer s.link.WatchCorners(orchestrator.Seconds(s.flags.delay).Duration(), stop)()
	defer out.animate()()
	return begin(ctx, loop)
}

func (s *session) equip(ctx context.Context, loop *orchestrator.Loop, name, files string) error {
	loop.Channel, loop.Mask = s.link.Channel, s.masker.Mask
	loop.Policy = policy.Policy{Workspace: s.place.dir}
	if endpoint, ok := s.cfg.LLMEndpoint(); ok {
		loop.Model = llm.New(endpoint)
	}
	recorder := checks.Recorder{Dir: files, Mask: s.masker.Mask}
	if s.place.inTerminal {
		loop.Checker = checks.Terminal{Cursor: s.link.Channel, Timeout: s.cfg.Check.Timeout, Recorder: recorder, Warn: s.warning}
	} else {
		loop.Checker = s.processChecker(recorder)
	}
	if s.place.dir == "" {
		return nil
	}
	ws, err := workspace.Open(ctx, workspace.Options{Dir: s.place.dir, StateDir: s.runs.Dir, Run: name, FilesDir: files, Mask: s.masker.Mask})
	if err == nil {
		loop.Workspace = ws
	}
	return err
}

func (s *session) processChecker(recorder checks.Recorder) checks.Process {
	var withheld []string
	for name := range s.cfg.Secrets() {
		withheld = append(withheld, name)
	}
	return checks.Process{Dir: s.place.dir, Timeout: s.cfg.Check.Timeout, Withheld: withheld, Recorder: recorder}
}

// setup says what was chosen, for the heading of a run.
func (s *session) setup() map[string]string {
	setup := map[string]string{"channel": s.link.Name, "reader": s.link.Reader, "judge": "the checks and rules; no model"}
	if endpoint, ok := s.cfg.LLMEndpoint(); ok {
		setup["judge"] = endpoint.String()
	}
	if s.place.inTerminal {
		setup["checks in"] = "Cursor's terminal"
	}
	return setup
}
