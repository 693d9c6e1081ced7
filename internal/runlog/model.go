package runlog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/orchestrator"
)

const maxWarnings = 10

// Model adds up a run's events. The zero value is ready for the first.
type Model struct {
	// Run lacks Live, Evidence and Next, which [Model.Snapshot] adds.
	Run
	// Doing is the Step in a few more words.
	Doing string
	// Seen is the latest reading of Cursor, and SeenBefore the one before it.
	Seen, SeenBefore orchestrator.Seen
	// Purpose is that of the latest prompt.
	Purpose orchestrator.Purpose
	// Work is the latest survey of the agent's work, if there has been one.
	Work *orchestrator.Survey
	// Channels are those that Cursor was read by.
	Channels []string
	// LastAt is the time of the latest event.
	LastAt time.Time

	// These are for the reader of the log to set, since it may have moved. LogName is the name or path
	// by which commands find it. Foreign means that Auto-Cursor wrote it.
	LogPath, LogName string
	Foreign          bool

	history orchestrator.History
	plan    []string
	// unconfirmed means that a turn may be under way, though no event will say that its prompt arrived.
	unconfirmed bool
}

// Start returns the run's first event, with the budgets now in force.
func (m *Model) Start() orchestrator.Start { return m.history.Start() }

// Snapshot returns a copy of how the run stands, given whether its process is alive.
func (m *Model) Snapshot(live bool) Run {
	r := m.Run
	r.Live, r.Rounds, r.Next = live, append([]Round{}, r.Rounds...), m.NextSteps(live)
	r.Evidence = m.Proof()
	if !live {
		r.Step, r.Asking = "", ""
	}
	return r
}

// Add takes the next event.
func (m *Model) Add(e orchestrator.Event) {
	h := &m.history
	h.Add(e)
	if start, ok := e.Body.(orchestrator.Start); ok && m.Rounds == nil {
		m.Run = Run{Name: start.Name, Task: start.Task, Workspace: start.Workspace, StartedAt: e.Time, Rounds: []Round{{}}}
		if place := start.Setup.Task; place.Path != "" {
			title, _, _ := strings.Cut(start.Task, "\n")
			m.Title = fmt.Sprintf("%s (task %d of %s)", title, place.Number, filepath.Base(place.Path))
		}
	}
	if m.Rounds == nil {
		return
	}
	m.MaxRounds, m.Seconds, m.Usage = h.Start().MaxRounds, orchestrator.InSeconds(h.Elapsed()), h.Usage()
	m.Paused, m.Asking, m.LastAt, m.round().To = h.Paused(), h.Asking(), e.Time, h.Elapsed()
	m.addToRun(e.Body)
	m.UnsentGuidance = min(h.UnsentGuidance(), len(m.Guidance)) // a damaged log may start twice
	m.addToRound(e.Body)
	m.advance(e.Body)
}

// Elapsed returns how long the run has run, less its breaks.
func (m *Model) Elapsed() time.Duration { return m.history.Elapsed() }

func (m *Model) round() *Round { return &m.Rounds[len(m.Rounds)-1] }

func (m *Model) addToRun(body orchestrator.Body) {
	switch b := body.(type) {
	case orchestrator.Resumed:
		m.End, m.Seen = nil, orchestrator.Seen{}
		m.addGuidance(b.Guidance)
	case orchestrator.Seen:
		m.SeenBefore, m.Seen = m.Seen, b
		if m.SeenBefore.Questionnaire != nil && b.Questionnaire == nil { // the questions have been answered
			m.Alert = ""
		}
		if b.Channel != "" && !slices.Contains(m.Channels, b.Channel) {
			m.Channels = append(m.Channels, b.Channel)
		}
	case orchestrator.Prompt:
		m.Purpose, m.Alert = b.Purpose, ""
		if b.Round != m.round().Number {
			m.Round, m.Rounds = b.Round, append(m.Rounds, Round{Number: b.Round, From: m.Elapsed(), To: m.Elapsed()})
		}
	case orchestrator.Noted:
		if text := WithEnd(b.Text, b.Until); b.Kind == cursor.NoteWarning && !slices.Contains(m.Warnings, text) {
			m.Warnings = slices.Concat(m.Warnings[max(0, len(m.Warnings)+1-maxWarnings):], []string{text})
		}
	case orchestrator.Steer:
		m.addGuidance(b.Guidance)
	case orchestrator.Approval:
		m.Alert = ""
	case orchestrator.Alert:
		m.Alert = WithEnd(b.Text, b.Until)
		if b.Kind == orchestrator.EndAlert {
			m.Alert = ""
		}
	case orchestrator.End: // its totals also count what a damaged log has lost
		m.End, m.Round, m.Seconds, m.Usage = &b, max(b.Rounds, m.Round), cmp.Or(b.Took, m.Seconds), cmp.Or(b.Usage, m.Usage)
	}
}

