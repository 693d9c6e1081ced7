// Package cloud gives a run's prompts to one of Cursor's cloud agents: the first launches it, and the rest follow up.
package cloud

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/autocursor/autocursor/cursor"
	api "github.com/autocursor/autocursor/internal/cloud"
)

const (
	name = "cloud"
	// staleAfter is how long Cursor may go unheard, as on a closed laptop, before what it last said is no longer believed.
	staleAfter = 5 * time.Minute
)

// Options says where the agent works.
type Options struct {
	api.Service
	// Repo is zero for a channel that only lists models. An empty Base is the default branch.
	Repo api.Repo
	Base string
	// PR has Cursor open a pull request.
	PR bool
	// AgentID, if set, is the id that the launch gives the agent.
	AgentID string
	// Stopped, if set, is the id of a run of the agent's that the user has had cancelled while no channel was attached.
	Stopped string
	// RetryOf is the id of the agent that this one retries.
	RetryOf string
	// Queue makes a launch wait for a place among the active agents, where it would be refused.
	Queue bool
	Note  func(cursor.Note)
}

// Channel is one run's agent. Any number may share a Service.
type Channel struct {
	opts    Options
	changed chan struct{}

	// These belong to the goroutine that uses the channel.
	run, log     string
	broken       error // why nothing may be sent
	model        api.ModelChoice
	release      func()    // the place among the active agents
	unfollow     func()    // returns once the follower has ended
	pendingSince time.Time // since when the pending prompt is looked for

	mu                       sync.Mutex
	store                    Store
	saved                    savedState
	chat                     transcript
	status                   cursor.Status // while a turn lasts
	activity, unknownBecause string
	progressAt, heardAt      time.Time
}

var _ cursor.Channel = (*Channel)(nil)

// New contacts nobody.
func New(opts Options) *Channel {
	if opts.Note == nil {
		opts.Note = func(cursor.Note) {}
	}
	return &Channel{opts: opts, changed: make(chan struct{}, 1), release: func() {}, unfollow: func() {}}
}

// Work returns the agent's id, its branch and its pull request, as far as there are any.
func (c *Channel) Work() (agentID, branch, pr string) {
	k := c.state()
	return k.AgentID, k.Branch, k.PR
}

// HasPendingPrompt reports whether a prompt may be on its way.
func (c *Channel) HasPendingPrompt() bool { return c.state().Pending != nil }

// Read asks nobody: the turn is followed in the background.
func (c *Channel) Read(ctx context.Context) (cursor.State, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.saved.last()
	switch {
	case t.running() && c.unknownBecause != "":
		return cursor.Blind(name, c.unknownBecause), ctx.Err()
	case t.running() && time.Since(c.heardAt.Round(0)) > staleAfter: // by the wall clock, which runs on in sleep
		return cursor.Blind(name, "Cursor's API has not been heard from for some minutes"), ctx.Err()
	}
	s := cursor.State{
		Channel: name, Connected: true, ExtractorStatus: cursor.ExtractionOK, LastExtractionAt: time.Now(),
		AgentStatus: cursor.Idle, ProgressAt: c.progressAt, Messages: slices.Clone(c.chat.rows), PendingApprovals: []cursor.Approval{},
		InputAvailable: true, EmptyChat: len(c.saved.Turns) == 0, ActiveComposerID: c.saved.AgentID, Error: t.Failure,
		Model: cursor.Model{Current: c.model.ID, CurrentID: modelID(c.model)},
	}
	switch {
	case s.Messages == nil:
		s.Messages = []cursor.Message{}
	case !t.running():
		reply := cursor.ParseReply(t.Reply)
		s.Summary, s.TestCommand = reply.Summary, reply.TestCommand
	}
	if t.Failure != nil {
		s.AgentStatus = cursor.Errored
	} else if t.running() {
		s.AgentStatus, s.AgentActivityText, s.AgentActivityLive = c.status, c.activity, true
	}
	return s, ctx.Err()
}

// Wait returns when there is news of the agent.
func (c *Channel) Wait(ctx context.Context) error {
	select {
	case <-c.changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Do carries out a command.
func (c *Channel) Do(ctx context.Context, cmd cursor.Command) (cursor.Result, error) {
	switch cmd.Kind {
	case cursor.Send:
		return c.send(ctx, cmd)
	case cursor.Settle:
		return c.confirmDelivery(ctx, cmd.Marker)
	case cursor.ReadReply:
		t, found := c.state().turn(cmd.Marker)
		reply := cursor.ParseReply(t.Reply)
		reply.Matched = found
		return cursor.Result{Reply: reply}, nil
	case cursor.Stop:
		return cursor.Result{}, c.stop(ctx)
	case cursor.ListModels:
		choices, err := c.listModels(ctx)
		return cursor.Result{Choices: choices}, err
	case cursor.SetModel:
		c.model = modelChoice(cmd.ID)
		return cursor.Result{}, nil
	}
	return cursor.Result{}, fmt.Errorf("%s is %w", cmd.Kind, cursor.ErrUnsupported)
}

// Close lets go of the agent, and does not stop it.
func (c *Channel) Close() error {
	c.unfollow()
	c.release()
	c.unfollow, c.release = func() {}, func() {}
	return nil
}

func (c *Channel) change(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *Channel) note(kind cursor.NoteKind, format string, args ...any) {
	c.opts.Note(cursor.Note{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

// warnOf is for a failure that the run can go on without.
func (c *Channel) warnOf(err error) {
	if err != nil {
		c.note(cursor.NoteWarning, "%v", err)
	}
}
