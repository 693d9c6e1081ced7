package orchestrator

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// belowFloors returns the step for a round that no reviewer could lift, or nil. Only old failures may get past it.
func (r *run) belowFloors(failed []Check) step {
	rd := r.round()
	switch {
	case rd.outOfReach():
		return rd.found(Unchecked, rd.missing())
	case rd.missing() != "":
		return rd.found(Failing, rd.missing())
	case len(rd.ignoredSource) > 0:
		return rd.found(Failing, "git ignores "+listSome(rd.ignoredSource, 5, ", ")+", so the branch would lack part of the work")
	}
	s := r.belowOtherFloors()
	if len(failed) > 0 && (s != nil || !r.mayBeUnrelated(rd)) {
		return rd.found(Failing, describeChecks(failed))
	}
	return s
}

func (r *run) belowOtherFloors() step {
	rd := r.round()
	switch problem, forbidden := rd.problem(), r.forbiddenChanges(rd); {
	case problem != "" && !rd.corrected:
		return FollowUp{Purpose: Correct, Reason: problem}
	case problem != "":
		return rd.found(Unchecked, problem)
	case len(forbidden) > 0:
		return rd.found(Weakened, "these changes are not allowed: "+listChanges(forbidden))
	case len(rd.review.undid) > 0:
		return rd.found(Incomplete, "the work on these files was undone during the review: "+listSome(rd.review.undid, 5, ", "))
	case rd.reply.AdmitsIncomplete():
		return rd.found(Incomplete, "the checks pass, but the agent says that the task is not complete")
	case r.mayBeHalfDone():
		return FollowUp{Purpose: Nudge, Reason: "its end was not seen, and its reply names no test command"}
	}
	if why := cmp.Or(r.whyNoTestRan(), r.whyTestsAreUnseen()); why != "" {
		return rd.found(Unproven, why)
	}
	if why := r.whyNoWork(); why != "" && !r.mayNeedNoWork() {
		return rd.found(Unproven, why)
	}
	return nil
}

// mayNeedNoWork leaves it to a review whether a task is done as the files stand. Once a reviewer has objected, the files must change.
func (r *run) mayNeedNoWork() bool {
	return r.MayBeDone && r.mayReview() && !r.failedAtStart() && (r.objection == nil || r.round().review.result != nil)
}

// mayBeHalfDone holds for a turn that a restart of Cursor may have cut off, where the checks would not show it.
func (r *run) mayBeHalfDone() bool {
	rd, t := r.round(), r.turn
	return t != nil && t.unwatched && t.Purpose != Reviewing && rd.reply.TestCommand == "" && !rd.askedToContinue && !r.failedAtStart()
}

func (r *run) failedAtStart() bool {
	before := r.baseline()
	return len(r.failedChecks(before)) > 0 || slices.ContainsFunc(before.checks, func(c Check) bool { return c.TimedOut })
}

// needsTests is false where the work can be judged in a project that has none.
func (r *run) needsTests() bool {
	return r.Page == "" && (!r.mayReview() || !r.round().onlyDocumentsChanged())
}

var document = regexp.MustCompile(`(?i)\.(?:md|markdown|rst|adoc|png|jpe?g|gif|svg|webp|pdf)$|(?:^|/)(?:README|LICEN[CS]E|NOTICE|AUTHORS|CHANGES|CHANGELOG)(?:\.txt)?$|^docs?/.*\.txt$`)

func (rd *round) onlyDocumentsChanged() bool {
	if !rd.holdsWork() {
		return false
	}
	all := rd.survey.Overall
	return all.Count == len(all.Files) && !slices.ContainsFunc(all.Files, func(f FileChange) bool { return !document.MatchString(f.Path) })
}

