// Package acp reaches Cursor's command-line agent, or any other, over the Agent Client Protocol.
package acp

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/platform/wait"
)

const name = "acp"

// Options says which agent to start, and where.
type Options struct {
	// Command is the agent and its arguments. The name cursor-agent is looked for in its usual places.
	Command []string
	// Fallback, if set, is where `autocursor agent install` puts Cursor's agent. It comes after the usual places.
	Fallback string
	// Workspace is the absolute path of the folder that it works in.
	Workspace string
	// Env is the agent's whole environment.
	Env []string
	// Silence is how long an agent may show nothing new. One that is stopped after that is ended too.
	Silence time.Duration
	// ToolSilence is the same while a tool call is open.
	ToolSilence time.Duration
	// SignIn, if set, lets the user sign in to Cursor by a link, on a machine with no browser.
	SignIn *SignIn
	// Mask hides secrets in what the agent has logged.
	Mask func(string) string
	Note func(cursor.Note)
}

// Channel is one conversation with an agent, in a process of its own.
type Channel struct {
	opts    Options
	program program
	changed chan struct{}

	// These belong to the goroutine that uses the channel.
	agent  *agent
	loaded bool // the agent holds the conversation
	// failedOpens counts the tries in a row that have not led to that.
	failedOpens int
	// model is the one that was chosen, and usersModel the one that it replaced.
	model, usersModel string

	mu             sync.Mutex // guards the rest, which the agent's messages change
	file           string     // where the conversation's id is kept
	session        string
	chat           transcript
	menus          menus
	turn           *turn // nil between turns
	turnUnreported bool  // no Read has shown the last turn at work
	// ownTurnUnreported is the same for work that the agent has begun by itself, of which the reader knows nothing else.
	ownTurnUnreported bool
	cards             []*card
	failure           *cursor.Error
	// listening is the agent while it holds the conversation, so that what it shows is new work and no replay.
	listening     *agent
	subagentCalls []string // that are open
	progressAt    time.Time
}

var _ cursor.Channel = (*Channel)(nil)

// Open starts the agent with an empty conversation. It sends no prompt.
func Open(ctx context.Context, opts Options) (*Channel, error) {
	if opts.Note == nil {
		opts.Note = func(cursor.Note) {}
	}
	p, err := find(ctx, opts)
	if err != nil {
		return nil, err
	}
	c := &Channel{opts: opts, program: p, changed: make(chan struct{}, 1)}
	err = c.ensureSession(ctx)
	for err != nil && c.mayPass(err) && c.failedOpens < maxOpens && wait.For(ctx, c.nextOpen()) == nil {
		c.warn("The agent is restarted, because it could not open a conversation: %s", c.opts.Mask(errorText(err)))
		err = c.ensureSession(ctx)
	}
	if isSignedOut(err) && c.signIn(ctx) {
		err = c.ensureSession(ctx)
	}
	if err != nil {
		_ = c.Close()
		return nil, c.withNextStep(err)
	}
	return c, nil
}

// Program names the agent, for the user.
func (c *Channel) Program() string { return c.program.String() }

