package channeltest

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/autocursor/autocursor/cursor"
)

// session uses a channel as a run does.
type session struct {
	testing.TB
	ctx     context.Context
	channel cursor.Channel
	cursor  Witness
	round   int
}

func (s *session) marker() cursor.Marker {
	return cursor.Marker{Run: 483921, Round: s.round, Attempt: 1}
}

// prompt begins a round, and returns the command that sends its prompt.
func (s *session) prompt(text string) cursor.Command {
	s.round++
	return cursor.Command{Kind: cursor.Send, Marker: s.marker(), Text: s.marker().String() + "\n" + text}
}

func (s *session) do(cmd cursor.Command) cursor.Result {
	s.Helper()
	result, err := s.channel.Do(s.ctx, cmd)
	if err != nil {
		s.Fatalf("%s: %v", cmd.Kind, err)
	}
	return result
}

// send wants exactly the prompt to arrive, once.
func (s *session) send(text string) {
	s.Helper()
	before, cmd := s.cursor.Prompts(), s.prompt(text)
	if result := s.do(cmd); result.Delivery != cursor.Sent {
		s.Fatalf("the send ended as %q: %s", result.Delivery, result.Reason)
	}
	if got := s.cursor.Prompts()[len(before):]; !slices.Equal(got, []string{cmd.Text}) {
		s.Fatalf("Cursor got %q, want once %q", got, cmd.Text)
	}
}

// read holds every State to the rules that always apply.
func (s *session) read() cursor.State {
	s.Helper()
	state, err := s.channel.Read(s.ctx)
	switch {
	case err != nil:
		s.Fatalf("Read: %v", err)
	case state.Channel == "":
		s.Fatal("the State does not name its channel")
	case state.AgentStatus == cursor.Idle && s.cursor.Busy():
		s.Fatal("idle, while the agent is at work")
	case state.AgentStatus == cursor.Unknown && state.LastExtractionError == "":
		s.Fatal("unknown, with no reason")
	}
	return state
}

func (s *session) await(what string, met func(cursor.State) bool) cursor.State {
	s.Helper()
	for {
		state := s.read()
		if met(state) {
			return state
		}
		if err := s.channel.Wait(s.ctx); err != nil {
			s.Fatalf("waiting for %s, with the status %s %s: %v", what, state.AgentStatus, state.LastExtractionError, err)
		}
	}
}

// reply waits for the end of the turn. Its text may come a moment later.
func (s *session) reply() cursor.Reply {
	s.Helper()
	for {
		s.await("the end of the turn", func(state cursor.State) bool { return state.AgentStatus == cursor.Idle })
		if reply := s.do(cursor.Command{Kind: cursor.ReadReply, Marker: s.marker()}).Reply; reply.Text != "" {
			return reply
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (s *session) card() cursor.Approval {
	s.Helper()
	return s.await("a card with its buttons", func(state cursor.State) bool {
		return state.AgentStatus == cursor.WaitingApproval && len(state.PendingApprovals) == 1 && len(state.PendingApprovals[0].Actions) > 1
	}).PendingApprovals[0]
}

func (s *session) button(card cursor.Approval, types ...cursor.ActionType) cursor.Command {
	s.Helper()
	action, ok := cursor.FindAction(card.Actions, types...)
	if !ok {
		s.Fatalf("the card has no action of %q: %+v", types, card)
	}
	return cursor.Command{Kind: cursor.Press, ID: action.ID}
}