func (r *run) whyNoTestRan() string {
	rd := r.round()
	if rd.tests().Passed == 0 && r.needsTests() {
		if len(rd.checks) == 0 || slices.ContainsFunc(rd.checks, Check.ranNoTest) {
			return "no test ran"
		}
		// The user's own check is trusted. Any other must look like a test run.
		if rd.plan.Source != FromUser && (!slices.ContainsFunc(rd.checks, Check.looksLikeTests) || rd.survey != nil && !rd.survey.HasTests) {
			return "nothing shows that " + rd.checks[0].name() + " ran a test"
		}
	}
	for _, c := range rd.checks {
		// A suite that skips itself, as for want of a database, may be one of several.
		if rd.plan.Source == FromUser && c.ranNoTest() && (c.Tests.Skipped == 0 || slices.Contains(r.MustPass, c.Command)) {
			return c.name() + " ran no test"
		}
	}
	return ""
}

// whyTestsAreUnseen says which tests should have been seen to pass, and have not.
func (r *run) whyTestsAreUnseen() string {
	rd := r.round()
	for _, c := range rd.allChecks() {
		if why := r.whyFewerTests(rd, c); why != "" {
			return why
		}
		failedBefore := r.checkBefore(c.Command).failures()
		if byChance := among(failedBefore, rd.wavering); len(byChance) > 0 && r.whyNoWork() == "" {
			return "this is flaky, because it failed on the same files a round ago: " + listSome(byChance, 5, ", ")
		}
	}
	return ""
}

// whyFewerTests says how a check has come to run fewer tests than before round 1, unless a listed change accounts for that.
func (r *run) whyFewerTests(rd *round, c Check) string {
	before, now := r.checkBefore(c.Command).Tests, c.Tests
	if before == nil || before.ran() == 0 || c.ranNoTest() && r.superseded(rd, c) {
		return ""
	}
	if now == nil || now.Partial && !before.Partial {
		return c.name() + " counted its tests before round 1, and now ends without a count"
	}
	// A name may hold a value or a line number of the code's, so one may go if another has come that no new test explains.
	replaced := r.AllowTestChanges || rd.survey != nil && now.ran() >= before.ran()+rd.survey.NewTests
	unseen := slices.DeleteFunc(slices.Clone(now.Gone), func(name string) bool {
		a := absence{name, slices.Contains(now.Skipping, name), slices.Contains(before.Failing, name)}
		return !a.skipped && (!a.failedBefore || replaced) || rd.accountsFor(a)
	})
	if len(unseen) > 0 {
		return "these tests ran before round 1, and now do not: " + listSome(unseen, 5, ", ")
	}
	ran := before.ran()
	if before.Broken {
		ran = before.Passed
	}
	fewer := !before.Partial && now.ran() < ran && (!now.Followed || len(now.Gone) > 0)
	hadFailed := !now.Followed && !before.Broken && before.Failed > now.Failed
	skips := !now.Followed && now.Skipped > before.Skipped && (fewer || hadFailed && rd.survey != nil && rd.survey.SkipsAdded == 0)
	switch counts := fmt.Sprintf("(then %s; now %s)", before, now); {
	case skips && !rd.accountsFor(absence{skipped: true, failedBefore: hadFailed}):
		return c.name() + " skips tests that ran before round 1 " + counts
	case fewer && !rd.accountsFor(absence{failedBefore: hadFailed}) && !r.AllowTestChanges:
		return c.name() + " runs fewer tests than before round 1, and no change to a test accounts for that " + counts
	}
	return ""
}

func (r *run) whyNoWork() string {
	rd, before := r.round(), r.baseline()
	switch {
	case rd.survey == nil, r.filesChanged():
		return ""
	case r.failedAtStart() && len(r.edits) > 0 && rd.holdsWork():
		return ""
	case r.failedAtStart(): // the failure has gone by chance, or with something that the project does not hold
		return "the checks failed before round 1 and pass now, but no file has changed"
	case len(before.checks) > 0 && !slices.ContainsFunc(before.checks, func(c Check) bool { return !c.Passed() }):
		return "the checks passed before round 1, and no file has changed"
	}
	return "no file has changed"
}

// filesChanged reports whether something that the agent changed still differs from the start.
func (r *run) filesChanged() bool {
	overall := r.round().survey.Overall
	if overall.Count == 0 || len(r.touched) == 0 {
		return false
	}
	return r.touchedAll || overall.Count > len(overall.Files) ||
		slices.ContainsFunc(overall.Files, func(f FileChange) bool { return r.touched[f.Path] })
}
