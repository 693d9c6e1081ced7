package orchestrator

import (
	"cmp"
	"slices"
	"strings"
)

// Files says what a scratch copy holds.
type Files string

// The kinds of scratch copy.
const (
	OldFiles        Files = "old"       // the project as it was before round 1
	OldCodeNewTests Files = "new_tests" // the same, with the tests as they are now
	NewFiles        Files = "new"       // the project as it is now
	OwnFiles        Files = "own"       // no copy, but the project itself
)

// TrialRequest asks an [Examiner] to run a check on files that come from two checkpoints.
type TrialRequest struct {
	Round      int
	Command    string
	Files      Files
	Base, Work string
}

// Trial is the result of a check in a scratch copy.
type Trial struct {
	Check
	Files Files `json:"files"`
	// SameAsOld means that no test file has changed, so that the copy held the old files alone.
	SameAsOld bool `json:"sameAsOld,omitempty"`
	// Wrote means that the check changed files of the copy that git does not ignore.
	Wrote bool `json:"wrote,omitempty"`
}

// Type returns "trial".
func (Trial) Type() string { return "trial" }

func (r *run) tried(b Trial) {
	r.round().trials, r.state.fresh = append(r.round().trials, b), false
	if b.Files != OldFiles && !b.SameAsOld {
		return
	}
	r.triedBefore[b.Command] = b
	before := r.checkBefore(b.Command)
	if skipsMore := b.Tests != nil && before.Tests != nil && b.Tests.Skipped > before.Tests.Skipped; !skipsMore {
		r.flaky = without(slices.Concat(r.flaky, b.mendedSince(before)), nil)
	}
}

// trialOf returns a trial that has been made, or else the step that makes it.
func (r *run) trialOf(rd *round, files Files, command string) (Trial, step) {
	if t, made := r.triedBefore[command]; made && files == OldFiles {
		return t, nil
	}
	if i := slices.IndexFunc(rd.trials, func(t Trial) bool { return t.Files == files && t.Command == command }); i >= 0 {
		return rd.trials[i], nil
	}
	return Trial{}, runTrial{TrialRequest{rd.number, command, files, rd.survey.Base, rd.survey.Checkpoint}}
}

// otherChecks are the project's type check, linter and build. They run in a copy, because they may write files.
func (r *run) otherChecks(rd *round) []string {
	before := r.baseline().survey
	if len(r.Checks) > 0 || !r.Examines || before == nil || rd.survey == nil {
		return nil
	}
	return among(before.OtherChecks, rd.survey.OtherChecks)
}

// whyNotCounted is "" for one of the other checks, until it is known to have failed or written files from the start.
func (r *run) whyNotCounted(command string) string {
	switch before, tried := r.triedBefore[command]; {
	case !tried:
	case before.NotRun != "":
		return "it could not run in a copy of the project: " + before.NotRun
	case !before.Passed():
		return "it fails in a copy of the project as it was, too"
	case before.Wrote:
		return "it changes files"
	}
	return ""
}

// nextOtherCheck tries each on the work. One that fails is tried on the old files and then, if it counts, in the project, which the copy may fall short of.
func (r *run) nextOtherCheck() step {
	rd := r.round()
	for _, command := range r.otherChecks(rd) {
		if r.whyNotCounted(command) != "" {
			continue
		}
		now, s := r.trialOf(rd, NewFiles, command)
		if s == nil && !now.Passed() {
			_, s = r.trialOf(rd, OldFiles, command)
		}
		if s == nil && !now.Passed() {
			_, s = r.trialOf(rd, OwnFiles, command)
		}
		if s != nil {
			return s
		}
	}
	return nil
}

func (r *run) failedOtherChecks(rd *round) (failed []Check) {
	for _, command := range r.otherChecks(rd) {
		now, pending := r.trialOf(rd, OwnFiles, command)
		if pending == nil && !now.Passed() && r.whyNotCounted(command) == "" {
			failed = append(failed, now.Check)
		}
	}
	return failed
}

// Showing is what today's tests show when they are run on the code as it was.
type Showing string

// The showings.
const (
	Proved        Showing = "proved"
	ProvesNothing Showing = "proves_nothing"
	CouldNotTell  Showing = "could_not_tell"
)

// OnOldCode says how today's tests do on the code as it was. It is zero if no test was added, changed or mended.
type OnOldCode struct {
	Result Showing `json:"result"`
	// Failing comes with Proved. It names the tests that fail there, or the check if they do not build.
	Failing []string `json:"failing,omitempty"`
	// Why comes with CouldNotTell.
	Why string `json:"why,omitempty"`
}

// String says it in words.
func (o OnOldCode) String() string {
	switch o.Result {
	case Proved:
		if len(o.Failing) == 1 && strings.HasPrefix(o.Failing[0], "`") {
			return "proved: without the change to the code, " + o.Failing[0] + " fails as a whole, as when the tests do not build"
		}
		return "proved: without the change to the code, these fail: " + listSome(o.Failing, 5, ", ")
	case ProvesNothing:
		return "proves nothing: the tests also pass without the change to the code"
	case CouldNotTell:
		return "could not tell: " + o.Why
	}
	return ""
}

