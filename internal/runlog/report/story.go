package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

// tone is the colour that something is shown in, and the name of a CSS class.
type tone string

const (
	plain tone = "plain"
	good  tone = "good"
	warn  tone = "warn"
	bad   tone = "bad"
)

// story is a run, with each round told as rows.
type story struct {
	*replay.Run
	rounds    []*round
	shots     []*shot
	approvals []*row
	breaks    [][2]string // breaks and switches of channel, by round
	// lastReply is the agent's, and from the round repliedIn.
	lastReply string
	repliedIn int
}

// round is what happened from one round's first prompt to the next one's. Round 0 is the start.
type round struct {
	runlog.Round
	Rows    []*row
	LeftOut int
	Open    bool
	Better  bool
	reply   *row
	marker  cursor.Marker
}

// row is one thing that happened in a round.
type row struct {
	At    time.Duration
	Round int
	Kind  string // names its CSS class; a "line" is minor, and the first to be left out
	Tone  tone
	Title string
	Code  string // a command, which follows the title
	Notes []string
	Text  *text
	Shots []*shot
}

func (s *story) round() *round { return s.rounds[len(s.rounds)-1] }

func (s *story) put(r row) *row {
	rd := s.round()
	r.At, r.Round, r.Tone = s.Elapsed(), rd.Number, cmp.Or(r.Tone, plain)
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return note == "" })
	rd.Rows = append(rd.Rows, &r)
	return &r
}

// removeRecent removes a row that a later one replaces. It looks only so far back, to keep the reading of a log linear.
func (rd *round) removeRecent(replaced func(*row) bool) {
	from := max(len(rd.Rows)-200, 0)
	rd.Rows = rd.Rows[:from+len(slices.DeleteFunc(rd.Rows[from:], replaced))]
}

func (s *story) line(t tone, format string, args ...any) {
	s.put(row{Kind: "line", Tone: t, Title: sentence(fmt.Sprintf(format, args...))})
}

// lastOrNew returns the last row if it is of this kind, and else a new one.
func (s *story) lastOrNew(r row) *row {
	if rows := s.round().Rows; len(rows) > 0 && rows[len(rows)-1].Kind == r.Kind {
		return rows[len(rows)-1]
	}
	return s.put(r)
}

func (s *story) add(run *replay.Run, e orchestrator.Event) {
	s.Run = run
	if len(s.rounds) < len(s.Rounds) {
		s.rounds = append(s.rounds, &round{})
	}
	for i := max(len(s.rounds)-2, 0); i < len(s.rounds); i++ { // a new round also ends the one before it
		s.rounds[i].Round = s.Rounds[i]
	}
	switch b := e.Body.(type) {
	case orchestrator.Resumed:
		s.addBreak("Resumed on %s", e.Time.Format(dateLayout))
	case orchestrator.Seen:
		s.addSeen(b)
	case orchestrator.Noted:
		s.addNote(b.Note)
	case orchestrator.Prompt:
		s.addPrompt(b)
	case orchestrator.Replied:
		s.addReply(b)
	case orchestrator.Survey:
		s.addSurvey(b)
	case orchestrator.Check:
		s.addCheck(b)
	case orchestrator.Trial:
		s.put(row{
			Kind: "check", Title: sentence(runlog.TrialPlace(b)), Code: b.Command, Notes: []string{sentence(b.Result())},
			Text: &text{source: b.Output, file: b.File, format: asOutput},
		})
	case orchestrator.Opinion:
		s.addOpinion(b)
	default:
		s.addDecision(b)
	}
}

func (s *story) addBreak(format string, args ...any) {
	title := fmt.Sprintf(format, args...)
	s.put(row{Kind: "turn", Tone: warn, Title: title})
	s.breaks = append(s.breaks, [2]string{s.round().Name(), title})
}

func (s *story) addSeen(b orchestrator.Seen) {
	before := s.SeenBefore
	switch changed := b.Status != before.Status; {
	case changed && b.Status == cursor.Unknown:
		s.line(warn, "Cursor cannot be read: %s", b.Why)
	case changed && b.Error != nil:
		s.line(warn, "Cursor shows an error (%s): %s", b.Error.Kind, b.Error.Message)
	case changed && before.Status == cursor.Unknown:
		s.line(plain, "Cursor can be read again")
	case b.Activity != "" && b.Activity != before.Activity && len(s.shots) == 0: // pictures tell it better
		r := s.lastOrNew(row{Kind: "activity", Title: "What Cursor did", Text: &text{format: asOutput}})
		fmt.Fprintf(&r.Text.growing, "%s  %s\n", prose.Clock(s.Elapsed()), b.Activity)
	}
}

