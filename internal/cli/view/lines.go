package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/text/lazy"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

// line writes one timed line.
func (v *Run) line(style lipgloss.Style, mark, format string, args ...any) {
	s := v.screen
	v.spaced, v.Lines = false, v.Lines+1
	s.printIndented(s.paint(faint, fmt.Sprintf("%7s ", prose.Clock(v.Model.Elapsed())))+s.paint(style, mark)+" ", plain, fmt.Sprintf(format, args...))
}

func (v *Run) detail(text string) { v.screen.printIndented(strings.Repeat(" ", 10), faint, text) }

// space leaves one blank line, never two.
func (v *Run) space() {
	if !v.spaced {
		fmt.Fprintln(v.screen.out)
	}
	v.spaced = true
}

func (v *Run) heading(format string, args ...any) {
	v.space()
	v.spaced, v.Lines = false, v.Lines+1
	v.screen.printIndented("", strong, fmt.Sprintf(format, args...))
}

func (v *Run) print(body orchestrator.Body) {
	switch b := body.(type) {
	case orchestrator.Start:
		v.printHeader("autocursor: ", b.Setup, b.Delay)
	case orchestrator.Resumed:
		v.printHeader("autocursor, resumed: ", b.Setup, b.Delay)
		v.printSteer(orchestrator.Steer{Guidance: b.Guidance, By: "`autocursor resume`"})
	case orchestrator.Seen:
		v.printSeen(b)
	case orchestrator.Noted:
		v.printNote(b.Note)
	case orchestrator.FollowUp:
		if v.nudging = b.Purpose == orchestrator.Reviewing && b.Reason != ""; b.Reason != "" && v.Model.Seen.Error == nil { // an error has its own line
			v.line(warn, "!", "%s", b.Reason)
		}
	case orchestrator.Delivered:
		v.printDelivery(b)
	case orchestrator.Order:
		v.printOrder(b)
	case orchestrator.Performed:
		if runlog.IsNews(b) {
			v.line(warn, "!", "%s did not work: %s", strings.ReplaceAll(string(b.Kind), "_", " "), b.Reason)
		}
	case orchestrator.Replied:
		if !b.ByReviewer {
			v.reply = &b
		}
	case orchestrator.Approval:
		v.printApproval(b)
	case orchestrator.Steer:
		v.printSteer(b)
	case orchestrator.Alert:
		v.printAlert(b)
	case orchestrator.End:
		v.summary(b)
	default:
		v.printChecking(body)
	}
}

func (v *Run) printHeader(title string, setup orchestrator.Setup, delay orchestrator.Seconds) {
	s, start := v.screen, v.Model.Start()
	v.inputAt = v.Model.LastAt.Add(delay.Duration())
	s.printIndented(s.paint(strong, title), plain, oneLine(prose.FirstParagraph(start.Task), 300))
	s.Path("workspace", start.Workspace)
	s.Field("plan", setup.Task.String())
	s.Field("channel", setup.Channel)
	s.Field("repository", setup.Repository)
	s.Field("branch", setup.Branch)
	s.Field("reader", setup.Reader)
	s.Field("judge", setup.Judge)
	s.Field("checks in", setup.ChecksIn)
	s.Field("checks", strings.Join(start.Checks, "\n"))
	s.Field("to stop", v.Hint)
	s.Field("keys", v.Keys)
	if delay > 0 && !s.Interactive() {
		s.Field("starts in", fmt.Sprintf("%g s", delay))
	}
	v.space()
}

func (v *Run) printSeen(b orchestrator.Seen) {
	before := v.Model.SeenBefore
	v.asking = v.asking && len(b.Approvals) > 0
	switch {
	case b.Status == before.Status:
	case b.AwaitsUser:
		v.line(accent, "→", "Over to you: %s.", b.Why)
	case b.Status == cursor.Unknown:
		v.line(warn, "?", "%s", doing(b.Status, b.Why))
	case b.Error != nil:
		v.line(warn, "!", "Cursor shows an error (%s): %s", b.Error.Kind, oneLine(b.Error.Message, 300))
	case before.Status == cursor.Unknown && !before.AwaitsUser:
		v.line(faint, "·", "Cursor can be read again")
	case !v.screen.Interactive() && b.Status.Busy() && !before.Status.Busy():
		v.line(faint, "·", "%s", doing(b.Status, ""))
	}
}

