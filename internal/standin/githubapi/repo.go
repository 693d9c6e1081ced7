package githubapi

import (
	"os/exec"
	"strings"
	"time"
)

// Repo is all that the server knows.
type Repo struct {
	Name    string // OWNER/NAME
	Default string
	// Branches holds each one's commit, unless Remote, the path of a bare repository, does.
	Branches  map[string]string
	Remote    string
	Protected []string
	// Renamed holds branches' new names by their old ones.
	Renamed map[string]string
	Pulls   map[int]*Pull
	// Checks and Statuses are by commit.
	Checks   map[string][]Check
	Statuses map[string][]Status
	// PageSize, if set, makes pages shorter than was asked for.
	PageSize int
	// Before, if set, is called before each request is answered.
	Before func(r *Repo, endpoint string)
}

// Pull is a pull request.
type Pull struct {
	Title, Head, Base         string
	Closed, Merged, Conflicts bool
	// Commit is the head's, where that is not the branch's tip.
	Commit string
	// HeadRepo and BaseRepo are the repository's own name, unless they are set. ForkGone makes the head's null.
	HeadRepo, BaseRepo string
	ForkGone           bool
	Reviews            []Review
	Comments           []Comment
}

// Check is a check run. With no Conclusion it is in progress. With a Log it is a job of GitHub Actions.
type Check struct {
	ID                                         int
	Name, Conclusion, Summary, Annotation, Log string
}

// Status is a commit status.
type Status struct{ Context, State, Description, URL string }

// Review is a review. With no User, its account has been deleted.
type Review struct {
	ID                             int
	User, Association, State, Body string
	At                             time.Time
}

// Comment is an inline comment, of the review with that id.
type Comment struct {
	ID, Review, Line                    int
	User, Association, Path, Hunk, Body string
	At                                  time.Time
}

// Tips returns each branch's commit.
func (r *Repo) Tips() map[string]string {
	if r.Remote == "" {
		return r.Branches
	}
	tips := map[string]string{}
	out, _ := exec.Command("git", "--git-dir", r.Remote, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads").Output()
	for line := range strings.Lines(string(out)) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[name] = commit
	}
	return tips
}

func (r *Repo) remove(branch string) error {
	if delete(r.Branches, branch); r.Remote == "" {
		return nil
	}
	return exec.Command("git", "--git-dir", r.Remote, "update-ref", "-d", "refs/heads/"+branch).Run()
}
