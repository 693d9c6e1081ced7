package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/platform/wait"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	// A pass must stand for so many polls, because GitHub adds a commit's checks one by one.
	pollsToConfirm = 3
	// For so many polls, a pull request or a check may still appear.
	pollsToAppear = 20
)

// Checker waits for a pull request's checks and statuses, as an [orchestrator.Checker].
type Checker struct {
	GitHub *Client
	// Work says what the agent has pushed by now.
	Work func(context.Context) (Work, error)
	// Surveyed, if set, returns the commit that the run has compared. The checks of any other say nothing of that one.
	Surveyed func() string
	// Shell runs every check but [orchestrator.PullRequestChecks].
	Shell         orchestrator.Checker
	Poll, Timeout time.Duration
	// Optional names the checks and workflows that need not start.
	Optional []string
	// Mask hides secrets, before any text is shortened.
	Mask func(string) string
}

// pullStatus is what one poll shows of a pull request.
type pullStatus struct {
	repo   cloud.Repo
	pull   Pull
	checks []Check
	// fault is what the agent must fix, and absent what it cannot.
	fault, absent string
	// unsure names what has not started and may have no reason to.
	unsure []string
	// blocked says what keeps checks from passing that no prompt could fix. mayBeOptional means that the user can excuse one of those.
	blocked       []string
	mayBeOptional bool
	// hidden means that the token may not list the checks of apps other than Actions.
	hidden bool
	// outdated means that the pull request is at another commit than the one that was surveyed.
	outdated bool
	// final means that there is nothing to wait for.
	final bool
}

