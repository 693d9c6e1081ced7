package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

const maxQuotedLines = 40

func (v *Run) summary(end orchestrator.End) {
	s, m := v.screen, &v.Model
	style, mark := marks[MarkOf(end.Outcome)].style, marks[MarkOf(end.Outcome)].sign
	v.space()
	reason, checked := end.Reason, m.LastChecked()
	if end.Outcome == orchestrator.Done && checked.Number > 0 && checked.FailedChecks() == 0 {
		reason = "the checks ran and passed" // the log's reason lists them, as the lines below do
		if end.Proof != nil && end.Proof.Review != nil && end.Proof.Review.Passes() {
			reason += ", and the review finds the task complete"
		}
	}
	if end.Outcome == orchestrator.Unverified && checked.Finding == orchestrator.OldFailures {
		reason = "the review finds the task done, but tests that failed before round 1 still fail" // the proof names them
	}
	s.printIndented(s.paint(style.Bold(true), mark+" "+string(end.Outcome))+"  ", plain, reason)
	v.printProof()
	s.Field("rounds", v.rounds()+", in "+prose.Clock(m.Seconds.Duration()))
	if !m.Foreign {
		s.Field("checks", checkLines(checked))
		s.Field("tokens", tokens(m.Usage))
	}
	s.Field("note", m.BetterRoundNote())
	s.Field("last reply", firstLines(end.LastReply))
	if end.Proof == nil { // which has the old lines beside the new
		s.Field("diff", firstLines(end.Diff))
	}
	s.Path("log", cmp.Or(v.Log, end.Log))
	if !v.NoNextSteps {
		s.Steps(m.NextSteps(false)...)
	}
}

func (v *Run) printProof() {
	const indent = "             "
	s, last := v.screen, ""
	for _, line := range v.Model.Proof() {
		if label := line.Label; label == last {
			s.Field("", line.Text)
		} else {
			s.Field(label, line.Text)
		}
		last = line.Label
		for changed := range strings.Lines(line.Diff) {
			style := good
			if changed[0] == '-' {
				style = bad
			}
			s.printIndented(indent, style, strings.TrimSuffix(changed, "\n"))
		}
		if line.Quote != "" {
			s.printIndented(indent, faint, oneLine(line.Quote, 600))
		}
	}
}

func tokens(u cursor.Usage) string {
	if u.Total() == 0 {
		return "none"
	}
	return fmt.Sprintf("%d (%d in, %d out)", u.Total(), u.InputTokens, u.OutputTokens)
}

func checkLines(round runlog.Round) string {
	if round.Number == 0 {
		return "none has run on the agent's work"
	}
	var lines []string
	for _, c := range round.Checks {
		lines = append(lines, orchestrator.CheckName(c.Command)+" "+c.Result)
	}
	return strings.Join(lines, "\n")
}

func firstLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > maxQuotedLines {
		lines = append(lines[:maxQuotedLines], fmt.Sprintf("… and %s in the log", prose.Count(len(lines)-maxQuotedLines, "more line")))
	}
	return strings.Join(lines, "\n")
}
