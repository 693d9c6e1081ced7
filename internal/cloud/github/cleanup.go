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

// Ownership is what Cursor and the run say of an agent, on which a cleanup rests.
type Ownership struct {
	Work
	// Start is the branch that the agent started from. Existed means that the one it pushed to was there before it.
	Start   string
	Existed bool
	// Seen is the branch's commit after the agent's last turn, or "" if no run has seen it make the branch.
	Seen string
	// Named is the start of a commit that the user has said may go, whoever has made it.
	Named  string
	Active bool
}

// OwnershipFunc asks Cursor again each time.
type OwnershipFunc func(context.Context) (Ownership, error)

// Cleanup is what will go.
type Cleanup struct {
	Repo   cloud.Repo `json:"repository"`
	Branch string     `json:"branch"`
	// Commit is the branch's tip, from which it can be made again. It is empty if the branch is gone already.
	Commit string `json:"commit,omitempty"`
	// Close is the number of the pull request to close, or 0.
	Close int `json:"close,omitempty"`
}

// Empty reports whether nothing is left to do.
func (c Cleanup) Empty() bool { return c.Commit == "" && c.Close == 0 }

// Cleaned is what has gone.
type Cleaned struct {
	Closed  bool `json:"closed"`
	Deleted bool `json:"deleted"`
}

// Refusal is a reason why a cleanup is not safe.
type Refusal struct {
	Reason string `json:"reason"`
	// Commit is set if the user may overrule it by naming that commit, and Compare is the page with all that would then go.
	Commit  string `json:"commit,omitempty"`
	Compare string `json:"compare,omitempty"`
}

func (r *Refusal) Error() string {
	text := "the cleanup is refused, because " + r.Reason
	if r.Commit != "" {
		text += fmt.Sprintf(". Look at %s and, if all of that may go, add --commit %s", r.Compare, r.Commit)
	}
	return text
}

// Refuse returns a [*Refusal].
func Refuse(format string, args ...any) error { return &Refusal{Reason: fmt.Sprintf(format, args...)} }

// PlanCleanup says what would go, or gives a [*Refusal]. It changes nothing.
func (c *Client) PlanCleanup(ctx context.Context, ask OwnershipFunc) (Cleanup, error) {
	owned, err := ask(ctx)
	if err != nil {
		return Cleanup{}, err
	}
	if err := owned.validate(); err != nil {
		return Cleanup{}, err
	}
	plan := Cleanup{Repo: owned.Repo, Branch: owned.Branch}
	usual, err := c.DefaultBranch(ctx, owned.Repo)
	if err != nil {
		return plan, err
	}
	if usual == "" || usual == owned.Branch {
		return plan, Refuse("%s is, or may be, the repository's default branch", owned.Branch)
	}
	pull, err := c.ownedPull(ctx, owned)
	if err != nil {
		return plan, err
	}
	if err := c.validateOtherPulls(ctx, owned, pull.Number); err != nil {
		return plan, err
	}
	branch, err := c.branch(ctx, owned.Repo, owned.Branch) // late, since it is what changes soonest
	plan.Commit = branch.Commit
	if pull.State == "open" {
		plan.Close = pull.Number
	}
	switch {
	case err != nil || branch == (Branch{}):
		return plan, err
	case branch.Name != owned.Branch:
		return plan, Refuse("%s has been renamed to %s", owned.Branch, branch.Name)
	case branch.Protected:
		return plan, Refuse("%s is protected", owned.Branch)
	case pull.Number > 0 && pull.Commit != branch.Commit:
		return plan, Refuse("%s has new commits that pull request #%d does not show", owned.Branch, pull.Number)
	}
	return plan, c.validateCommits(ctx, owned, cmp.Or(owned.Start, usual), branch.Commit, pull.State == "merged")
}

// validateCommits refuses a branch that may hold work other than the agent's, since a name says nothing of that.
func (c *Client) validateCommits(ctx context.Context, owned Ownership, start, tip string, merged bool) error {
	if owned.Named != "" && strings.HasPrefix(tip, owned.Named) {
		return nil
	}
	ahead, err := c.compare(ctx, owned.Repo, start, tip)
	if err != nil {
		return err
	}
	var doubt string
	switch people := authorsOf(ahead); {
	case owned.Named != "":
		doubt = fmt.Sprintf("%s is at %.7s, and not at %s", owned.Branch, tip, owned.Named)
	case owned.Seen == "":
		doubt = "no run has seen the agent make " + owned.Branch
	case merged || ahead != nil && len(ahead.Commits) == 0: // nothing would be lost
		return nil
	case tip != owned.Seen:
		doubt = fmt.Sprintf("%s has new commits since the run last saw it, at %.7s", owned.Branch, owned.Seen)
	case len(people) > 1:
		doubt = fmt.Sprintf("%s has commits by more than one person (%.300s)", owned.Branch, strings.Join(people, ", "))
	default:
		return nil
	}
	return &Refusal{doubt, fmt.Sprintf("%.12s", tip), fmt.Sprintf("%s/compare/%s...%.12s", owned.Repo.URL(), start, tip)}
}

