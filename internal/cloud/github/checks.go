package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/autocursor/autocursor/internal/cloud"
)

// Result is how a check stands, or all of a commit's.
type Result string

// The results. Skipped also stands for a neutral check, and None for a commit with no check at all.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Pending Result = "pending"
	Skipped Result = "skipped"
	None    Result = "none"
)

// Check is a check run or a commit status.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Raw is GitHub's own word, such as timed_out.
	Raw     string `json:"raw"`
	URL     string `json:"url,omitempty"`
	Title   string `json:"title,omitempty"`
	Summary string `json:"summary,omitempty"`
	Text    string `json:"text,omitempty"`

	id, suite        int64
	annotated, isJob bool
	// standsForHidden marks the one entry for all the check runs that the token may not read.
	standsForHidden bool
	// obstacle says why a check that has not passed is not the agent's to fix.
	obstacle string
}

func newCheck(name, status, conclusion, address string) Check {
	check := Check{Name: name, Result: Pending, Raw: cmp.Or(conclusion, status), URL: link(address)}
	if status == "completed" {
		check.Result = resultOf(conclusion)
	}
	return check
}

// commitChecks is all that GitHub shows of one commit's checks.
type commitChecks struct {
	runs []run
	// others are the check runs that belong to no run. With hidden set, the token may not read those, and one entry may stand for them all.
	others, statuses []Check
	hidden           bool
}

func (c commitChecks) checkRuns() []Check {
	all := []Check{}
	for _, r := range slices.Backward(c.runs) {
		all = append(all, r.checks()...)
	}
	return append(all, c.others...)
}

func (c *Client) checksOf(ctx context.Context, repo cloud.Repo, pull Pull) (commitChecks, error) {
	seen, err := c.listChecks(ctx, repo, pull.Commit)
	if err != nil || !seen.hidden {
		return seen, err
	}
	sum, err := c.hiddenRollup(ctx, repo, pull)
	shown := slices.Concat(seen.checkRuns(), seen.statuses)
	explainsSum := func(check Check) bool {
		return check.Result == Pending || check.Result == Failed && check.obstacle == ""
	}
	if sum.Result != Passed && !slices.ContainsFunc(shown, explainsSum) {
		seen.others = []Check{sum}
	}
	return seen, err
}

// listChecks reads the runs before their jobs, so that the jobs of a run that has ended are final.
func (c *Client) listChecks(ctx context.Context, repo cloud.Repo, commit string) (seen commitChecks, err error) {
	runs, err := c.runs(ctx, repo, github.ListWorkflowRunsOptions{HeadSHA: commit})
	if err != nil {
		return seen, err
	}
	if seen, err = c.checkRunsAndStatuses(ctx, repo, commit); err != nil {
		return seen, err
	}
	for i, r := range runs {
		if seen.hidden {
			if runs[i].jobs, err = c.jobs(ctx, repo, r); err != nil {
				return seen, err
			}
			continue
		}
		isOwn := func(check Check) bool { return check.suite == r.suite }
		runs[i].jobs = slices.DeleteFunc(slices.Clone(seen.others), func(check Check) bool { return !isOwn(check) })
		seen.others = slices.DeleteFunc(seen.others, isOwn)
	}
	seen.runs = withoutReplaced(runs)
	return seen, nil
}

func (c *Client) checkRunsAndStatuses(ctx context.Context, repo cloud.Repo, commit string) (seen commitChecks, err error) {
	if seen.others, seen.hidden, err = c.checkRuns(ctx, repo, commit); err != nil {
		return seen, fmt.Errorf("the checks of %.7s: %w", commit, err)
	}
	// The combined state is of no use, since it is pending where there is no status.
	listed, err := readAll(ctx, c, c.api.Repositories.ListCombinedStatusIter(ctx, repo.Owner, repo.Name, commit, new(pageSize())))
	if err != nil {
		return seen, fmt.Errorf("the statuses of %.7s, which need read on commit statuses: %w", commit, err)
	}
	seen.statuses = []Check{}
	for _, s := range listed {
		seen.statuses = append(seen.statuses, Check{Name: s.GetContext(), Result: resultOf(s.GetState()), Raw: s.GetState(), URL: link(s.GetTargetURL()), Title: s.GetDescription()})
	}
	return seen, nil
}

// checkRuns remembers a refusal, which is what a fine-grained token gets in a private repository.
func (c *Client) checkRuns(ctx context.Context, repo cloud.Repo, commit string) (checks []Check, hidden bool, err error) {
	if _, refused := c.hidesChecks.Load(repo); refused {
		return nil, true, nil
	}
	opts := &github.ListCheckRunsOptions{Filter: new("latest"), ListOptions: pageSize()}
	listed, err := readAll(ctx, c, c.api.Checks.ListCheckRunsForRefIter(ctx, repo.Owner, repo.Name, commit, opts))
	if HasStatus(err, http.StatusForbidden) {
		c.hidesChecks.Store(repo, true)
		return nil, true, nil
	}
	for _, r := range listed {
		check, out := newCheck(r.GetName(), r.GetStatus(), r.GetConclusion(), r.GetHTMLURL()), r.GetOutput()
		check.Title, check.Summary, check.Text, check.annotated = out.GetTitle(), out.GetSummary(), out.GetText(), out.GetAnnotationsCount() > 0
		check.id, check.suite, check.isJob = r.GetID(), r.GetCheckSuite().GetID(), r.GetApp().GetSlug() == "github-actions"
		checks = append(checks, check)
	}
	return checks, false, err
}

// resultOf takes a word that it does not know for a failure.
func resultOf(word string) Result {
	switch word {
	case "success":
		return Passed
	case "pending":
		return Pending
	case "skipped", "neutral":
		return Skipped
	}
	return Failed
}

func overallResult(lists ...[]Check) Result {
	for _, result := range []Result{Failed, Pending, Passed, Skipped} {
		if len(namesWith(result, slices.Concat(lists...))) > 0 {
			return result
		}
	}
	return None
}

// namesWith returns the names of the checks with a result.
func namesWith(result Result, checks []Check) (names []string) {
	for _, c := range checks {
		if c.Result == result {
			names = append(names, c.Name)
		}
	}
	return names
}

func link(address string) string {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return address
	}
	return ""
}
