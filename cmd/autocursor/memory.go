package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/memory"
	"github.com/autocursor/autocursor/internal/memory/codememory"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// memoryCommand is what `autocursor memory` and its subcommands share.
type memoryCommand struct {
	*app
	workspace string
	json      bool
	cfg       *config.Config
	store     memory.Store
	held      memory.Memory
}

func newMemory(a *app) *cobra.Command {
	m := &memoryCommand{app: a}
	cmd := &cobra.Command{
		Use:     "memory",
		Short:   "List, clear or turn off what is remembered about a project",
		Example: "  autocursor memory\n  autocursor memory clear 3fa85c1e\n  autocursor memory off",
		Args:    between(0, 0),
		RunE:    m.opened(m.list),
	}
	cmd.PersistentFlags().StringVarP(&m.workspace, "workspace", "w", "", "the project's `DIR` (default: the one that you are in)")
	cmd.PersistentFlags().BoolVar(&m.json, "json", false, "print the memory as JSON")
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List what is remembered", Args: between(0, 0), RunE: m.opened(m.list)},
		&cobra.Command{Use: "clear [ID...]", Short: "Forget the entries that you name, or else all", RunE: m.opened(m.clear)},
		&cobra.Command{Use: "off", Short: "Neither learn nor tell anything in this project", Args: between(0, 0), RunE: m.opened(m.turn(false))},
		&cobra.Command{Use: "on", Short: "Turn the memory on again", Args: between(0, 0), RunE: m.opened(m.turn(true))},
		&cobra.Command{Use: "feed", Hidden: true, RunE: func(cmd *cobra.Command, _ []string) error { return codememory.Work(cmd.Context()) }},
	)
	return cmd
}

type memoryAction func(ctx context.Context, args []string) error

// opened brings the memory up to date before an action, and prints it afterwards if JSON is wanted.
func (m *memoryCommand) opened(action memoryAction) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := m.open(cmd.Context()); err != nil {
			return err
		}
		if err := action(cmd.Context(), args); err != nil || !m.json {
			return err
		}
		held, err := m.store.Read()
		if held.On = held.On && m.cfg.Memory; err != nil {
			return err
		}
		return m.printHarmlessJSON(held)
	}
}

func (m *memoryCommand) open(ctx context.Context) error {
	runs, err := m.registry()
	if err != nil {
		return err
	}
	dir, err := workspace.Resolve(cmp.Or(m.workspace, "."))
	if err != nil {
		return badInputf("--workspace: %w", err)
	}
	if m.cfg, err = m.loadConfig(); err != nil {
		return err
	}
	if m.store = (memory.Store{StateDir: runs.Dir, Workspace: dir}); m.workspace == "" {
		m.store = memory.Nearest(runs.Dir, dir)
	}
	if m.cfg.Memory {
		m.held, err = m.store.Learn(ctx)
	} else {
		m.held, err = m.store.Read()
	}
	return err
}

func (m *memoryCommand) say(format string, args ...any) {
	fmt.Fprintln(m.forPeople(m.json), view.Harmless(fmt.Sprintf(format, args...)))
}

func (m *memoryCommand) list(context.Context, []string) error {
	switch {
	case m.json:
		return nil
	case !m.cfg.Memory:
		m.say("The memory is off, by `memory: false` in %s.", m.cfg.Path)
	case !m.held.On:
		m.say("The memory is off. Turn it on with `autocursor memory on`.")
	}
	if len(m.held.Entries) == 0 {
		m.say("Nothing is remembered about %s.", m.store.Workspace)
		return nil
	}
	m.say("Remembered about %s:", m.store.Workspace)
	for _, e := range m.held.Entries {
		m.say("  %s  %s  %s", e.ID, e.Time.Local().Format("2006-01-02"), e)
	}
	m.say("Forget one with `autocursor memory clear ID`.")
	return nil
}

func (m *memoryCommand) clear(ctx context.Context, ids []string) error {
	cleared, err := m.store.Clear(ctx, ids...)
	if errors.Is(err, memory.ErrNoEntry) {
		return badInputf("nothing was cleared, because %w: `autocursor memory` lists the ids", err)
	} else if err == nil {
		m.say("Forgot %s about %s.", view.Count(cleared, "thing"), m.store.Workspace)
	}
	return err
}

func (m *memoryCommand) turn(on bool) memoryAction {
	return func(ctx context.Context, _ []string) error {
		switch err := m.store.Turn(ctx, on); {
		case err != nil:
			return err
		case !on:
			m.say("The memory is off for %s. What it holds stays until `autocursor memory clear`.", m.store.Workspace)
		case !m.cfg.Memory:
			return badInputf("the memory stays off: remove `memory: false` from %s", m.cfg.Path)
		default:
			m.say("The memory is on for %s.", m.store.Workspace)
		}
		return nil
	}
}

// memoryStore returns the workspace's memory, if the run is to use it.
func (s *session) memoryStore() (memory.Store, bool) {
	store := memory.Store{StateDir: s.runs.Dir, Workspace: s.project()}
	elsewhere := s.link.Cloud != nil && !s.link.Cloud.Origin.IsHere() // --repo names another project
	if !s.cfg.Memory || s.place.dir == "" || elsewhere {
		return store, false
	}
	held, _ := store.Read() // recall reports one that cannot be read
	return store, held.On
}

// recall returns the note for a task. A run goes ahead without one.
func (s *session) recall(ctx context.Context, task string) string {
	store, on := s.memoryStore()
	if !on {
		return ""
	}
	held, err := store.Learn(ctx)
	if err != nil {
		s.warning(err.Error())
	}
	return held.Note(task)
}

// remember passes on what an event teaches: a round to code-memory, and at the end the run to our own.
func (o *output) remember(body orchestrator.Body) {
	switch b := body.(type) {
	case orchestrator.Verdict:
		if store, on := o.memoryStore(); on {
			store.RecordRound(o.setup()[setupConfig], o.host.Tracker.Run().Task, b.Finding)
		}
	case orchestrator.End:
		if store, on := o.memoryStore(); on {
			_, _ = store.Learn(context.Background()) // the next run tries again, and reports
		}
	}
}
