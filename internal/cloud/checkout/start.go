package checkout

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

// laterStart is the checkpoint of a start other than the run's baseline.
type laterStart struct {
	Commit     string `json:"commit"`
	Checkpoint string `json:"checkpoint"`
}

// startOfWork returns the commit that the agent's work is compared with: the last that it shares with the starting branch,
// so that nobody else's work is taken for its own. That is not the baseline if the launch had to wait, or the agent has merged or rebased.
func (c *Checkout) startOfWork(ctx context.Context) string {
	fork := c.git.Query(ctx, "merge-base", workRef, latestRef)
	if own := c.firstOwnCommit(ctx); own != "" && c.isAncestor(ctx, own, latestRef) { // its work stays its work when it is merged
		fork = c.commitOf(ctx, own+"^")
	}
	if fork != "" {
		return fork
	}
	if !c.isAncestor(ctx, baseRef, workRef) {
		c.opts.Warn("The commit that the agent started from is not among the last " + strconv.Itoa(latestDepth) + ", so others' commits may show among its changes.")
	}
	return c.commitOf(ctx, baseRef)
}

// firstOwnCommit goes back along the agent's branch to its launch, and returns the oldest commit by the author of the latest.
func (c *Checkout) firstOwnCommit(ctx context.Context) (first string) {
	author, launched := "", c.opts.Launched().Unix()
	for line := range strings.Lines(c.git.Query(ctx, "log", "--first-parent", "--no-merges", "--no-show-signature", "--format=%H %ct <%ae>", workRef)) {
		commit, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		seconds, by, _ := strings.Cut(rest, " ")
		if at, _ := strconv.ParseInt(seconds, 10, 64); at <= launched {
			break
		}
		if author == "" || by == author {
			first, author = commit, by
		}
	}
	return first
}

func (c *Checkout) isAncestor(ctx context.Context, commit, of string) bool {
	_, err := c.git.Run(ctx, "merge-base", "--is-ancestor", commit, of)
	return err == nil
}

// compareFrom has a survey compare the work with a commit.
func (c *Checkout) compareFrom(ctx context.Context, commit string, req orchestrator.SurveyRequest) (orchestrator.SurveyRequest, error) {
	if commit == c.commitOf(ctx, baseRef) {
		return req, nil
	}
	var start laterStart
	file := filepath.Join(c.root, "start.json")
	if textfile.ReadJSON(file, &start) != nil || start.Commit != commit {
		survey, err := c.surveyAt(ctx, commit, orchestrator.SurveyRequest{})
		if err != nil {
			return req, err
		}
		start = laterStart{commit, survey.Checkpoint}
		_ = textfile.SaveJSON(file, start) // without it, the next round surveys the commit again
	}
	if req.Previous == req.Start || req.Previous == req.Checked {
		req.Previous = start.Checkpoint
	}
	req.Start, req.Checked = start.Checkpoint, ""
	return req, nil
}

// change is a path that the agent has changed, from the top of the repository.
type change struct {
	path        string
	status      byte // git's letter, such as D
	isSubmodule bool
}

func (c *Checkout) changesSince(ctx context.Context, start string) (changes []change, err error) {
	items, err := c.git.List(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", start, workRef)
	for pair := range slices.Chunk(items, 2) {
		if fields := strings.Fields(pair[0]); len(pair) == 2 && len(fields) == 5 { // both modes, both objects and the status
			changes = append(changes, change{pair[1], fields[4][0], fields[1] == "160000"})
		}
	}
	return changes, err
}

func (c *Checkout) branchesFile() string { return filepath.Join(c.root, "branches") }

// recordBranches records which branches the remote has before the launch. If that fails, no branch is known to be the agent's.
func (c *Checkout) recordBranches(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lsRemoteTimeout)
	defer cancel()
	if heads, err := c.git.Run(ctx, "ls-remote", "--heads", "origin"); err == nil {
		_ = textfile.WriteAtomically(c.branchesFile(), []byte(heads), 0o600)
	}
}

// reportWork tells of the commit that has just been fetched.
func (c *Checkout) reportWork(branch string) {
	if heads, err := os.ReadFile(c.branchesFile()); err == nil {
		c.opts.Fetched(branch, c.work, slices.Contains(strings.Fields(string(heads)), "refs/heads/"+branch))
	}
}