// onOldCode returns the best that any check shows, or the step that is still needed for that.
func (r *run) onOldCode(rd *round) (best OnOldCode, next step) {
	for _, c := range r.checksToTry(rd) {
		shown, s := r.showingOf(rd, c)
		if s != nil {
			return OnOldCode{}, s
		}
		if shown.Result == Proved {
			return shown, nil
		}
		if best.Result != CouldNotTell {
			best = shown
		}
	}
	return best, nil
}

// checksToTry prefers those that count tests: a type check would fail on any test that uses a new name.
func (r *run) checksToTry(rd *round) []Check {
	if rd.survey == nil {
		return nil
	}
	testsTouched := rd.survey.TestsAdded+len(rd.survey.TestChanges)+len(r.Inherited) > 0 || r.moreTestsPass(rd)
	counted := slices.ContainsFunc(rd.checks, func(c Check) bool { return c.Tests != nil && !c.ranNoTest() })
	return slices.DeleteFunc(slices.Clone(rd.checks), func(c Check) bool {
		mended := len(c.mendedSince(r.checkBefore(c.Command))) > 0 && (counted || rd.plan.Source != FromUser)
		return counted && c.Tests == nil || c.ranNoTest() || !testsTouched && !mended
	})
}

func (r *run) moreTestsPass(rd *round) bool {
	before := r.baseline()
	return before.mostPassed() > 0 && rd.mostPassed() > before.mostPassed()+before.tests().Failed
}

func (r *run) showingOf(rd *round, now Check) (OnOldCode, step) {
	unknown := func(why string) (OnOldCode, step) { return OnOldCode{Result: CouldNotTell, Why: why}, nil }
	switch {
	case now.Command == PullRequestChecks:
		return unknown("GitHub runs the checks only on the agent's commits")
	case !r.Examines:
		return unknown("the run makes no copy of the project")
	}
	old, s := r.trialOf(rd, OldCodeNewTests, now.Command)
	before := r.checkBefore(now.Command)
	if s == nil && len(old.mendedSince(before)) > 0 { // by the change to a test, or by chance?
		_, s = r.trialOf(rd, OldFiles, now.Command)
	}
	failing := without(now.mendedSince(old.Check), r.flaky)
	if s == nil && len(failing) == 0 && !old.Passed() && slices.Contains(old.failures(), old.name()) {
		failing = without(old.failures(), now.failures()) // it does not build there
	}
	switch {
	case s != nil:
		return OnOldCode{}, s
	case !old.finished():
		return unknown("in a copy of the project, " + describeChecks([]Check{old.Check}))
	case len(failing) == 0 && now.Tests != nil && (old.Tests == nil || old.Tests.ran() < now.Tests.ran()):
		return unknown("the new tests do not run without the change to the code")
	case len(failing) == 0:
		return OnOldCode{Result: ProvesNothing}, nil
	case !slices.Contains(failing, old.name()) && len(without(failing, before.failures())) == 0:
		return OnOldCode{Result: Proved, Failing: failing}, nil
	}
	// The fault may be the copy's, so the work itself is tried there too.
	control, s := r.trialOf(rd, NewFiles, now.Command)
	if s != nil {
		return OnOldCode{}, s
	}
	if failing = without(failing, control.failures()); len(failing) == 0 || !control.finished() || control.ranNoTest() || slices.Contains(control.failures(), control.name()) {
		return unknown("in a copy of the project, " + now.name() + " fails with the change too")
	}
	return OnOldCode{Result: Proved, Failing: failing[:min(len(failing), maxProofItems)]}, nil
}

// provedByRules decides where no review can be had.
func (r *run) provedByRules() bool {
	rd := r.round()
	if rd.survey == nil || len(r.fixed(rd)) > 0 {
		return true // with no sight of the files, the checks are all that there is
	}
	shown, _ := r.onOldCode(rd)
	ownCheck := (rd.plan.Source == FromUser || r.Page != "") && !slices.ContainsFunc(rd.allChecks(), func(c Check) bool { return slices.Contains(rd.wavering, c.name()) })
	return ownCheck || shown.Result == Proved || shown.Result == CouldNotTell && (rd.survey.TestsAdded > 0 || r.moreTestsPass(rd))
}

func (r *run) whyUnproven() string {
	rd := r.round()
	why := "no test was added for the task"
	if shown, _ := r.onOldCode(rd); shown.Result == ProvesNothing {
		why = "the tests also pass without the change to the code"
	} else if len(r.flaky) > 0 {
		why = "this is flaky, and proves nothing: " + listSome(r.flaky, 5, ", ")
	}
	return why + ", and " + cmp.Or(r.whyNoReview(rd), "there was no review")
}
