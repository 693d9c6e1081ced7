package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/autocursor/autocursor/internal/cloud"
)

const (
	// Other apps say nowhere when they run, so they are expected from so many earlier commits and merged pull requests.
	earlierCommits = 10
	mergedPulls    = 3
	mergedWithin   = 90 * 24 * time.Hour
)

// expectation is a workflow or a check that should run on a commit.
type expectation struct {
	name string
	// file is set for a workflow, and event unless any will do.
	file, event string
	// because says why it is expected. Unless that is sure, it is waited for only a while.
	because        string
	sure, required bool
	// lastRun is the earlier commit whose run stands for this one, since nothing that starts the workflow has happened since.
	lastRun     string
	skipsDrafts bool
}

func (e expectation) isAmong(names []string) bool {
	return slices.Contains(names, e.name) || e.file != "" && (slices.Contains(names, e.file) || slices.Contains(names, path.Base(e.file)))
}

func (e expectation) isMetBy(r run) bool {
	return r.file == e.file && (e.event == "" || r.event == e.event)
}

// unmet says what is lacking, or returns "".
func (e expectation) unmet(seen commitChecks, pull Pull) string {
	if e.file == "" {
		switch {
		case slices.ContainsFunc(slices.Concat(seen.checkRuns(), seen.statuses), func(c Check) bool { return c.Name == e.name }):
			return ""
		case seen.hidden && e.required && pull.allChecksPass():
			return ""
		case seen.hidden && e.required:
			return "is required, and is not among the checks that GITHUB_TOKEN can list (" + useClassicToken + ")"
		}
		return "has not started, though it " + e.because
	}
	i := slices.IndexFunc(seen.runs, e.isMetBy)
	switch {
	case e.skipsDrafts && pull.Draft && (i < 0 || namesWith(Skipped, seen.runs[i].checks()) != nil):
		return "does not run in full on a draft: mark the pull request as ready for review"
	case i < 0:
		return "has not started, though it " + e.because
	}
	return ""
}

// expectations works out what should run on a pull request's commit.
func (c *Client) expectations(ctx context.Context, repo cloud.Repo, pull Pull) ([]expectation, error) {
	var all []expectation
	for _, source := range []func(context.Context, cloud.Repo, Pull) ([]expectation, error){c.byTriggers, c.byRules, c.byEarlierCommits, c.byMergedPulls} {
		found, err := source(ctx, repo, pull)
		if err != nil {
			return nil, fmt.Errorf("finding out which checks should run: %w", err)
		}
		for _, e := range found {
			if !slices.ContainsFunc(all, func(x expectation) bool { return x.name == e.name && x.file == e.file && x.event == e.event }) {
				all = append(all, e)
			}
		}
	}
	return all, nil
}

// byRules returns what the base branch's protection and its rulesets require.
func (c *Client) byRules(ctx context.Context, repo cloud.Repo, pull Pull) (all []expectation, err error) {
	require := func(name, file string) {
		all = append(all, expectation{name: name, file: file, because: "is required", required: true, sure: true})
	}
	base, err := c.readBranch(ctx, repo, pull.Base)
	if err != nil {
		return nil, err
	}
	for _, name := range base.GetProtection().GetRequiredStatusChecks().GetContexts() {
		require(name, "")
	}
	rules, err := read(ctx, c, func() (*github.BranchRules, *github.Response, error) {
		return c.api.Repositories.ListRulesForBranch(ctx, repo.Owner, repo.Name, pull.Base, new(pageSize()))
	})
	if HasStatus(err, http.StatusForbidden) || HasStatus(err, http.StatusNotFound) { // the plan or the server has no rulesets
		return all, nil
	}
	if err != nil || rules == nil {
		return all, err
	}
	for _, rule := range rules.RequiredStatusChecks {
		for _, check := range rule.Parameters.RequiredStatusChecks {
			require(check.Context, "")
		}
	}
	for _, rule := range rules.Workflows {
		for _, w := range rule.Parameters.Workflows {
			require(path.Base(w.Path), w.Path)
		}
	}
	return all, nil
}