func (m *Model) addGuidance(text string) {
	if text != "" {
		m.Guidance = append(m.Guidance, text)
	}
}

func (m *Model) addToRound(body orchestrator.Body) {
	switch round := m.round(); b := body.(type) {
	case orchestrator.Prompt: // what was checked before it no longer says how the round stands
		if b.Purpose != orchestrator.Reviewing {
			round.Checks, round.Finding, round.Reason = nil, "", ""
		}
	case orchestrator.Replied:
		if !b.ByReviewer {
			round.Summary = b.Summary
		}
	case orchestrator.Survey:
		if b.AfterChecks || round.Number == 0 {
			return
		}
		m.Work = &b
		if b.Changes.Count > 0 && !b.AfterReview {
			round.Changes = b.Changes
		}
	case orchestrator.CheckPlan:
		round.Checks, m.plan = nil, b.Commands
	case orchestrator.Check:
		if HasResult(b) {
			round.Checks = append(round.Checks, checkOf(b))
		}
	case orchestrator.Trial:
		// A type check, a linter or a build is one of the round's checks once it has passed in a copy or has run in the project.
		isOther := m.Work != nil && slices.Contains(m.Work.OtherChecks, b.Command) && !slices.Contains(m.plan, b.Command)
		if isOther && (b.Files == orchestrator.NewFiles && b.Passed() || b.Files == orchestrator.OwnFiles) {
			round.Checks = append(round.Checks, checkOf(b.Check))
		}
	case orchestrator.Verdict:
		round.Finding, round.Reason = b.Finding, b.Reason
	}
}

// advance moves the run to the step that an event begins.
func (m *Model) advance(body orchestrator.Body) {
	switch b := body.(type) {
	case orchestrator.Start, orchestrator.Resumed:
		m.begin(Starting, "looking at the project")
		m.unconfirmed = m.Round > 0
	case orchestrator.Trial:
		m.begin(Checking, "checking in a scratch copy")
	case orchestrator.Evidence:
		m.begin(Reviewing, "")
	case orchestrator.FollowUp:
		m.begin(Sending, "getting Cursor ready")
	case orchestrator.Prompt:
		m.begin(Sending, "sending the prompt")
	case orchestrator.Delivered:
		switch b.Delivery {
		case cursor.Sent:
			m.beginTurn()
		case cursor.Unconfirmed:
			m.begin(Sending, "looking whether the prompt arrived")
			m.unconfirmed = true
		}
	case orchestrator.Seen:
		if m.unconfirmed && (b.Status.Busy() || b.Status == cursor.WaitingApproval) {
			m.beginTurn()
		}
	case orchestrator.CheckPlan:
		m.begin(Checking, strings.TrimSuffix("checking: "+strings.Join(b.Commands, "; "), ": "))
	case orchestrator.Verdict:
		m.begin(Judging, "")
	case orchestrator.Alert:
		if b.Kind == orchestrator.EndAlert {
			m.begin(Ending, "")
		}
	case orchestrator.End:
		m.begin("", "")
	}
}

func (m *Model) beginTurn() {
	if m.Purpose == orchestrator.Reviewing {
		m.begin(Reviewing, "")
	} else {
		m.begin(Waiting, "")
	}
}

func (m *Model) begin(step Step, doing string) {
	m.Step, m.Doing, m.unconfirmed = step, cmp.Or(doing, string(step)), false
}
