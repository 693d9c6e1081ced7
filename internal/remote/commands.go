package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/live"
	"github.com/autocursor/autocursor/internal/markup"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/orchestrator"
)

// The kinds of command that are about runs. The others are cursor's.
const (
	StartRun   = "start_run"
	ResumeRun  = "resume_run"
	StopRun    = "stop_run"
	PauseRun   = "pause_run"
	UnpauseRun = "unpause_run"
	GuideRun   = "guide_run"
)

const (
	maxIDBytes       = 100
	maxGuidanceBytes = 16 << 10
	// maxRemembered is how many commands' results are kept, for clients that repeat one.
	maxRemembered = 1000
)

// Command is what a client asks for.
type Command struct {
	// ID is the client's own. A command with an ID that was seen before gets the first one's result.
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"`
	// Target is the id of an action, questionnaire, tab, window, mode, model or plan, or the name of a run.
	Target  string          `json:"target,omitempty"`
	Answers []cursor.Answer `json:"answers,omitempty"`

	// For starting a run, and MaxRounds also for resuming one.
	Workspace string   `json:"workspace,omitempty"`
	Checks    []string `json:"checks,omitempty"`
	MaxRounds int      `json:"maxRounds,omitempty"`
}

// Result is what came of a [Command].
type Result struct {
	ID      string          `json:"id"`
	OK      bool            `json:"ok"`
	Error   *live.Refusal   `json:"error,omitempty"`
	Choices []cursor.Choice `json:"choices,omitempty"`
	// Text is a plan, and HTML the same formatted.
	Text string `json:"text,omitempty"`
	HTML string `json:"html,omitempty"`
	// Run names the run that was started or steered. After a send, it means that the text became guidance.
	Run string `json:"run,omitempty"`
}

type commandLog struct {
	mu      sync.Mutex
	results map[string]func() Result
	order   []string
}

// once returns what gives the result of the first command with this id.
func (l *commandLog) once(id string, do func() Result) func() Result {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.results == nil {
		l.results = map[string]func() Result{}
	}
	if l.results[id] == nil {
		if l.results[id], l.order = sync.OnceValue(do), append(l.order, id); len(l.order) > maxRemembered {
			delete(l.results, l.order[0])
			l.order = slices.Delete(l.order, 0, 1)
		}
	}
	return l.results[id]
}

func refusal(code live.Code, format string, args ...any) error {
	return &live.Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Do carries out a command in somebody's name. It goes on to its end even if that client goes away.
func (h *Hub) Do(ctx context.Context, cmd Command, by string) Result {
	if cmd.ID == "" || len(cmd.ID) > maxIDBytes {
		return Result{Error: live.RefusalOf(refusal(live.Invalid, "a command needs an id of its own, of up to %d bytes", maxIDBytes))}
	}
	return h.commands.once(cmd.ID, func() Result {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), live.CommandTime)
		defer cancel()
		result, err := h.do(ctx, cmd, by)
		if result.ID, result.OK, result.Error = cmd.ID, err == nil, live.RefusalOf(err); err != nil {
			result.Error.Message = h.opts.Mask(result.Error.Message)
		}
		return result
	})()
}

func (h *Hub) do(ctx context.Context, cmd Command, by string) (Result, error) {
	switch kind := cursor.CommandKind(cmd.Kind); kind {
	case StartRun, ResumeRun:
		return h.launch(ctx, cmd)
	case StopRun, PauseRun, UnpauseRun, GuideRun:
		return h.steer(ctx, cmd, by)
	case cursor.Send:
		return h.send(ctx, cmd, by)
	case cursor.Press, cursor.AnswerQuestions:
		return Result{}, h.answer(ctx, cmd, by)
	case cursor.Stop, cursor.NewChat, cursor.SwitchTab, cursor.SwitchWindow, cursor.ListModes, cursor.SetMode, cursor.ListModels, cursor.SetModel, cursor.ReadPlan:
		got, err := h.give(ctx, cursor.Command{Kind: kind, ID: cmd.Target}, by)
		text := h.opts.Mask(got.Text)
		return Result{Choices: got.Choices, Text: text, HTML: string(markup.Markdown(text))}, err
	}
	return Result{}, refusal(live.Invalid, "there is no command %.40q", cmd.Kind)
}

