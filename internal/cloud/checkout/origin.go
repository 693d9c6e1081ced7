package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
)

const lsRemoteTimeout = 20 * time.Second

// Origin is where a cloud agent starts, and how this machine gets at it.
type Origin struct {
	Repo cloud.Repo
	// Branch is "" for a default branch whose name cannot be had.
	Branch string

	url string // as git fetches it, perhaps with credentials
	// These are set if the user's folder is in a clone of Repo.
	top, prefix, remote string
	// token is set for a clone that is [Sealed].
	token string
}

// Find takes the repository and the branch that are not named from the clone that dir is in, and
// says what the user should know. Only an allowed repository is contacted, and the clone is only read.
func Find(ctx context.Context, dir, repo, branch string, allowed cloud.Allowed) (o Origin, warnings []string, err error) {
	if branch != "" {
		if err := cloud.CheckBranch(branch); err != nil {
			return o, nil, fmt.Errorf("--branch: %w", err)
		}
	}
	current, tracked := currentBranch(ctx, dir)
	if o, err = choose(ctx, dir, repo, tracked); err != nil {
		return o, nil, err
	}
	if err := allowed.Check(o.Repo); err != nil {
		return o, nil, err
	}
	o.Branch = branch
	if branch == "" && o.IsHere() {
		o.Branch = current
		if tracked == o.remote {
			o.Branch = cmp.Or(strings.TrimPrefix(gitIn(dir).Query(ctx, "config", "branch."+current+".merge"), "refs/heads/"), current)
		}
	}
	own := o.IsHere() && (branch == "" || branch == current)
	tip, warning := o.lookUpBranch(ctx, dir)
	if warning != "" {
		warnings = append(warnings, warning)
	}
	if own {
		warnings = append(warnings, o.unpushed(ctx, dir, tip)...)
	}
	return o, warnings, ctx.Err()
}

// RepoOf returns the repository that [Find] would take, or the zero Repo. It contacts nobody.
func RepoOf(ctx context.Context, dir, named string) cloud.Repo {
	_, tracked := currentBranch(ctx, dir)
	o, _ := choose(ctx, dir, named, tracked)
	return o.Repo
}

func currentBranch(ctx context.Context, dir string) (name, remote string) {
	name = gitIn(dir).Query(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	return name, gitIn(dir).Query(ctx, "config", "branch."+name+".remote")
}

// choose finds the remote of the named repository, or else the one that the user works with.
func choose(ctx context.Context, dir, named, tracked string) (o Origin, err error) {
	if named != "" {
		if o.Repo, err = cloud.ParseRepo(named); err != nil {
			return o, fmt.Errorf("--repo: %w", err)
		}
	}
	remotes := strings.Fields(gitIn(dir).Query(ctx, "remote"))
	for _, remote := range append([]string{tracked, "origin"}, remotes...) {
		if !slices.Contains(remotes, remote) {
			continue
		}
		url := gitIn(dir).Query(ctx, "remote", "get-url", "--", remote)
		repo, err := cloud.ParseRepo(gitIn(dir).Query(ctx, "config", "remote."+remote+".url"))
		if expanded, failure := cloud.ParseRepo(url); failure == nil && (err != nil || !strings.Contains(repo.Host, ".")) { // a short form of the user's own
			repo, err = expanded, nil
		}
		if named == "" && err != nil {
			return o, fmt.Errorf("the remote %s: %w, with --repo", remote, err)
		}
		if err == nil && (named == "" || repo.Same(o.Repo)) {
			return Origin{Repo: repo, url: url, remote: remote, top: gitIn(dir).Query(ctx, "rev-parse", "--show-toplevel"), prefix: gitIn(dir).Query(ctx, "rev-parse", "--show-prefix")}, nil
		}
	}
	o.url = o.Repo.URL()
	if named == "" {
		return o, errors.New("a cloud agent works on a pushed repository, and " + dir + " has no git remote: push it, or name one with --repo OWNER/NAME")
	}
	return o, nil
}

// lookUpBranch returns the branch's commit on the remote, and names the default branch if none is named.
func (o *Origin) lookUpBranch(ctx context.Context, dir string) (tip, warning string) {
	ctx, cancel := context.WithTimeout(ctx, lsRemoteTimeout)
	defer cancel()
	out, err := gitIn(dir).Run(ctx, "ls-remote", "--symref", "--", o.url, o.ref())
	if err != nil {
		return "", fmt.Sprintf("%s cannot be reached from here (%v). Cursor may reach it, but a round passes only once its branch can be fetched.", o.Repo, err)
	}
	for line := range strings.Lines(out) {
		switch fields := strings.Fields(line); {
		case len(fields) == 3 && fields[2] == "HEAD":
			o.Branch = strings.TrimPrefix(fields[1], "refs/heads/")
		case len(fields) == 2 && tip == "":
			tip = fields[0]
		}
	}
	if tip == "" {
		return "", fmt.Sprintf("The branch %s has not been pushed to %s, so Cursor is likely to refuse it.", o.Branch, o.Repo)
	}
	return tip, ""
}

// IsHere reports whether the user's folder is in a clone of the repository.
func (o Origin) IsHere() bool { return o.remote != "" }

func (o Origin) ref() string {
	if o.Branch == "" {
		return "HEAD"
	}
	return "refs/heads/" + o.Branch
}

// lastFetched is the user's own copy of the branch as it was pushed.
func (o Origin) lastFetched() string {
	return "refs/remotes/" + o.remote + "/" + cmp.Or(o.Branch, "HEAD")
}

func (o Origin) unpushed(ctx context.Context, dir, tip string) (warnings []string) {
	ahead := gitIn(dir).Query(ctx, "rev-list", "--count", cmp.Or(tip, o.lastFetched())+"..HEAD")
	if ahead == "" { // the remote has commits that this clone has not
		ahead = gitIn(dir).Query(ctx, "rev-list", "--count", o.lastFetched()+"..HEAD")
	}
	if ahead != "" && ahead != "0" {
		warnings = append(warnings, "The agent will not see commits that have not been pushed: there are "+ahead+".")
	}
	if gitIn(dir).Query(ctx, "status", "--porcelain") != "" {
		warnings = append(warnings, "The agent will not see the changes here that have not been committed and pushed.")
	}
	return warnings
}

// FetchHere brings a branch's commits into the user's clone, without making or moving any ref, and returns its tip.
// With "" it takes the starting branch.
func (o Origin) FetchHere(ctx context.Context, branch string) (tip string, err error) {
	if branch != "" {
		if err := cloud.CheckBranch(branch); err != nil {
			return "", err
		}
		o.Branch = branch
	}
	listed, err := gitIn(o.top).Run(ctx, "ls-remote", "--", o.url, o.ref())
	if err == nil {
		_, err = gitIn(o.top).Run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--", o.url, o.ref())
	}
	tip, _, _ = strings.Cut(listed, "\t")
	return tip, err
}
