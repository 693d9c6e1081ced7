// Package hooks reaches Cursor through its hooks: as a layer over a channel
// that sends the prompts, or alone, through the stop hook's follow-up message.
//
// Each hook is a process of its own, which passes its event to a run's [Listener] with [Relay].
package hooks

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/hookevent"
)

const (
	name = "hooks"
	// twinTime is how far apart the firings of one event may be, when our hooks are installed in two scopes.
	twinTime = 5 * time.Second
	// lateReply is how long after the end of a turn its last words may come.
	lateReply = 1500 * time.Millisecond
)

// Listener follows one conversation by its hooks. Its methods may overlap.
type Listener struct {
	note func(cursor.Note)

	mu   sync.Mutex
	news chan struct{} // closed at each change

	// folder is set when no other channel sends prompts. The first chat there that the user writes in is then taken.
	folder       string
	expected     cursor.Marker
	conversation string
	closed       bool // the conversation's session has ended
	transcript   string
	chat         chat
	turn         turn
	holds        []*hold
	recent       map[string]firing // by digest
}

// turn is the agent's work on the latest prompt.
type turn struct {
	marker   cursor.Marker // zero if no prompt of ours has been heard
	status   cursor.Status // while it lasts
	activity string
	heardAt  time.Time
	spoke    bool   // the last thing that the agent did was to answer
	ending   string // the stop hook's status, once it has come
	endedAt  time.Time
	read     bool // the run has had its reply
	// doubted means that hooks have left something untold, so the other channel must look for itself.
	doubted bool
}

type firing struct {
	name   hookevent.Name
	at     time.Time
	ticket string
}

// NewListener returns a Listener that has heard nothing.
func NewListener(note func(cursor.Note)) *Listener {
	if note == nil {
		note = func(cursor.Note) {}
	}
	return &Listener{note: note, news: make(chan struct{}), recent: map[string]firing{}}
}

// change runs f under the lock, and wakes whoever waits for news.
func (l *Listener) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	l.announce()
}

func (l *Listener) announce() {
	close(l.news)
	l.news = make(chan struct{})
}

// hear takes an event, and returns a ticket if the hook is to wait for an answer.
func (l *Listener) hear(m message) (ticket string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := m.Event
	if !l.follows(e) {
		return ""
	}
	maps.DeleteFunc(l.recent, func(_ string, f firing) bool { return time.Since(f.at) > twinTime && !l.find(f.ticket).waiting() })
	if twin, ok := l.recent[m.Digest]; ok {
		return twin.ticket
	}
	if e.TranscriptPath != "" {
		l.transcript = e.TranscriptPath
	}
	ticket = l.apply(m)
	l.recent[m.Digest] = firing{e.Name, time.Now(), ticket}
	l.announce()
	return ticket
}

// follows reports whether an event is of the run's conversation, which a prompt may make it.
func (l *Listener) follows(e hookevent.Event) bool {
	if e.ConversationID == "" || e.ConversationID == l.conversation || e.Name != hookevent.BeforeSubmitPrompt {
		return e.ConversationID != "" && e.ConversationID == l.conversation
	}
	vacant := l.conversation == "" || l.closed && !l.heldStop().waiting()
	if !l.expected.Starts(e.Prompt) && (l.folder == "" || !vacant || !e.In(l.folder)) {
		return false
	}
	if l.expected == l.turn.marker && l.expected.Starts(e.Prompt) { // a copy, pasted into another chat
		return false
	}
	l.forget()
	l.conversation = e.ConversationID
	return true
}

// forget leaves the conversation.
func (l *Listener) forget() {
	l.releaseAll("the run has left this chat")
	l.conversation, l.closed, l.transcript, l.chat, l.turn = "", false, "", chat{}, turn{}
	clear(l.recent)
}

// expire makes the next event of these kinds a new one, even if it reads the same as the last.
func (l *Listener) expire(names ...hookevent.Name) {
	for _, name := range names {
		maps.DeleteFunc(l.recent, func(_ string, f firing) bool { return f.name == name && !l.find(f.ticket).waiting() })
	}
}