// Check gives an error where GitHub refuses or stays silent, since no prompt would fix that.
func (c Checker) Check(ctx context.Context, req orchestrator.CheckRequest) (orchestrator.Check, error) {
	switch {
	case req.Command != orchestrator.PullRequestChecks:
		return c.Shell.Check(ctx, req)
	case req.Round == 0:
		return orchestrator.Check{NotRun: "there is no pull request before round 1"}, nil
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	last, err := c.await(limited)
	switch {
	case ctx.Err() != nil:
		return orchestrator.Check{}, ctx.Err()
	case err != nil && !errors.Is(err, errTimeUp):
		return orchestrator.Check{}, err
	}
	return c.result(ctx, last, err != nil), nil
}

var errTimeUp = errors.New("the time for the checks is up")

func (c Checker) await(ctx context.Context) (last pullStatus, _ error) {
	trouble := fmt.Errorf("GitHub gave no answer within %s: check the network", c.Timeout)
	expected := map[[2]string][]expectation{} // by commit and base
	for unchanged, atCommit := 0, 0; ; {
		now, err := c.poll(ctx, expected)
		pause := c.Poll
		switch e, passes := temporary(err); {
		case ctx.Err() != nil:
			return last, trouble
		case passes:
			trouble, pause = err, max(pause, time.Until(e.RetryAt))
		case err != nil:
			return last, err
		default:
			if !now.same(last) {
				unchanged = 0
			}
			if now.pull.Commit != last.pull.Commit {
				atCommit = 0
			}
			last, trouble, unchanged, atCommit = now, errTimeUp, unchanged+1, atCommit+1
			if now.isConclusive(unchanged, atCommit) {
				return now, nil
			}
		}
		if wait.For(ctx, pause) != nil {
			return last, trouble
		}
	}
}

func (c Checker) poll(ctx context.Context, expected map[[2]string][]expectation) (s pullStatus, err error) {
	work, err := c.Work(ctx)
	if err != nil {
		return s, err
	}
	s.repo = work.Repo
	if work.Branch == "" {
		return pullStatus{final: true, fault: "No branch was pushed. Commit your work, push it to a branch, and open a pull request."}, nil
	}
	ref, err := c.GitHub.Find(ctx, work)
	if err != nil || ref.Number == 0 {
		return pullStatus{absent: "the branch " + work.Branch + " has no pull request"}, err
	}
	if s.pull, err = c.GitHub.pull(ctx, ref); err != nil {
		return s, err
	}
	tip, err := c.GitHub.branch(ctx, work.Repo, work.Branch)
	switch {
	case err != nil:
		return s, err
	case s.pull.State == "closed":
		return s, fmt.Errorf("%s has been closed: open it again, and resume the run", ref.URL())
	case s.pull.Branch != work.Branch:
		s.absent = fmt.Sprintf("%s is not of the branch %s", ref.URL(), work.Branch)
	case tip.Commit != s.pull.Commit && (tip.Commit != "" || s.pull.State == "open"): // a pull request learns of a push late
		s.absent = fmt.Sprintf("%s does not show the latest commit of %s", ref.URL(), work.Branch)
	case c.Surveyed != nil && c.Surveyed() != s.pull.Commit:
		s.outdated = true
	default:
		err = c.examine(ctx, &s, expected)
	}
	return s, err
}

// examine reads the commit's checks. Once none runs and none has failed, it makes sure that they are all.
func (c Checker) examine(ctx context.Context, s *pullStatus, expected map[[2]string][]expectation) error {
	seen, err := c.GitHub.checksOf(ctx, s.repo, s.pull)
	if err != nil {
		return err
	}
	s.hidden = seen.hidden
	s.add(slices.Concat(seen.checkRuns(), seen.statuses), c.Optional)
	if s.runsOrFails() {
		return nil
	}
	if s.pull.Mergeable != nil && !*s.pull.Mergeable { // GitHub then starts no workflow for the pull request, though a bot's check may pass
		s.fault = fmt.Sprintf("The branch conflicts with %s, so its tests may not have run. Merge that in, and resolve the conflicts.", s.pull.Base)
		return nil
	}
	key := [2]string{s.pull.Commit, s.pull.Base}
	if _, known := expected[key]; !known {
		all, err := c.GitHub.expectations(ctx, s.repo, s.pull)
		if err != nil {
			return err
		}
		expected[key] = slices.DeleteFunc(all, func(e expectation) bool { return e.isAmong(c.Optional) })
	}
	for _, e := range expected[key] {
		switch why := e.unmet(seen, s.pull); {
		case why == "":
		case e.lastRun != "":
			earlier, err := c.GitHub.lastResult(ctx, s.repo, e)
			if err != nil {
				return err
			}
			s.add(earlier, c.Optional)
		case e.sure:
			s.blocked, s.mayBeOptional = append(s.blocked, e.name+" "+why), true
		default:
			s.unsure = append(s.unsure, e.name)
		}
	}
	s.explainAbsence()
	return nil
}

func (s *pullStatus) add(checks []Check, optional []string) {
	for _, check := range checks {
		if check.obstacle == "" {
			s.checks = append(s.checks, check)
		} else if check.standsForHidden || !slices.Contains(optional, check.Name) {
			s.blocked = append(s.blocked, check.Name+" "+check.obstacle)
			s.mayBeOptional = s.mayBeOptional || !check.standsForHidden
		}
	}
}

func (s *pullStatus) runsOrFails() bool {
	result := overallResult(s.checks)
	return result == Failed || result == Pending
}

func (s *pullStatus) explainAbsence() {
	commit := fmt.Sprintf("commit %.7s of %s", s.pull.Commit, s.pull.URL)
	switch result := overallResult(s.checks); {
	case s.runsOrFails():
	case s.blocked != nil:
		s.absent = fmt.Sprintf("on %s, %s", commit, strings.Join(slices.Compact(s.blocked), "; "))
		if s.mayBeOptional {
			s.absent += ". If a check need not run, name it under github.optional_checks in config.yaml"
		}
	case result == Passed:
	case result == None && s.hidden:
		s.absent = commit + " has no checks that GITHUB_TOKEN can list; " + useClassicToken
	case result == None:
		s.absent = commit + " has no checks"
	default:
		s.absent = "every check of " + commit + " was skipped"
	}
}

func (s pullStatus) same(other pullStatus) bool {
	return s.pull.Commit == other.pull.Commit && s.absent == other.absent && s.outdated == other.outdated &&
		slices.EqualFunc(s.checks, other.checks, func(a, b Check) bool { return a.Name == b.Name && a.Result == b.Result })
}

// isConclusive lets every check end, so that one prompt can quote all failures.
func (s pullStatus) isConclusive(polls, pollsAtCommit int) bool {
	switch {
	case s.final:
		return true
	case s.fault != "" || s.absent != "":
		return polls >= pollsToAppear
	case (s.unsure != nil || s.hidden) && namesWith(Failed, s.checks) == nil && pollsAtCommit < pollsToAppear:
		return false
	}
	return namesWith(Pending, s.checks) == nil && polls >= pollsToConfirm
}

func (c Checker) result(ctx context.Context, s pullStatus, timeUp bool) orchestrator.Check {
	failing, pending := namesWith(Failed, s.checks), namesWith(Pending, s.checks)
	tests := &orchestrator.Tests{Passed: len(namesWith(Passed, s.checks)), Failed: len(failing), Skipped: len(namesWith(Skipped, s.checks)), Failing: failing}
	heading := fmt.Sprintf("%s, commit %.7s", s.pull.URL, s.pull.Commit)
	if pending != nil {
		heading += "\nStill running: " + strings.Join(pending, ", ")
	}
	if s.unsure != nil {
		heading += "\nNot run, and not known to be needed here: " + strings.Join(s.unsure, ", ")
	}
	switch {
	case s.outdated:
		return orchestrator.Check{Outdated: true, NotRun: fmt.Sprintf("the branch has moved to %.7s, which is compared first", s.pull.Commit)}
	case s.fault != "":
		return orchestrator.Check{ExitCode: 1, Output: s.fault}
	case s.absent != "":
		return orchestrator.Check{NotRun: s.absent}
	case failing != nil:
		return orchestrator.Check{ExitCode: 1, Tests: tests, Output: heading + c.quoteFailures(ctx, s)}
	case timeUp:
		return orchestrator.Check{TimedOut: true, Output: heading}
	}
	return orchestrator.Check{Tests: tests, Output: heading + "\nPassed: " + strings.Join(namesWith(Passed, s.checks), ", ")}
}