func (v *Run) printNote(n cursor.Note) {
	switch n.Kind {
	case cursor.NoteInfo:
		v.line(faint, "·", "%s", n.Text)
	case cursor.NoteWarning:
		v.line(warn, "!", "%s", runlog.WithEnd(n.Text, n.Until))
	case cursor.NotePaused:
		v.paused = true
		v.line(warn, "‖", "%s", cmp.Or(n.Text, "paused while you use the computer"))
	case cursor.NoteUnpaused:
		v.paused = false
		v.line(faint, "·", "%s", cmp.Or(n.Text, "going on"))
	case cursor.NoteSwitch:
		v.line(accent, "⇄", "switched from %s to %s: %s", n.From, n.To, n.Text)
	}
}

var promptNames = map[orchestrator.Purpose]string{
	orchestrator.First: "the task", orchestrator.Refine: "the task again, with what is still wrong", orchestrator.Correct: "a request for a check that runs",
	orchestrator.Nudge: "a nudge to go on", orchestrator.Handover: "the task and a handover", orchestrator.Reviewing: "the work, for a review",
}

func (v *Run) printDelivery(b orchestrator.Delivered) {
	switch {
	case b.Delivery == cursor.Sent && v.nudging:
		v.line(accent, "→", "sent %s", promptNames[orchestrator.Nudge])
	case b.Delivery == cursor.Sent:
		v.line(accent, "→", "sent %s", cmp.Or(promptNames[v.Model.Purpose], "the prompt"))
	case b.Delivery == cursor.NotSent:
		v.line(warn, "!", "not sent yet: %s", b.Reason)
	case !b.Settled:
		v.line(warn, "?", "the prompt may not have arrived: %s", b.Reason)
	}
}

func (v *Run) printOrder(b orchestrator.Order) {
	switch b.Kind {
	case cursor.NewChat:
		v.line(faint, "·", "opening a new chat")
	case cursor.SetMode:
		v.line(faint, "·", "switching to Agent mode")
	case cursor.SetModel:
		v.line(warn, "!", "changing to the fallback model %s, because %s", b.ID, oneLine(b.Reason, 200))
	case cursor.Stop:
		v.line(faint, "·", "telling Cursor to stop")
	case cursor.AnswerQuestions:
		v.line(accent, "→", "answered: %s", b.Reason)
	case cursor.Press:
		if len(v.Model.Seen.Approvals) == 0 { // an approval has its own line
			v.line(accent, "→", "pressed %s", oneLine(b.Reason, 80))
		}
	}
}

func (v *Run) printApproval(b orchestrator.Approval) {
	v.asking = false
	if b.Allow {
		v.line(good, "+", "approved `%s`", oneLine(b.Subject, 200))
	} else {
		v.line(warn, "-", "refused `%s`", oneLine(b.Subject, 200))
	}
	v.detail(b.By + ": " + b.Reason)
}

func (v *Run) printSteer(b orchestrator.Steer) {
	if b.Guidance != "" {
		v.line(accent, "✎", "guidance from %s: %s", b.By, oneLine(b.Guidance, 300))
	}
	if b.Pause {
		v.line(warn, "‖", "paused by %s: the next prompt is held back", b.By)
	} else if b.Unpause {
		v.line(faint, "·", "%s lets it go on", b.By)
	}
}

func (v *Run) printAlert(b orchestrator.Alert) {
	switch b.Kind {
	case orchestrator.DecisionAlert:
		v.line(warn, "?", "%s", b.Text)
		if v.CanAnswer && v.Model.Seen.Questionnaire == nil {
			v.asking = true
			v.detail("Type y to approve it or n to refuse it, then Enter.")
		}
	case orchestrator.HelpAlert, orchestrator.WaitAlert:
		v.line(warn, "!", "%s", runlog.WithEnd(b.Text, b.Until))
	}
}