// authorsOf returns who has made the commits. One that somebody has amended or rebased is theirs too.
func authorsOf(ahead *github.CommitsComparison) (people []string) {
	for _, commit := range ahead.GetCommits() {
		who := commit.GetCommit().GetAuthor().GetEmail()
		if by := commit.GetCommit().GetCommitter().GetEmail(); by != who {
			who += " through " + by
		}
		if !slices.Contains(people, who) {
			people = append(people, who)
		}
	}
	return people
}

func (o Ownership) validate() error {
	switch {
	case o.Active:
		return Refuse("a run is still at work on the branch: wait for it, or end it with `autocursor cloud cancel`")
	case o.Branch == "":
		return Refuse("Cursor reports no branch for this agent")
	case cloud.CheckBranch(o.Branch) != nil:
		return Refuse("what Cursor reports, %.200q, is not a branch's name", o.Branch)
	case o.Existed:
		return Refuse("the agent worked on a branch that was there before it")
	case o.Branch == strings.TrimPrefix(o.Start, "refs/heads/"):
		return Refuse("%s is the branch that the agent started from", o.Branch)
	}
	return nil
}

// ownedPull returns the zero Pull if Cursor reports none.
func (c *Client) ownedPull(ctx context.Context, owned Ownership) (Pull, error) {
	if owned.PR == "" {
		return Pull{}, nil
	}
	ref, err := c.Find(ctx, owned.Work)
	if err != nil {
		return Pull{}, Refuse("%v", err)
	}
	pull, err := c.pull(ctx, ref)
	switch ours := owned.Repo.Owner + "/" + owned.Repo.Name; {
	case err != nil:
		return pull, err
	case !strings.EqualFold(pull.baseRepo, ours):
		return pull, Refuse("pull request #%d is not in the run's repository, %s", pull.Number, owned.Repo)
	case !strings.EqualFold(pull.headRepo, ours):
		return pull, Refuse("the branch of pull request #%d is in another repository", pull.Number)
	case pull.Base == owned.Branch:
		return pull, Refuse("%s is the base of pull request #%d", owned.Branch, pull.Number)
	case pull.Branch != owned.Branch:
		return pull, Refuse("pull request #%d is of the branch %s, and Cursor reports %s", pull.Number, pull.Branch, owned.Branch)
	}
	return pull, nil
}

func (c *Client) validateOtherPulls(ctx context.Context, owned Ownership, own int) error {
	from, err := c.openPulls(ctx, owned.Repo, owned.Repo.Owner+":"+owned.Branch, "")
	if err != nil {
		return err
	}
	into, err := c.openPulls(ctx, owned.Repo, "", owned.Branch)
	for _, p := range slices.Concat(from, into) {
		if p.GetNumber() != own {
			return Refuse("the open pull request #%d, which is not this agent's, uses %s", p.GetNumber(), owned.Branch)
		}
	}
	return err
}

// CleanUp carries out a plan that the user has agreed to. Before each of its two steps
// it reads everything again, and stops unless the plan still holds.
func (c *Client) CleanUp(ctx context.Context, ask OwnershipFunc, agreed Cleanup) (done Cleaned, err error) {
	now, err := c.confirm(ctx, ask, agreed)
	if err == nil && now.Close > 0 {
		if _, _, err := c.api.PullRequests.Edit(ctx, now.Repo.Owner, now.Repo.Name, now.Close, &github.PullRequest{State: new("closed")}); err != nil {
			return done, fmt.Errorf("closing pull request #%d: %w", now.Close, c.explain(err))
		}
		done.Closed, agreed.Close = true, 0
		now, err = c.confirm(ctx, ask, agreed)
	}
	if err != nil || now.Commit == "" {
		return done, err
	}
	if _, err := c.api.Git.DeleteRef(ctx, now.Repo.Owner, now.Repo.Name, "heads/"+now.Branch); err != nil {
		// The answer may be lost, and a 422 stands for a branch that is gone as well as for a rule against it.
		failure := c.explain(err)
		if left, err := c.branch(ctx, now.Repo, now.Branch); err != nil || left != (Branch{}) || failure.Status == http.StatusNotFound {
			return done, fmt.Errorf("deleting %s: %w", now.Branch, failure)
		}
	}
	done.Deleted = true
	return done, nil
}

func (c *Client) confirm(ctx context.Context, ask OwnershipFunc, agreed Cleanup) (Cleanup, error) {
	now, err := c.PlanCleanup(ctx, ask)
	switch {
	case err != nil:
		return now, err
	case !now.Repo.Same(agreed.Repo) || now.Branch != agreed.Branch:
		return now, Refuse("Cursor now reports the branch %s, and no longer %s", now.Branch, agreed.Branch)
	case now.Commit != "" && now.Commit != agreed.Commit:
		return now, Refuse("%s has got new commits in the meantime", now.Branch)
	case now.Close > 0 && now.Close != agreed.Close:
		return now, Refuse("pull request #%d has been opened in the meantime", now.Close)
	}
	return now, nil
}
