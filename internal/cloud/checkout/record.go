package checkout

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

// Record is enough to make a [Sealed] clone and its checkpoints again on another computer, since the same commit gives the same checkpoint.
type Record struct {
	// Surveyed has the commits that have a checkpoint, oldest first.
	Surveyed []string `json:"surveyed"`
	// Refs has the commit of each ref that the clone keeps between rounds.
	Refs map[string]string `json:"refs"`
	// Branches are those that the remote had before the launch, as git lists them.
	Branches string `json:"branches,omitempty"`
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
	for _, commit := range slices.Concat(record.Surveyed, slices.Collect(maps.Values(record.Refs))) {
		if c.commitOf(ctx, commit+"^{commit}") != "" {
			continue
		}
		if err := c.fetch(ctx, "origin", commit, latestRef, 1, fetchTries); err != nil {
			return fmt.Errorf("the commit %.7s, which the run has compared the work with, cannot be fetched again (%w)", commit, err)
		}
	}
	for _, commit := range record.Surveyed {
		if _, err := c.surveyAt(ctx, commit, orchestrator.SurveyRequest{}); err != nil {
			return err
		}
	}
	for ref, commit := range record.Refs {
		if _, err := c.git.Run(ctx, "update-ref", "--no-deref", ref, commit); err != nil {
			return err
		}
	}
	_, err := c.git.Run(ctx, "update-ref", "-d", latestRef)
	return err
}