// printChecking prints the checking and judging of a round.
func (v *Run) printChecking(body orchestrator.Body) {
	switch b := body.(type) {
	case orchestrator.Survey:
		v.printReply()
		switch {
		case b.Missing != "":
			v.line(warn, "!", "nothing can be checked: %s", b.Missing)
		case b.AfterReview && b.Changes.Count > 0:
			v.line(warn, "!", "files changed during the review, so the checks run again: %s", runlog.Paths(b.Changes, 5))
		case b.Round > 0 && !b.AfterChecks && !b.AfterReview:
			v.printChanges(b)
		}
		if names := slices.Concat(b.IgnoredSource, b.SetAside); len(names) > 0 {
			v.line(warn, "!", "checked without what will not be committed: %s", prose.Some(names, 5, len(names)))
		}
	case orchestrator.CheckPlan:
		v.printReply()
		if v.Model.Foreign {
			v.line(accent, "→", "ran `%s`", strings.Join(b.Commands, "; "))
		}
	case orchestrator.Check:
		v.printCheck(b)
	case orchestrator.Trial:
		if b.Files == orchestrator.OwnFiles {
			v.printCheck(b.Check)
			break
		}
		v.line(faint, "·", "%s, `%s` %s", runlog.TrialPlace(b), b.Command, b.Result())
	case orchestrator.Opinion:
		if b.Error != "" {
			v.line(warn, "!", "the model did not answer: %s", b.Error)
		}
	case orchestrator.Review:
		v.printReview(b)
	case orchestrator.Verdict:
		if b.Finding != orchestrator.Verified && b.Finding != orchestrator.Failing && b.Finding != orchestrator.OldFailures {
			v.line(warn, "!", "not done: %s", b.Reason)
		}
	}
}

func (v *Run) printReply() {
	if v.reply != nil {
		v.line(accent, "←", "%s", cmp.Or(oneLine(opening(v.reply.Summary), 240), "the turn ended with no text"))
		v.reply = nil
	}
}

// opening returns a summary's first paragraph, unless that only leads up to the rest.
func opening(summary string) string {
	if loc := paragraphEnd.FindStringSubmatchIndex(summary); loc != nil {
		return summary[:loc[0]+1]
	}
	return summary
}

var paragraphEnd = lazy.MustCompile(`[.!]\n(?:\n|[-*•] )`)

func (v *Run) printChanges(s orchestrator.Survey) {
	if s.Changes.Count == 0 {
		v.line(faint, "·", "no file changed")
		return
	}
	v.line(faint, "·", "%s changed: %s", prose.Count(s.Changes.Count, "file"), runlog.Paths(s.Changes, 5))
	for i, change := range s.TestChanges {
		if i == 5 {
			v.detail("and " + prose.Count(len(s.TestChanges)-i, "more change") + " to tests")
			break
		}
		v.detail(change.String())
	}
}

func (v *Run) printReview(b orchestrator.Review) {
	if b.Passes() {
		v.line(good, "✓", "review: %s", b)
	} else {
		v.line(warn, "!", "review: %s", b)
	}
	if b.Missing != "" {
		v.detail("missing: " + oneLine(b.Missing, 300))
	}
}

func (v *Run) printCheck(c orchestrator.Check) {
	style, mark, when := bad, "✗", ""
	if c.Passed() {
		style, mark = good, "✓"
	}
	if c.Round == 0 {
		when = "before round 1, "
	}
	v.line(style, mark, "%s%s %s", when, orchestrator.CheckName(c.Command), c.Result())
	switch lines := strings.Split(strings.TrimSpace(c.Output), "\n"); {
	case c.Tests != nil && len(c.Tests.Failing) > 0:
		v.detail(prose.Some(c.Tests.Failing, 5, len(c.Tests.Failing)))
	case !c.Passed() && c.NotRun == "" && lines[0] != "" && !c.Page:
		v.detail(oneLine(lines[len(lines)-1], 200))
	}
}