func (l *Listener) apply(m message) (ticket string) {
	e, t := m.Event, &l.turn
	switch e.Name {
	case hookevent.BeforeSubmitPrompt:
		l.prompted(e.Prompt)
		l.expire(hookevent.Stop)
	case hookevent.AfterResponse:
		l.chat.add(cursor.Message{Type: cursor.AssistantMessage, Text: e.Text})
		t.spoke, t.heardAt = true, time.Now()
		if t.ending == "" {
			l.expire(hookevent.Stop)
		}
	case hookevent.AfterThought:
		t.status, t.activity, t.heardAt = cursor.Thinking, "", time.Now()
	case hookevent.AfterFileEdit:
		l.chat.add(cursor.Message{Type: cursor.ToolMessage, Action: "Edit", Filename: relative(e, e.FilePath), Additions: m.Added, Deletions: m.Removed, Status: "completed"})
		l.working(cursor.Generating, "Edited "+relative(e, e.FilePath))
	case hookevent.BeforeShell, hookevent.BeforeMCP:
		l.expire(hookevent.AfterShell, hookevent.AfterMCP)
		t.ending = "" // only an agent at work comes to a gate
		l.working(cursor.Generating, "")
		return l.gate(e)
	case hookevent.AfterShell, hookevent.AfterMCP:
		l.expire(hookevent.BeforeShell, hookevent.BeforeMCP)
		l.ran(e)
	case hookevent.PreToolUse, hookevent.PostToolUse, hookevent.PostToolUseFailure, hookevent.PreCompact:
		t.heardAt = time.Now()
	case hookevent.Stop:
		return l.stopped(e.Status)
	case hookevent.SessionEnd:
		if l.closed = true; t.ending == "" && e.Reason != hookevent.Completed { // a stop may still follow that one
			l.stopped(map[bool]string{true: hookevent.Errored, false: hookevent.Aborted}[e.Reason == hookevent.Errored])
		}
	}
	return ""
}

// prompted begins a turn. One that the user begins carries on under our last marker.
func (l *Listener) prompted(prompt string) {
	marker := l.turn.marker
	if l.expected.Starts(prompt) {
		if marker == l.expected && l.turn.ending == "" { // our follow-up, which is known already
			return
		}
		marker = l.expected
	}
	l.releaseAll("a new prompt has come")
	l.expire(hookevent.AfterResponse, hookevent.AfterFileEdit, hookevent.BeforeShell, hookevent.BeforeMCP)
	l.chat.add(cursor.Message{Type: cursor.HumanMessage, Text: prompt})
	l.turn, l.closed = turn{marker: marker, status: cursor.Thinking, heardAt: time.Now()}, false
}

// working notes a sign of work. One that comes after the end of its turn is only late.
func (l *Listener) working(status cursor.Status, activity string) {
	if t := &l.turn; t.ending == "" {
		t.status, t.activity, t.heardAt, t.spoke = status, activity, time.Now(), false
		l.expire(hookevent.Stop)
	}
}

func (l *Listener) stopped(status string) (ticket string) {
	if status != hookevent.Aborted && status != hookevent.Errored {
		status = hookevent.Completed
	}
	l.releaseAll("the turn has ended")
	l.expire(hookevent.BeforeSubmitPrompt)
	t := &l.turn
	t.ending, t.endedAt, t.heardAt, t.doubted = status, time.Now(), time.Now(), status != hookevent.Completed
	if l.folder == "" || status != hookevent.Completed {
		return ""
	}
	return l.hold(&hold{}).id
}

// settledAt is when a turn that has ended has had time to say its last words.
func (t turn) settledAt() time.Time {
	if t.spoke {
		return t.endedAt
	}
	return t.endedAt.Add(lateReply)
}

// StatusOf says what hooks vouch for about the turn of a prompt: Generating, Idle or, for nothing, Unknown.
func (l *Listener) StatusOf(marker cursor.Marker) cursor.Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch t := l.turn; {
	case marker == cursor.Marker{} || marker != t.marker || t.doubted:
		return cursor.Unknown
	case t.ending == "":
		return cursor.Generating
	}
	return cursor.Idle
}

// reading is how things stood when a channel last read them.
type reading struct {
	news <-chan struct{}
	due  time.Time // when time alone changes the State
}

// before reports whether t is still to come, and if so has the channel read again then.
func (r *reading) before(t time.Time) bool {
	coming := time.Now().Before(t)
	if coming && (r.due.IsZero() || t.Before(r.due)) {
		r.due = t
	}
	return coming
}

// wait returns once there is news or the reading is out of date.
func (r reading) wait(ctx context.Context) error {
	var due <-chan time.Time
	if !r.due.IsZero() {
		due = time.After(time.Until(r.due))
	}
	select {
	case <-r.news:
	case <-due:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// newReading is called with the lock held.
func (l *Listener) newReading() reading {
	r := reading{news: l.news}
	for _, h := range l.holds {
		if h.waiting() {
			r.before(h.askedAt.Add(goneAfter))
		}
	}
	return r
}
