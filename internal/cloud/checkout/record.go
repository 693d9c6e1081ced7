package checkout

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

// Record is enough to make a [Sealed] clone and its checkpoints again on another computer, since the same commit gives the same checkpoint.
type Record struct {
	// Surveyed has the oldest first.
	Surveyed []Surveyed `json:"surveyed"`
	// Refs has the commit of each ref that the clone keeps between rounds.
	Refs map[string]string `json:"refs"`
	// Branches are those that the remote had before the launch, as git lists them.
	Branches string `json:"branches,omitempty"`
}

// Surveyed is a commit that has a checkpoint.
type Surveyed struct {
	Commit     string `json:"commit"`
	Checkpoint string `json:"checkpoint"`
}

// surveyAndRecord leaves out of the comparison the earlier rounds whose commits could not be restored.
func (c *Checkout) surveyAndRecord(ctx context.Context, req orchestrator.SurveyRequest) (orchestrator.Survey, error) {
	isLost := func(checkpoint string) bool {
		return checkpoint != "" && !slices.ContainsFunc(c.surveyed, func(s Surveyed) bool { return s.Checkpoint == checkpoint })
	}
	if isLost(req.Previous) {
		req.Previous = req.Start
	}
	req.Failures = slices.DeleteFunc(slices.Clone(req.Failures), func(r orchestrator.RoundSummary) bool { return isLost(r.Checkpoint) })
	req.Edits = slices.DeleteFunc(slices.Clone(req.Edits), func(e orchestrator.Edit) bool { return isLost(e.From) || isLost(e.To) })
	survey, err := c.files.Survey(ctx, req)
	made := Surveyed{c.commitOf(ctx, "HEAD"), survey.Checkpoint}
	if err == nil && made.Commit != "" && !slices.Contains(c.surveyed, made) {
		c.surveyed = append(c.surveyed, made)
	}
	return survey, err
}

// Record says how the clone stands.
func (c *Checkout) Record(ctx context.Context) (Record, error) {
	record := Record{Surveyed: slices.Clone(c.surveyed), Refs: map[string]string{}}
	for _, ref := range []string{baseRef, ownRef, "HEAD"} {
		if commit := c.commitOf(ctx, ref); commit != "" {
			record.Refs[ref] = commit
		}
	}
	heads, _ := os.ReadFile(c.branchesFile()) // they may not have been had
	record.Branches = string(heads)
	return record, ctx.Err() // or a ref that could not be read would pass for one that is not there
}

// Restore brings a new clone to where a record was made.
func (c *Checkout) Restore(ctx context.Context, record Record) error {
	if record.Branches != "" {
		if err := textfile.WriteAtomically(c.branchesFile(), []byte(record.Branches), 0o600); err != nil {
			return err
		}
	}
	for _, s := range record.Surveyed {
		err := c.fetch(ctx, "origin", s.Commit, latestRef, 1, fetchTries)
		switch {
		case err == nil:
			_, err = c.surveyAt(ctx, s.Commit, orchestrator.SurveyRequest{})
		case s.Commit == record.Refs[baseRef] || !c.lacks(ctx, "origin", s.Commit): // which holds only if the remote answers
			err = fmt.Errorf("the commit %.7s, which the run has compared the work with, cannot be fetched again (%w)", s.Commit, err)
		default:
			err = nil
			c.opts.Warn(fmt.Sprintf("The commit %.7s of an earlier round is no longer in the repository, so the work is not compared with it.", s.Commit))
		}
		if err != nil {
			return err
		}
	}
	for ref, commit := range record.Refs {
		if c.commitOf(ctx, commit+"^{commit}") == "" {
			continue
		}
		if _, err := c.git.Run(ctx, "update-ref", "--no-deref", ref, commit); err != nil {
			return err
		}
	}
	_, err := c.git.Run(ctx, "update-ref", "-d", latestRef)
	return err
}