func (s *story) addNote(n cursor.Note) {
	switch n.Kind {
	case cursor.NoteUsage, cursor.NoteRaw:
	case cursor.NoteScreenshot:
		s.addShot(n.Picture, n.Text, false)
	case cursor.NoteSwitch:
		s.addBreak("Switched from %s to %s: %s", n.From, n.To, n.Text)
	case cursor.NoteWarning:
		s.line(warn, "%s", n.Text)
	case cursor.NotePaused:
		s.line(warn, "%s", cmp.Or(n.Text, "Paused while you used the computer"))
	case cursor.NoteUnpaused:
		s.line(plain, "%s", cmp.Or(n.Text, "Went on"))
	default:
		s.line(plain, "%s", cmp.Or(n.Text, string(n.Kind)))
	}
}

func (s *story) addShot(picture *cursor.Picture, caption string, ofPage bool) {
	if picture != nil {
		sh := &shot{ID: len(s.shots) + 1, At: s.Elapsed(), Round: s.round(), Caption: caption, picture: *picture, ofPage: ofPage}
		r := s.lastOrNew(row{Kind: "shots"})
		s.shots, r.Shots = append(s.shots, sh), append(r.Shots, sh)
	}
}

var promptNames = map[orchestrator.Purpose]string{
	orchestrator.Refine: "Prompt, with what is still wrong", orchestrator.Correct: "Prompt, for a check that runs",
	orchestrator.Nudge: "Prompt, to go on", orchestrator.Handover: "Prompt, with a handover to a new chat", orchestrator.Reviewing: "Prompt, for a review",
}

func (s *story) addPrompt(b orchestrator.Prompt) {
	if b.Text != "" {
		s.put(row{Kind: "prompt", Title: cmp.Or(promptNames[b.Purpose], "Prompt"), Text: &text{source: b.Text, format: asProse}})
	}
}

// addReply keeps only the last reading of each reply, which is the one that counted.
func (s *story) addReply(b orchestrator.Replied) {
	rd := s.round()
	if rd.reply != nil && rd.marker == b.Marker {
		rd.removeRecent(func(r *row) bool { return r == rd.reply })
	}
	r := row{Kind: "reply", Title: "Cursor's reply", Text: &text{source: b.Text, format: asMarkdown}}
	if b.ByReviewer {
		r.Title = "The reviewer's reply"
	} else if b.Text != "" {
		s.lastReply, s.repliedIn = b.Text, rd.Number
	}
	if b.Text == "" {
		r = row{Kind: "reply", Title: "The turn ended", Notes: []string{sentence(cmp.Or(b.Reason, "the log holds no reply"))}}
	}
	rd.reply, rd.marker = s.put(r), b.Marker
}

func (s *story) addSurvey(b orchestrator.Survey) {
	if b.AfterChecks || s.Round == 0 || b.AfterReview && b.Changes.Count == 0 {
		return
	}
	if b.Changes.Count == 0 {
		s.line(plain, "No file changed")
	} else {
		s.put(row{
			Kind: "diff", Title: prose.Count(b.Changes.Count, "file") + " changed", Notes: []string{runlog.Paths(b.Changes, maxNames)},
			Text: &text{source: b.Diff, file: b.File, format: asDiff},
		})
	}
	if len(b.TestChanges) > 0 {
		s.put(row{Kind: "weakened", Tone: warn, Title: "Existing tests were changed", Notes: testChanges(b.TestChanges), Text: &text{source: b.TestDiff, format: asDiff}})
	}
}

func (s *story) addCheck(c orchestrator.Check) {
	r := row{Kind: "check", Tone: checkTone(c.Passed()), Title: "Check", Code: c.Command, Notes: []string{sentence(c.Result()) + ", in " + span(c.Took.Duration())}}
	if !runlog.HasResult(c) {
		r.Tone, r.Notes = plain, []string{sentence(c.NotRun)}
	} else if c.NotRun != "" || c.TimedOut {
		r.Notes[0] = sentence(c.Result())
	}
	if c.Tests != nil && len(c.Tests.Failing) > 0 {
		r.Notes = append(r.Notes, "Failing: "+prose.Some(c.Tests.Failing, maxNames, len(c.Tests.Failing)))
	}
	r.Text = &text{source: c.Output, file: c.File, format: asOutput}
	if len(c.Highlights) > 0 {
		r.Text.source = strings.Join(c.Highlights, "\n") + "\n…\n" + c.Output
	}
	s.round().removeRecent(func(r *row) bool { return r.Kind == "planned" && r.Code == c.Command })
	s.put(r)
	s.addShot(c.Picture, "The page, which "+c.Result(), true)
}

func (s *story) addOpinion(b orchestrator.Opinion) {
	switch {
	case b.Error != "":
		s.line(warn, "The model did not answer: %s", b.Error)
	case b.Text != "":
		s.put(row{Kind: "opinion", Title: "The model's review", Text: &text{source: b.Text, format: asMarkdown}})
	case b.Missing != "" || b.Advice != "":
		r := row{Kind: "opinion", Title: "The model's opinion", Text: &text{source: b.Advice, format: asMarkdown}}
		if b.Missing != "" {
			r.Notes = []string{"Missing: " + b.Missing}
		}
		s.put(r)
	}
}