// Read returns the State. After SetRunDir it first loads the conversation that was kept.
func (c *Channel) Read(ctx context.Context) (cursor.State, error) {
	if !c.loaded {
		if err := c.ensureSession(ctx); err != nil {
			s := cursor.Blind(name, c.withNextStep(err).Error())
			if isSignedOut(err) {
				s.AgentStatus, s.Error = cursor.Errored, &cursor.Error{Kind: cursor.AuthError, Message: s.LastExtractionError}
			}
			return s, ctx.Err()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	s := cursor.State{
		Channel: name, Connected: !c.agent.ended(), ExtractorStatus: cursor.ExtractionOK, LastExtractionAt: time.Now(),
		AgentStatus: cursor.Idle, ProgressAt: c.progressAt, Messages: c.chat.messages(), PendingApprovals: []cursor.Approval{},
		InputAvailable: true, EmptyChat: len(c.chat.rows) == 0, Workspace: c.opts.Workspace, Error: c.failure,
		Mode: c.menus.modeShown(), Model: c.menus.modelShown(), Summary: c.chat.reply.Summary, TestCommand: c.chat.reply.TestCommand,
	}
	for _, card := range c.cards {
		if card.approval != nil {
			s.PendingApprovals = append(s.PendingApprovals, *card.approval)
		} else if s.Questionnaire == nil {
			s.Questionnaire = card.questionnaire
		}
	}
	switch {
	case len(c.cards) > 0:
		s.AgentStatus = cursor.WaitingApproval
	case c.turn != nil:
		s.AgentStatus, s.AgentActivityText = c.activity()
		s.AgentActivityLive = true
	case c.ownTurnUnreported:
		s.AgentStatus = cursor.Thinking
		c.signalChange()
	case c.failure != nil:
		s.AgentStatus = cursor.Errored
	case c.turnUnreported && c.chat.reply.Text == "": // a quick turn with no words would otherwise leave no sign of having been
		s.AgentStatus = cursor.Thinking
		c.signalChange()
	}
	c.turnUnreported, c.ownTurnUnreported = false, false
	return s, ctx.Err()
}

// Wait returns when the agent has said something.
func (c *Channel) Wait(ctx context.Context) error {
	var again <-chan time.Time
	if !c.loaded {
		again = time.After(c.nextOpen())
	}
	select {
	case <-c.changed:
	case <-again:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// Do carries out a command.
func (c *Channel) Do(ctx context.Context, cmd cursor.Command) (cursor.Result, error) {
	switch cmd.Kind {
	case cursor.Send:
		return c.send(ctx, cmd)
	case cursor.Settle, cursor.ReadReply, cursor.ReadPlan:
		return c.lookUp(ctx, cmd)
	case cursor.Stop:
		c.stop(ctx)
		return cursor.Result{}, nil
	case cursor.Restart:
		c.restart(ctx)
		return cursor.Result{}, nil
	case cursor.Press:
		return cursor.Result{}, c.press(cmd.ID)
	case cursor.AnswerQuestions:
		return cursor.Result{}, c.answer(cmd.ID, cmd.Answers)
	case cursor.NewChat:
		return cursor.Result{}, c.newChat(ctx)
	case cursor.ListModes:
		return c.list(modeMenu)
	case cursor.ListModels:
		return c.list(modelMenu)
	case cursor.SetMode:
		return cursor.Result{}, c.setMode(ctx, cmd.ID)
	case cursor.SetModel:
		return cursor.Result{}, c.setModel(ctx, cmd.ID)
	}
	return cursor.Result{}, fmt.Errorf("%s is %w", cmd.Kind, cursor.ErrUnsupported)
}

func (c *Channel) lookUp(ctx context.Context, cmd cursor.Command) (cursor.Result, error) {
	if !c.loaded {
		if err := c.prepareCommand(ctx); err != nil {
			return cursor.Result{}, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case cmd.Kind == cursor.ReadReply:
		return cursor.Result{Reply: cursor.ReplyTo(cmd.Marker, c.chat.messages())}, nil
	case cmd.Kind == cursor.ReadPlan:
		if r := c.chat.last(func(r *row) bool { return r.ID == cmd.ID && r.Type == cursor.PlanMessage }); r != nil {
			return cursor.Result{Text: r.plan}, nil
		}
		return cursor.Result{}, fmt.Errorf("that plan is %w", cursor.ErrGone)
	case c.chat.prompts[cmd.Marker]:
		return cursor.Result{Delivery: cursor.Sent}, nil
	}
	return cursor.Result{Delivery: cursor.NotSent, Reason: "the agent's conversation does not hold it"}, nil
}

// Close ends the agent with all that it has started.
func (c *Channel) Close() error {
	if c.agent == nil {
		return nil
	}
	c.restoreModel()
	c.agent.shutDown()
	c.mu.Lock()
	c.listening = nil
	t := c.turn
	c.mu.Unlock()
	if t != nil {
		<-t.over
	}
	return nil
}

// change makes a change that a reader should hear of.
func (c *Channel) change(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
	c.signalChange()
}

func (c *Channel) signalChange() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *Channel) warn(format string, args ...any) {
	c.opts.Note(cursor.Note{Kind: cursor.NoteWarning, Text: fmt.Sprintf(format, args...)})
}

// newID differs from those of any earlier process, which a resumed run's log may hold.
func newID() string { return rand.Text()[:12] }
