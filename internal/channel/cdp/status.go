package cdp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/cursor"
)

// fillTime is how long the transcript may take to show a prompt before it counts as unreadable.
const fillTime = 20 * time.Second

// The values of data-composer-status. Any other is unknown.
var (
	busyStatuses = []string{"generating", "thinking", "streaming", "running", "applying", "in_progress"}
	restStatuses = []string{"completed", "cancelled", "aborted", "idle", "done", "draft", "archived", "none"}
)

const needsAttention = "needs_attention"

type verdict struct {
	status           cursor.Status
	activity, source string
	why              string // for Unknown
}

func unknown(why string) verdict { return verdict{status: cursor.Unknown, why: why} }

func (s *sight) queued() bool { return len(s.Queue.Items) > 0 || s.Queue.QueueLabel != "" }

func (s *sight) drafted() bool { return s.Draft != "" }

// turnRuns reports whether Cursor itself says that the turn goes on.
func (s *sight) turnRuns() bool { return s.Stop || slices.Contains(busyStatuses, s.Status) }

// judge says what the last read means. Signs of work count even in part of a page; Idle needs the whole.
func (c *Channel) judge() verdict {
	s := &c.sight
	switch {
	case c.away():
		return unknown(awayReason)
	case s.StrangeEditor:
		return unknown(c.selectors.dead("composer", "the chat's input cannot be found"))
	case s.Error != nil && (!s.Error.Paused || !s.turnRuns() && !c.promptOnItsWay()):
		return verdict{status: cursor.Errored}
	case s.Questionnaire != nil || len(c.approvals()) > 0:
		return verdict{status: cursor.WaitingApproval}
	case s.Status == needsAttention && c.chat.last().Type != cursor.PlanMessage:
		return unknown(c.selectors.dead("button", "the chat waits for an answer, but no card with a button is in view"))
	case c.working():
		return c.activity()
	}
	if why := c.doubt(); why != "" {
		return unknown(why)
	}
	if c.promptOnItsWay() {
		return verdict{status: cursor.Thinking}
	}
	return verdict{status: cursor.Idle}
}

// promptOnItsWay reports whether our prompt has left the composer and not yet shown in the chat.
// One that still lies there is no sign of work: its submit may have been lost.
func (c *Channel) promptOnItsWay() bool {
	return c.chat.awaited != nil && !c.submitted.Starts(c.sight.Draft)
}

func (c *Channel) working() bool {
	s, last := &c.sight, c.chat.last()
	if s.turnRuns() || s.Subagents || s.queued() || s.CommandRuns && s.Status != "cancelled" {
		return true
	}
	// Shimmers and loading cards outlive their work, so they count only if nothing better can be seen.
	stopHidden := s.drafted() && (last.Status == "loading" || s.Shimmer != "")
	return !slices.Contains(restStatuses, s.Status) && (s.Loading || stopHidden || s.Shimmer != "" && last.Type == cursor.ThoughtMessage)
}

func (c *Channel) activity() verdict {
	s, last := &c.sight, c.chat.last()
	switch {
	case s.Subagents:
		return verdict{status: cursor.RunningTool, activity: "Subagents are running", source: "loading_tool"}
	case last.Type == cursor.ThoughtMessage && s.Shimmer != "":
		return verdict{status: cursor.Thinking, activity: s.Shimmer, source: "shimmer"}
	case last.Status == "loading" || s.CommandRuns:
		text := cmp.Or(last.Description, strings.TrimSpace(last.Action+" "+last.Details), s.LoadingText)
		return verdict{status: cursor.RunningTool, activity: text, source: "loading_tool"}
	case strings.HasPrefix(s.LoadingText, "Running"):
		return verdict{status: cursor.RunningTool, activity: s.LoadingText, source: "loading_indicator"}
	case last.Type == cursor.ThoughtMessage && last.Duration == "" && last.Detail == "":
		return verdict{status: cursor.Thinking, activity: last.Action, source: "tail_thought"}
	case s.Status == "thinking" || s.Loading && !strings.HasPrefix(s.LoadingText, "Generating"):
		return verdict{status: cursor.Thinking, activity: s.LoadingText, source: "loading_indicator"}
	case s.LoadingText != "":
		return verdict{status: cursor.Generating, activity: s.LoadingText, source: "loading_indicator"}
	}
	return verdict{status: cursor.Generating}
}

// doubt says why a chat with no sign of work may still not be idle, or returns "".
func (c *Channel) doubt() string {
	s := &c.sight
	switch {
	case !s.HasChat && !s.HasComposer:
		return c.selectors.dead("chat", "no chat is open in Cursor's window")
	case !s.HasComposer:
		return c.selectors.dead("composer", "the chat has no input")
	case s.Dead != "":
		return c.selectors.dead(s.Dead, "the chat has text that cannot be read")
	case s.Status != "" && s.Status != needsAttention && !slices.Contains(restStatuses, s.Status):
		return fmt.Sprintf("the chat's data-composer-status is %.40q, which this version does not know", s.Status)
	case s.Status == "" && s.StrangeControls:
		return c.selectors.dead("stop", "the button beside the input is not send, stop or the microphone")
	case c.promptOnItsWay() && time.Since(c.chat.awaited.since) > fillTime:
		return c.selectors.dead("row", "the prompt that was sent has not shown in the chat")
	case s.Hidden && len(c.chat.rows) == 0 && !c.chat.seenEmpty:
		return "Cursor's window is hidden and has not drawn its chat"
	}
	return ""
}

func (c *Channel) approvals() []cursor.Approval {
	s, pending := &c.sight, []cursor.Approval{}
	for _, a := range s.Approvals {
		if a.Firm || s.Status == needsAttention || !slices.Contains(restStatuses, s.Status) && s.turnRuns() && a.MessageID == c.chat.last().ID {
			pending = append(pending, a.Approval)
		}
	}
	return pending
}
