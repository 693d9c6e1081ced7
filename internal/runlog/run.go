// Package runlog is the one read model of a run. The terminal, the report, the phone and Telegram
// all show what a [Model] has made of the run's events, so they cannot disagree.
package runlog

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

// Unknown is the outcome of a run of Auto-Cursor's, which ends with the same words however it went.
const Unknown orchestrator.Outcome = "unknown"

// Step is what a run is doing. One that has ended has none.
type Step string

// The steps.
const (
	Starting  Step = "starting"
	Sending   Step = "sending"
	Waiting   Step = "waiting"
	Checking  Step = "checking"
	Reviewing Step = "reviewing"
	Judging   Step = "judging"
	Ending    Step = "ending"
)

// Run is how a run stands: the part of a [Model] that other processes get as JSON.
type Run struct {
	Name      string               `json:"name"`
	Task      string               `json:"task"`
	Workspace string               `json:"workspace,omitempty"`
	StartedAt time.Time            `json:"startedAt"`
	Live      bool                 `json:"live"`
	Paused    bool                 `json:"paused,omitempty"`
	Step      Step                 `json:"step,omitempty"`
	Round     int                  `json:"round"`
	MaxRounds int                  `json:"maxRounds"`
	Seconds   orchestrator.Seconds `json:"seconds"`
	Usage     cursor.Usage         `json:"usage"`
	// Title is set for a task of a list, whose Task also holds instructions and the plan's background.
	Title string `json:"title,omitempty"`
	// Asking is the id of the approval that waits for a person.
	Asking string `json:"asking,omitempty"`
	// Alert is the run's latest request for a decision or for help in this round.
	Alert    string   `json:"alert,omitempty"`
	Guidance []string `json:"guidance,omitempty"`
	// UnsentGuidance counts the last of Guidance that have not reached the agent.
	UnsentGuidance int `json:"unsentGuidance,omitempty"`
	// Warnings are the latest that differ.
	Warnings []string `json:"warnings,omitempty"`
	// Rounds starts with round 0, the time before the first prompt.
	Rounds []Round           `json:"rounds"`
	End    *orchestrator.End `json:"end,omitempty"`
	// Evidence is [Model.Proof].
	Evidence []ProofLine `json:"evidence,omitempty"`
	Next     NextSteps   `json:"next,omitempty"`
}

// Heading is what to call the run.
func (r *Run) Heading() string { return cmp.Or(r.Title, r.Task) }

// Round is what one round has come to so far.
type Round struct {
	Number  int                  `json:"round"`
	Summary string               `json:"summary,omitempty"`
	Changes orchestrator.Changes `json:"changes,omitzero"`
	Checks  []Check              `json:"checks,omitempty"`
	Finding orchestrator.Finding `json:"finding,omitempty"`
	Reason  string               `json:"reason,omitempty"`
	// From and To count from the start of the run, less its breaks.
	From time.Duration `json:"-"`
	To   time.Duration `json:"-"`
}

// Check is a check without its output.
type Check struct {
	Command string              `json:"command"`
	Passed  bool                `json:"passed"`
	Result  string              `json:"result"`
	Tests   *orchestrator.Tests `json:"tests,omitempty"`
	// Finished is false if it timed out or could not be run.
	Finished bool `json:"-"`
}

// HasResult is false for a pull request's checks before it is there, or on a commit that has been replaced. Those are no failures.
func HasResult(c orchestrator.Check) bool {
	return !c.Outdated && (c.Round > 0 || c.Command != orchestrator.PullRequestChecks)
}

// checkOf leaves out the names of the tests that do not fail, of which there may be thousands.
func checkOf(c orchestrator.Check) Check {
	check := Check{Command: c.Command, Passed: c.Passed(), Result: c.Result(), Finished: c.NotRun == "" && !c.TimedOut}
	if t := c.Tests; t != nil {
		check.Tests = &orchestrator.Tests{Passed: t.Passed, Failed: t.Failed, Skipped: t.Skipped, Failing: t.Failing, Broken: t.Broken}
	}
	return check
}

// Tests adds up the round's counts, if any runner gave some.
func (r Round) Tests() (sum orchestrator.Tests, counted bool) {
	for _, c := range r.Checks {
		if t := c.Tests; t != nil {
			sum.Passed, sum.Failed, sum.Skipped = sum.Passed+t.Passed, sum.Failed+t.Failed, sum.Skipped+t.Skipped
			sum.Broken, counted = sum.Broken || t.Broken, true
		}
	}
	return sum, counted
}

// FailedChecks counts the round's checks that did not pass.
func (r Round) FailedChecks() (n int) {
	for _, c := range r.Checks {
		if !c.Passed {
			n++
		}
	}
	return n
}

// LastChecked returns the latest round that has checks, which may be round 0.
func (r *Run) LastChecked() Round {
	for _, round := range slices.Backward(r.Rounds) {
		if len(round.Checks) > 0 {
			return round
		}
	}
	return Round{}
}

// BetterRoundNote says which earlier round did better than the last, or returns "".
func (r *Run) BetterRoundNote() string {
	switch {
	case r.End == nil || r.End.BetterRound == nil:
		return ""
	case *r.End.BetterRound == 0:
		return "the tests did better before round 1 than after the last round"
	}
	return fmt.Sprintf("round %d did better than the last round", *r.End.BetterRound)
}

// Paths names the first few of the changed files, and counts the rest.
func Paths(c orchestrator.Changes, most int) string {
	names := make([]string, len(c.Files))
	for i, f := range c.Files {
		names[i] = f.Path
	}
	return prose.Some(names, most, c.Count)
}