// byEarlierCommits returns what other apps have run on this pull request before.
func (c *Client) byEarlierCommits(ctx context.Context, repo cloud.Repo, pull Pull) (all []expectation, err error) {
	commits, err := readAll(ctx, c, c.api.PullRequests.ListCommitsIter(ctx, repo.Owner, repo.Name, pull.Number, new(pageSize())))
	if err != nil {
		return nil, err
	}
	commits = slices.DeleteFunc(commits, func(commit *github.RepositoryCommit) bool { return commit.GetSHA() == pull.Commit })
	for _, commit := range slices.Backward(commits[max(0, len(commits)-earlierCommits):]) {
		names, err := c.namesOfOtherApps(ctx, repo, commit.GetSHA())
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			all = append(all, expectation{name: name, because: fmt.Sprintf("ran on commit %.7s", commit.GetSHA()), sure: true})
		}
	}
	return all, nil
}

// byMergedPulls returns what other apps ran on the latest merged pull requests or, with none, on the base branch.
// Only what ran on all of those pull requests is sure: the base branch also has deployments.
func (c *Client) byMergedPulls(ctx context.Context, repo cloud.Repo, pull Pull) (all []expectation, err error) {
	opts := &github.PullRequestListOptions{State: "closed", Base: pull.Base, Sort: "updated", Direction: "desc", ListOptions: github.ListOptions{PerPage: 30}}
	closed, err := read(ctx, c, func() ([]*github.PullRequest, *github.Response, error) {
		return c.api.PullRequests.List(ctx, repo.Owner, repo.Name, opts)
	})
	if err != nil {
		return nil, err
	}
	var commits []string
	for _, p := range closed {
		if len(commits) < mergedPulls && p.GetNumber() != pull.Number && time.Since(p.GetMergedAt().Time) < mergedWithin {
			commits = append(commits, p.GetHead().GetSHA())
		}
	}
	merged := len(commits)
	if merged == 0 {
		base, err := c.branch(ctx, repo, pull.Base)
		if err != nil || base.Commit == "" {
			return nil, err
		}
		commits = []string{base.Commit}
	}
	times := map[string]int{}
	for _, commit := range commits {
		names, err := c.namesOfOtherApps(ctx, repo, commit)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			times[name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(times)) {
		all = append(all, expectation{name: name, because: "ran on the last merged pull requests", sure: times[name] == merged})
	}
	return all, nil
}

// namesOfOtherApps returns each name once. It leaves out Actions, whose files say when it runs, and what only comments or was skipped.
func (c *Client) namesOfOtherApps(ctx context.Context, repo cloud.Repo, commit string) (names []string, err error) {
	seen, err := c.checkRunsAndStatuses(ctx, repo, commit)
	for _, check := range slices.Concat(seen.others, seen.statuses) {
		if !check.isJob && check.Result != Skipped && !slices.Contains(names, check.Name) {
			names = append(names, check.Name)
		}
	}
	return names, err
}

// lastResult returns the checks of the earlier run that stands for a workflow.
func (c *Client) lastResult(ctx context.Context, repo cloud.Repo, e expectation) ([]Check, error) {
	seen, err := c.listChecks(ctx, repo, e.lastRun)
	i := slices.IndexFunc(seen.runs, e.isMetBy)
	if i < 0 {
		return []Check{{Name: e.name, Result: Pending, obstacle: "has lost its last run"}}, err
	}
	checks := seen.runs[i].checks()
	for k := range checks {
		checks[k].Name += fmt.Sprintf(" (on commit %.7s)", e.lastRun)
	}
	return checks, nil
}

// CanCheck says which permission the token lacks for reading the checks in a repository.
func (c *Client) CanCheck(ctx context.Context, repo cloud.Repo) error {
	usual, err := c.DefaultBranch(ctx, repo)
	if err != nil {
		return err
	}
	branch, err := c.branch(ctx, repo, usual)
	if err != nil {
		return fmt.Errorf("the branches, which need read on contents: %w", err)
	}
	if _, err := c.openPulls(ctx, repo, repo.Owner+":"+usual, ""); err != nil {
		return fmt.Errorf("the pull requests, which need read on pull requests: %w", err)
	}
	if branch.Commit != "" {
		_, err = c.listChecks(ctx, repo, branch.Commit)
	}
	return err
}
