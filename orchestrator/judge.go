package orchestrator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	stuckAfter    = 3  // rounds that change neither files nor results
	roundsPerChat = 10 // a longer chat makes the agent worse
)

// judge gives the verdict on a round whose checks have run: floors first, then evidence, then the review.
func (r *run) judge() step {
	rd := r.round()
	failed := r.failedChecks(rd)
	if s := r.belowFloors(failed); s != nil {
		return s
	}
	if s := r.nextOtherCheck(); s != nil {
		return s
	}
	if others := r.failedOtherChecks(rd); len(others) > 0 {
		return rd.found(Failing, describeChecks(slices.Concat(failed, others)))
	}
	switch shown, s := r.onOldCode(rd); {
	case s != nil:
		return s
	case !r.mayHaveStoppedEarly(rd, shown):
	case len(failed) > 0:
		return rd.found(Failing, describeChecks(failed))
	default:
		return rd.found(Unproven, "tests were added, but no more pass than before round 1: the check may stop at those that fail")
	}
	if r.mayReview() && rd.review.result == nil && r.guidancePending() && rd.number == r.lastResumed && rd.number < r.MaxRounds {
		return rd.found(Incomplete, "there is new guidance") // a review would be out of date at once
	}
	if s := r.nextReviewStep(); s != nil {
		return s
	}
	return r.weigh(failed)
}

func (rd *round) found(f Finding, reason string) step { return Verdict{rd.number, f, reason} }

// weigh gives the verdict once the review has been had, or cannot be. What has failed has failed before round 1 too.
func (r *run) weigh(failed []Check) step {
	rd := r.round()
	refused, open, approved := r.refusedChanges(rd), r.openChanges(rd), rd.review.approves()
	switch {
	case len(failed) > 0 && (!approved || len(refused) > 0):
		return rd.found(Failing, describeChecks(failed))
	case len(failed) > 0:
		return rd.found(OldFailures, "the review finds the task done, but these failed before round 1 and still fail: "+listSome(r.oldFailures(rd), 3, ", "))
	case len(refused) > 0:
		return rd.found(Weakened, "the review finds that the task does not need these changes to tests: "+listChanges(refused))
	case r.objection != nil:
		return rd.found(Incomplete, "the checks pass, but part of the task is missing: "+r.objection.missingPart())
	case len(open) > 0:
		return rd.found(Weakened, "no review has accepted these changes to tests: "+listChanges(open))
	case r.whyNoWork() != "" && !approved:
		return rd.found(Unproven, r.whyNoWork()+", and "+r.whyNoReview(rd))
	case r.whyNoWork() != "":
		return rd.found(Verified, "the review finds that no file had to change, and "+describeChecks(rd.allChecks()))
	case !approved && !r.provedByRules():
		return rd.found(Unproven, r.whyUnproven())
	case rd.tests().Passed == 0 && rd.onlyDocumentsChanged() && approved:
		return rd.found(Verified, "only documents have changed, and the review finds the task done")
	case len(r.oldFailures(rd)) > 0:
		return rd.found(Verified, "only tests that failed before round 1 still fail: "+describeChecks(rd.allChecks()))
	}
	return rd.found(Verified, describeChecks(rd.allChecks()))
}

