package github

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/orchestrator"
)

func checkerOf(c *Client, w Work) Checker {
	return Checker{GitHub: c, Work: func(context.Context) (Work, error) { return w, nil }, Poll: time.Millisecond, Timeout: time.Minute, Mask: unmasked}
}

func jobs(conclusions ...string) (checks []githubapi.Check) {
	for _, c := range conclusions {
		checks = append(checks, githubapi.Check{Name: "job-" + c, Conclusion: c})
	}
	return checks
}

// atLook changes the repository before the pull request is read for the nth time.
func atLook(n int, apply func(*githubapi.Repo)) func(*githubapi.Repo, string) {
	return func(r *githubapi.Repo, endpoint string) {
		if endpoint == githubapi.GetPull {
			if n--; n == 0 {
				apply(r)
			}
		}
	}
}

func TestOnlyPassingChecksOfThePresentCommitPass(t *testing.T) {
	for want, arrange := range map[string]func(repo){
		"passed (1 passed, 1 skipped)": func(r repo) { r.Checks["c1"] = jobs("success", "skipped") },
		"Passed: ci":                   func(r repo) { r.Statuses["c1"] = []githubapi.Status{{Context: "ci", State: "success"}} },
		"passed (2 passed)": func(r repo) {
			r.Checks["c1"], r.Before = jobs("success", ""), atLook(25, func(r repo) { r.Checks["c1"] = jobs("success", "success") })
		},
		"has no checks":            func(r repo) { r.Checks["c0"] = jobs("success") },
		"was skipped":              func(r repo) { r.Checks["c1"] = jobs("skipped", "neutral") },
		"conflicts with main":      func(r repo) { r.Pulls[1].Conflicts = true },
		"may not have run":         func(r repo) { r.Pulls[1].Conflicts, r.Checks["c1"] = true, jobs("success") },
		"does not show the latest": func(r repo) { r.Pulls[1].Commit, r.Checks["c0"] = "c0", jobs("success") },
		"is not of the branch":     func(r repo) { r.Pulls[1].Head, r.Checks["d1"] = "develop", jobs("success") },
		"(4 failed, 1 passed)":     func(r repo) { r.Checks["c1"] = jobs("success", "cancelled", "timed_out", "action_required", "novel") },
		"job-failure: failure": func(r repo) {
			r.Checks["c1"], r.Before = jobs("success"), atLook(3, func(r repo) { r.Checks["c1"] = jobs("success", "failure") })
		},
		"commit c2": func(r repo) {
			r.Checks["c1"], r.Checks["c2"], r.Before = jobs("success"), jobs("failure"), atLook(2, func(r repo) { r.Branches[agentBranch] = "c2" })
		},
	} {
		t.Run(want, func(t *testing.T) {
			server, c := newGitHub(t)
			server.With(arrange)
			server.Fail(githubapi.CheckRuns, githubapi.Fault{Status: 502})
			check, err := checkerOf(c, work).Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks})
			wantIn(t, check.Result()+check.Output, want)
			if err != nil || check.Passed() != strings.HasPrefix(strings.ToLower(want), "passed") {
				t.Errorf("%+v, %v", check, err)
			}
		})
	}
}

func TestFailuresAreQuoted(t *testing.T) {
	server, c := newGitHub(t)
	server.With(func(r *githubapi.Repo) {
		log := strings.Repeat("2026-01-01T00:00:00.0Z noise\n", 500) + "2026-01-01T00:00:01.0Z \x1b[31mwant 42\x1b[0m, hunter2\n##[error]Exit 1\n" + strings.Repeat("tidying\n", 90)
		job := githubapi.Check{ID: 7, Name: "unit", Conclusion: "failure", Annotation: "it broke", Summary: strings.Repeat("wordy ", 9000), Log: log}
		r.Runs = []githubapi.Run{{File: "ci.yml", Commit: "c1", Conclusion: "failure", Jobs: []githubapi.Check{job}}}
		r.Statuses["c1"] = []githubapi.Status{{Context: "coverage", State: "failure", Description: "fell to 12%"}}
	})
	checker := checkerOf(c, work)
	checker.Mask = strings.NewReplacer("hunter2", "***").Replace
	check, err := checker.Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks})
	wantIn(t, check.Output, "unit: failure", "it broke", "\nwant 42, ***\n##[error]", "coverage: failure\nfell to 12%")
	if err != nil || len(check.Output) > 6<<10 || strings.Contains(check.Output, "tidying") {
		t.Errorf("%d bytes, %v", len(check.Output), err)
	}
}

func TestWhatKeepsChecksFromAResult(t *testing.T) {
	server, c := newGitHub(t)
	server.With(func(r *githubapi.Repo) { r.Checks["c1"] = jobs("success", "") })
	hasty := checkerOf(c, work)
	hasty.Timeout = time.Second
	if check, err := hasty.Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks}); err == nil && !check.TimedOut {
		t.Errorf("a check that never ends gives %+v", check)
	}
	check, _ := checkerOf(c, Work{Repo: shop}).Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks})
	wantIn(t, check.Result()+check.Output, "failed", "No branch was pushed")
	check, _ = checkerOf(c, Work{Repo: shop, Branch: "develop"}).Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks})
	wantIn(t, check.NotRun, "develop has no pull request")
	server.Fail(githubapi.WorkflowRuns, githubapi.Fault{Status: 403})
	_, err := checkerOf(c, work).Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks})
	wantIn(t, err, "403", "GITHUB_TOKEN")
	server.With(func(r *githubapi.Repo) { r.Pulls[1].Closed = true })
	_, err = checkerOf(c, work).Check(t.Context(), orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks})
	wantIn(t, err, "has been closed")
}