func (h *Hub) give(ctx context.Context, cmd cursor.Command, by string) (cursor.Result, error) {
	src, err := h.reach(ctx)
	if err != nil {
		return cursor.Result{}, err
	}
	return src.Do(ctx, cmd, by)
}

func (h *Hub) send(ctx context.Context, cmd Command, by string) (Result, error) {
	if _, running := h.liveRun(ctx); running {
		return h.steer(ctx, Command{Kind: GuideRun, Text: cmd.Text}, by)
	}
	if strings.TrimSpace(cmd.Text) == "" {
		return Result{}, refusal(live.Invalid, "the message is empty")
	}
	marker := cursor.Marker{Run: 100000 + rand.IntN(900000), Round: 1, Attempt: 1}
	prompt := cursor.Command{Kind: cursor.Send, Marker: marker, Text: marker.String() + "\n" + cmd.Text}
	result, err := h.give(ctx, prompt, by)
	if result.Delivery == cursor.Unconfirmed {
		prompt.Kind = cursor.Settle
		if settled, _ := h.give(ctx, prompt, by); settled.Delivery == cursor.Sent { // else it stays unconfirmed
			return Result{}, nil
		}
		return Result{}, refusal(live.Failed, "the message may not have arrived (%s): look at the chat before you send it again", result.Reason)
	}
	if err == nil && result.Delivery != cursor.Sent {
		err = refusal(live.NotReady, "the message was not sent: %s", result.Reason)
	}
	return Result{}, err
}

// answer presses a button or answers questions. Of several answers to one card, the first wins.
func (h *Hub) answer(ctx context.Context, cmd Command, by string) error {
	tooLate := refusal(live.Gone, "that has been answered already, or is no longer there")
	id, ours := strings.CutPrefix(cmd.Target, h.epoch)
	if !ours {
		return tooLate
	}
	h.wake(ctx)
	h.mu.Lock()
	card, _, isCard := live.CardOf(h.state, id)
	claimed := isCard && slices.Contains(h.answered, card.ID)
	if isCard && !claimed {
		h.answered = append(h.answered, card.ID)
	}
	h.mu.Unlock()
	if claimed {
		return tooLate
	}
	_, err := h.give(ctx, cursor.Command{Kind: cursor.CommandKind(cmd.Kind), ID: id, Answers: cmd.Answers}, by)
	if isCard { // from now on the channel, or the run, knows that the card has gone
		h.update(func() { h.answered = slices.DeleteFunc(h.answered, func(s string) bool { return s == card.ID }) })
	}
	if r := live.RefusalOf(err); r != nil && r.Code == live.Gone {
		return tooLate
	}
	return err
}

func (h *Hub) steer(ctx context.Context, cmd Command, by string) (Result, error) {
	entry, ok := h.liveRun(ctx)
	if cmd.Target != "" {
		entries := h.opts.Runs.LiveEntries(ctx)
		i := slices.IndexFunc(entries, func(e registry.Entry) bool { return e.Name == cmd.Target })
		if ok = i >= 0; ok {
			entry = entries[i]
		}
	}
	run, result := live.Client{Entry: entry}, Result{Run: entry.Name}
	switch text := strings.TrimSpace(cmd.Text); {
	case !ok:
		return Result{}, refusal(live.Gone, "no such run is live")
	case cmd.Kind == StopRun:
		return result, run.Stop(ctx, by)
	case cmd.Kind != GuideRun:
		return result, run.Steer(ctx, orchestrator.Steer{Pause: cmd.Kind == PauseRun, Unpause: cmd.Kind == UnpauseRun, By: by})
	case text == "" || len(text) > maxGuidanceBytes:
		return Result{}, refusal(live.Invalid, "guidance is from 1 to %d bytes long", maxGuidanceBytes)
	default:
		return result, run.Steer(ctx, orchestrator.Steer{Guidance: text, By: by})
	}
}