// conclude ends the run or asks for another round.
func (r *run) conclude() step {
	rd := r.round()
	finding, reason := rd.verdict.Finding, rd.verdict.Reason
	stuck := r.stuck() && !r.guidancePending() && !rd.outOfReach()
	lastChance := rd.number >= r.MaxRounds || stuck || finding == Unchecked
	open, refused := r.openChanges(rd), r.refusedChanges(rd)
	previous := r.rounds[max(0, len(r.rounds)-2)]
	askedToRestore := len(r.refusedChanges(previous)) > 0
	// The agent can do nothing about these, so they are for the user to decide.
	settled := finding == Verified || finding == OldFailures || finding == Weakened && (len(refused) == 0 || askedToRestore)
	// Its work is there, and it has no more proof to add.
	standsBy := finding == Unproven && !rd.changed && r.SeesFiles && r.filesChanged() && !r.guidancePending() && rd.number > r.lastResumed &&
		previous.verdict != nil && previous.verdict.Reason == reason
	// It finds nothing to do, and only a review could tell whether that is so.
	lacksReview := finding == Unproven && r.MayBeDone && !r.mayReview() && r.whyNoWork() != "" && !r.failedAtStart() && rd.reply.ClaimsComplete() && rd.number > r.lastResumed
	switch {
	case lacksReview && !r.guidancePending():
		return finish(Unverified, "the agent finds nothing to change, and only a review can confirm that: resume with --review auto")
	case settled && r.guidancePending() && !lastChance:
		return FollowUp{Purpose: Refine, Reason: "there is new guidance"}
	case len(open) > 0 && r.insists && rd.number < r.MaxRounds:
		return FollowUp{Purpose: Refine, Reason: "the changes to tests are not accepted"}
	case finding == OldFailures && r.insists && !lastChance:
		return FollowUp{Purpose: Refine, Reason: "the old failures are not accepted"}
	case finding == Verified:
		return finish(Done, "%s", reason)
	case len(refused) > 0 && (lastChance || settled):
		return finish(TestsChanged, "the tests were changed and not restored: %s", listChanges(refused))
	case len(open) > 0 && (lastChance || settled || standsBy):
		return finish(TestsChanged, "tests were changed, and no review has accepted that: %s", listChanges(open))
	case stuck && !settled:
		return finish(Stuck, "%d rounds changed neither files nor results: %s", stuckAfter, reason)
	case settled, standsBy, lastChance && (finding == Unchecked || finding == Unproven):
		return finish(Unverified, "%s", reason)
	case lastChance:
		return finish(MaxRounds, "after %s, %s", count(rd.number, "round"), reason)
	case r.HasModel && rd.opinion == nil && rd.review.result == nil && !r.outOfTokens():
		return consult{topic: Judging, question: r.roundForModel()}
	}
	isMute := rd.reply.Matched && rd.reply.Text == "" && r.SeesFiles && !rd.changed // something is wrong with the chat
	return FollowUp{Purpose: Refine, NewChat: isMute || rd.number+1-r.chatSince >= roundsPerChat}
}

// missing says why the round's work could not be had.
func (rd *round) missing() string {
	if rd.survey == nil {
		return ""
	}
	return rd.survey.Missing
}

func (rd *round) outOfReach() bool { return rd.missing() != "" && rd.survey.OutOfReach }

// problem says why the round's checks could not be run to their end.
func (rd *round) problem() string {
	if rd.plan.Problem != "" {
		return rd.plan.Problem
	}
	return describeChecks(slices.DeleteFunc(slices.Clone(rd.allChecks()), Check.finished))
}

func (r *run) stuck() bool {
	n := len(r.rounds)
	if !r.SeesFiles || r.round().number-r.lastStuck < stuckAfter || n <= stuckAfter {
		return false
	}
	for i := n - stuckAfter; i < n; i++ {
		rd, previous := r.rounds[i], r.rounds[i-1]
		if rd.changed || len(previous.checks) > 0 && !slices.EqualFunc(rd.checks, previous.checks, sameResult) {
			return false
		}
	}
	return true
}

// sameResult compares how two checks ended and what they counted, but not their output or their time.
func sameResult(a, b Check) bool {
	x, y := cmp.Or(a.Tests, &Tests{}), cmp.Or(b.Tests, &Tests{})
	switch {
	case a.Tests != nil && b.Tests != nil && !slices.Equal(slices.Sorted(slices.Values(x.Failing)), slices.Sorted(slices.Values(y.Failing))):
		return false
	case !a.finished() || !b.finished():
		return a.TimedOut == b.TimedOut && a.NotRun == b.NotRun
	}
	return a.ExitCode == b.ExitCode && (a.Tests == nil) == (b.Tests == nil) &&
		x.Passed == y.Passed && x.Failed == y.Failed && x.Skipped == y.Skipped && x.Broken == y.Broken
}

// tests adds up what the round's checks counted.
func (rd *round) tests() Tests {
	var sum Tests
	for _, c := range rd.checks {
		if t := c.Tests; t != nil {
			sum.Passed, sum.Failed, sum.Skipped = sum.Passed+t.Passed, sum.Failed+t.Failed, sum.Skipped+t.Skipped
			sum.Failing, sum.Broken = append(sum.Failing, t.Failing...), sum.Broken || t.Broken
		}
	}
	return sum
}

// mostPassed does not add up, since two commands may run the same tests.
func (rd *round) mostPassed() (most int) {
	for _, c := range rd.checks {
		if c.Tests != nil {
			most = max(most, c.Tests.Passed)
		}
	}
	return most
}

func describeChecks(checks []Check) string {
	parts := make([]string, len(checks))
	for i, c := range checks {
		parts[i] = c.name() + " " + c.Result()
	}
	return strings.Join(parts, "; ")
}

// listSome joins the first few items and counts the rest.
func listSome(items []string, most int, separator string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:most], separator), separator, len(items)-most)
}
