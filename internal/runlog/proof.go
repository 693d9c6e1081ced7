package runlog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

const maxProofNames = 8

// ProofLine is one thing that a run's verdict rests on.
type ProofLine struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	// Diff, if set, has old lines beside new ones. Quote has somebody's words.
	Diff  string `json:"diff,omitempty"`
	Quote string `json:"quote,omitempty"`
}

// Proof says in words what the verdict of a run that has ended rests on.
func (m *Model) Proof() (lines []ProofLine) {
	if m.End == nil {
		return nil
	}
	p := cmp.Or(m.End.Proof, &orchestrator.Proof{})
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, ProofLine{Label: label, Text: text})
		}
	}
	some := func(names []string) string { return prose.Some(names, maxProofNames, len(names)) }
	add("fixed", prose.Some(p.Fixed, maxProofNames, p.FixedCount))
	if shown := p.OnOldCode; shown.Result == orchestrator.Proved && some(shown.Failing) == some(p.Fixed) {
		add("old code", "proved: without the change to the code, those fail again")
	} else {
		add("old code", shown.String())
	}
	for i, change := range p.TestChanges {
		if i == maxProofNames {
			add("tests", "and "+prose.Count(len(p.TestChanges)-i, "more change"))
			break
		}
		lines = append(lines, ProofLine{Label: "tests", Text: change.String(), Diff: change.SideBySide()})
	}
	if review := p.Review; review != nil {
		lines = append(lines, ProofLine{Label: "review", Text: review.String(), Quote: review.Words})
		add("missing", review.Missing)
	}
	if len(p.TestChanges) > 0 && m.Start().AllowTestChanges {
		add("accepted", "you have allowed the changes to tests")
	}
	add("still fail", some(p.OldFailures))
	if len(p.Flaky) > 0 {
		add("flaky", some(p.Flaky)+": both failed and passed on the same files, which proves nothing")
	}
	for _, undone := range p.Undone {
		text := fmt.Sprintf("the changes of round %d to %s", undone.Round, some(undone.Paths))
		if !m.Start().Setup.InCloud() {
			text += fmt.Sprintf(". `autocursor rollback %s --round %d` brings that round back", ShellWord(m.logName()), undone.Round)
		}
		add("undone", text)
	}
	for _, refusal := range p.Refused {
		add("refused", refusalText(refusal))
	}
	for _, text := range p.LeftOut {
		add("left out", text)
	}
	for _, text := range m.Guidance[len(m.Guidance)-m.UnsentGuidance:] {
		add("not sent", "your guidance: "+prose.Clip(text, 300))
	}
	return lines
}

// TrialPlace says in words where a trial ran.
func TrialPlace(t orchestrator.Trial) string {
	switch {
	case t.Files == orchestrator.OwnFiles:
		return "in the project itself"
	case t.Files == orchestrator.NewFiles:
		return "in a copy of the work"
	case t.Files == orchestrator.OldFiles || t.SameAsOld:
		return "on the old files"
	}
	return "with the new tests on the old code"
}

func refusalText(r orchestrator.Refusal) string {
	text := "`" + prose.Clip(strings.Join(strings.Fields(r.Command), " "), 100) + "`: " + r.Reason
	if len(r.Rules) == 0 {
		return text + ". No rule can allow it"
	}
	var quoted []string
	for _, rule := range r.Rules {
		quoted = append(quoted, strconv.Quote(rule))
	}
	return text + ". To allow it, add " + strings.Join(quoted, ", ") + " to policy.allow"
}
