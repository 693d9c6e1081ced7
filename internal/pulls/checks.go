package pulls

import (
	"cmp"
	"context"
	"fmt"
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

	id                int64
	annotated, hasLog bool
}

func (c *Client) checksOf(ctx context.Context, repo cloud.Repo, commit string) (checks, statuses []Check, err error) {
	opts := &github.ListCheckRunsOptions{Filter: new("latest"), ListOptions: pageSize()}
	runs, err := readAll(ctx, c, c.api.Checks.ListCheckRunsForRefIter(ctx, repo.Owner, repo.Name, commit, opts))
	if err != nil {
		return nil, nil, fmt.Errorf("the checks of %.7s: %w", commit, err)
	}
	checks, statuses = []Check{}, []Check{}
	for _, r := range runs {
		out := r.GetOutput()
		check := Check{
			Name: r.GetName(), Result: Pending, Raw: cmp.Or(r.GetConclusion(), r.GetStatus()), URL: link(r.GetHTMLURL()),
			Title: out.GetTitle(), Summary: out.GetSummary(), Text: out.GetText(),
			id: r.GetID(), annotated: out.GetAnnotationsCount() > 0, hasLog: r.GetApp().GetSlug() == "github-actions",
		}
		if r.GetStatus() == "completed" {
			check.Result = resultOf(r.GetConclusion())
		}
		checks = append(checks, check)
	}
	// The combined state is of no use, since it is pending where there is no status.
	listed, err := readAll(ctx, c, c.api.Repositories.ListCombinedStatusIter(ctx, repo.Owner, repo.Name, commit, new(pageSize())))
	if err != nil {
		return nil, nil, fmt.Errorf("the statuses of %.7s: %w", commit, err)
	}
	for _, s := range listed {
		statuses = append(statuses, Check{Name: s.GetContext(), Result: resultOf(s.GetState()), Raw: s.GetState(), URL: link(s.GetTargetURL()), Title: s.GetDescription()})
	}
	return checks, statuses, nil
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

func sumUp(lists ...[]Check) Result {
	for _, result := range []Result{Failed, Pending, Passed, Skipped} {
		if len(having(result, slices.Concat(lists...))) > 0 {
			return result
		}
	}
	return None
}

// having returns the names of the checks with a result.
func having(result Result, checks []Check) (names []string) {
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
