package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/autocursor/autocursor/internal/cloud"
)

// Branch is one of a repository's branches.
type Branch struct {
	Name      string `json:"name"`
	Commit    string `json:"commit"`
	Default   bool   `json:"default,omitempty"`
	Protected bool   `json:"protected,omitempty"`
}

// Branches lists them all, the default one first.
func (c *Client) Branches(ctx context.Context, repo cloud.Repo) ([]Branch, error) {
	usual, err := c.DefaultBranch(ctx, repo)
	if err != nil {
		return nil, err
	}
	listed, err := readAll(ctx, c, c.api.Repositories.ListBranchesIter(ctx, repo.Owner, repo.Name, &github.BranchListOptions{ListOptions: pageSize()}))
	branches := []Branch{}
	for _, b := range listed {
		branch, at := Branch{b.GetName(), b.GetCommit().GetSHA(), b.GetName() == usual, b.GetProtected()}, len(branches)
		if branch.Default {
			at = 0
		}
		branches = slices.Insert(branches, at, branch)
	}
	return branches, err
}

// DefaultBranch also shows that the repository can be seen.
func (c *Client) DefaultBranch(ctx context.Context, repo cloud.Repo) (string, error) {
	found, err := c.readRepository(ctx, repo)
	return found.GetDefaultBranch(), err
}

// branch returns the zero Branch if it is gone. For a renamed one, GitHub gives the new name.
func (c *Client) branch(ctx context.Context, repo cloud.Repo, name string) (Branch, error) {
	b, err := c.readBranch(ctx, repo, name)
	return Branch{Name: b.GetName(), Commit: b.GetCommit().GetSHA(), Protected: b.GetProtected()}, err
}

// readBranch returns nil if it is gone. The library's own call loses the cause of a refusal.
func (c *Client) readBranch(ctx context.Context, repo cloud.Repo, name string) (*github.Branch, error) {
	escaped := strings.ReplaceAll(url.PathEscape(name), "%2F", "/")
	b, err := request[*github.Branch](ctx, c, http.MethodGet, "repos/"+repo.Owner+"/"+repo.Name+"/branches/"+escaped, nil)
	if HasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	return b, err
}

// compare returns what head has and base has not, with every page of the commits. It is nil if GitHub cannot relate the two.
func (c *Client) compare(ctx context.Context, repo cloud.Repo, base, head string) (whole *github.CommitsComparison, err error) {
	for opts := new(pageSize()); ; {
		next := 0
		page, err := read(ctx, c, func() (*github.CommitsComparison, *github.Response, error) {
			page, resp, err := c.api.Repositories.CompareCommits(ctx, repo.Owner, repo.Name, base, head, opts)
			if err == nil {
				next = resp.NextPage
			}
			return page, resp, err
		})
		switch {
		case HasStatus(err, http.StatusNotFound):
			return nil, nil
		case err != nil:
			return nil, err
		case whole == nil:
			whole = page
		default:
			whole.Commits = append(whole.Commits, page.Commits...)
		}
		if next <= opts.Page || len(whole.Commits) > maxItems {
			return whole, nil
		}
		opts.Page = next
	}
}

// openPulls lists those with a head, as OWNER:BRANCH, or with a base.
func (c *Client) openPulls(ctx context.Context, repo cloud.Repo, head, base string) ([]*github.PullRequest, error) {
	opts := &github.PullRequestListOptions{State: "open", Head: head, Base: base, ListOptions: pageSize()}
	return readAll(ctx, c, c.api.PullRequests.ListIter(ctx, repo.Owner, repo.Name, opts))
}

// Work is what Cursor reports that an agent has pushed.
type Work struct {
	Repo cloud.Repo
	// Branch and PR, the address of the pull request, may be empty.
	Branch, PR string
}

// WorkOf returns what is known of a launch's work.
func WorkOf(l cloud.Launch) Work { return Work{l.Repo, l.Branch, l.PR} }

// Find returns the pull request that Cursor reports, or else the branch's open one. Its Number is 0 if there is none.
func (c *Client) Find(ctx context.Context, w Work) (Ref, error) {
	if err := c.CheckHost(w.Repo); err != nil || w.PR == "" && w.Branch == "" {
		return Ref{}, err
	}
	if w.PR != "" {
		ref, err := ParseRef(w.PR)
		if err == nil && !ref.Repo.Same(w.Repo) {
			return Ref{}, fmt.Errorf("the pull request %s is not in the run's repository, %s", ref.URL(), w.Repo)
		}
		return ref, err
	}
	open, err := c.openPulls(ctx, w.Repo, w.Repo.Owner+":"+w.Branch, "")
	if err != nil || len(open) == 0 {
		return Ref{}, err
	}
	return Ref{w.Repo, open[0].GetNumber()}, nil
}

// MergedCommit returns the last commit of the work's pull request if that is known to have been merged, and else "". Without a token it asks nobody.
func (c *Client) MergedCommit(ctx context.Context, w Work) string {
	if !c.hasToken {
		return ""
	}
	ref, err := c.Find(ctx, w)
	if err != nil || ref.Number == 0 {
		return ""
	}
	if pull, _ := c.pull(ctx, ref); pull.State == "merged" { // it is zero if it cannot be read
		return pull.Commit
	}
	return ""
}
