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

// run is a run of a workflow.
type run struct {
	// Check is the run as a whole.
	Check
	file, event, commit string
	jobs                []Check
}

// runs lists them newest first, without their jobs. A server without Actions has none.
func (c *Client) runs(ctx context.Context, repo cloud.Repo, filter github.ListWorkflowRunsOptions) ([]run, error) {
	filter.ListOptions, filter.ExcludePullRequests = pageSize(), true
	listed, err := readAll(ctx, c, c.api.Actions.ListRepositoryWorkflowRunsIter(ctx, repo.Owner, repo.Name, &filter))
	if err != nil && !HasStatus(err, http.StatusNotFound) {
		return nil, fmt.Errorf("the workflow runs, which need read on actions: %w", err)
	}
	var runs []run
	for _, r := range listed {
		file, _, _ := strings.Cut(r.GetPath(), "@")
		check := newCheck(cmp.Or(r.GetName(), file), r.GetStatus(), r.GetConclusion(), r.GetHTMLURL())
		check.id, check.suite = r.GetID(), r.GetCheckSuiteID()
		runs = append(runs, run{Check: check, file: file, event: r.GetEvent(), commit: r.GetHeadSHA()})
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.id, a.id) })
	return runs, nil
}

func (r run) sameWorkflow(other run) bool { return r.file == other.file && r.event == other.event }

// jobs gives a run's check runs to a token that may not read those.
func (c *Client) jobs(ctx context.Context, repo cloud.Repo, r run) ([]Check, error) {
	opts := &github.ListWorkflowJobsOptions{Filter: "latest", ListOptions: pageSize()}
	listed, err := readAll(ctx, c, c.api.Actions.ListWorkflowJobsIter(ctx, repo.Owner, repo.Name, r.id, opts))
	if err != nil {
		return nil, fmt.Errorf("the jobs of %s: %w", r.Name, err)
	}
	var jobs []Check
	for _, j := range listed {
		job := newCheck(j.GetName(), j.GetStatus(), j.GetConclusion(), j.GetHTMLURL())
		job.id, job.suite, job.isJob = j.GetID(), r.suite, true
		if i := slices.IndexFunc(j.Steps, func(s *github.TaskStep) bool { return s.GetConclusion() == "failure" }); i >= 0 {
			job.Title = "at the step " + j.Steps[i].GetName()
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// withoutReplaced takes out what a later run of the same workflow has done again, as when a draft became ready.
func withoutReplaced(newestFirst []run) (runs []run) {
	for _, r := range newestFirst {
		replaced := false
		for _, later := range runs {
			if !r.sameWorkflow(later) || later.Result == Skipped || r.Result == Pending {
				continue
			}
			// A failure stands until that very job has run again.
			replaced = replaced || r.Raw == "cancelled" || !slices.ContainsFunc(r.jobs, func(job Check) bool {
				return job.Result != Skipped && !slices.ContainsFunc(later.jobs, func(j Check) bool { return j.Name == job.Name && j.Result != Skipped })
			})
		}
		if !replaced {
			runs = append(runs, r)
		}
	}
	return runs
}

// checks returns a run's jobs, and the run itself if they do not tell how it stands. A job that waits for another is not listed yet.
func (r run) checks() []Check {
	if len(r.jobs) > 0 && (r.Result == Passed || r.Result == Skipped || namesWith(r.Result, r.jobs) != nil) {
		return r.jobs
	}
	whole := r.Check
	switch {
	case r.Raw == "action_required":
		whole.obstacle = "waits for somebody to approve its run"
	case r.Result == Failed && len(r.jobs) == 0:
		whole.obstacle = fmt.Sprintf("could not start (%s), as when %s is broken", r.Raw, r.file)
	case r.Result == Passed:
		whole.Result = Skipped // nothing has run
	}
	return append(slices.Clone(r.jobs), whole)
}
