package checkout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/autocursor/autocursor/internal/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

// missedStart is kept for a run that began with the remote out of reach, and so may not have the commit that its agent began with.
type missedStart struct {
	At time.Time `json:"at"`
	// Checkpoint is that of the agent's true start, once it has been found.
	Checkpoint string `json:"checkpoint,omitempty"`
}

func (c *Checkout) startFile() string { return filepath.Join(c.root, "start.json") }

func (c *Checkout) keepStart(start missedStart) {
	data, _ := json.Marshal(start) // a time and a text
	if err := textfile.WriteAtomically(c.startFile(), data, 0o600); err != nil {
		c.warnOfStart(err)
	}
}

func (c *Checkout) warnOfStart(err error) {
	c.opts.Warn(fmt.Sprintf("The commit that the agent started from is not known (%v), so others' commits may show among its changes.", err))
}

// fromTrueStart has the work compared with the commit that the agent started from, if that was missed.
func (c *Checkout) fromTrueStart(ctx context.Context, branch string, req orchestrator.SurveyRequest) orchestrator.SurveyRequest {
	var start missedStart
	if data, err := os.ReadFile(c.startFile()); err != nil || json.Unmarshal(data, &start) != nil {
		return req
	}
	if start.Checkpoint == "" {
		survey, err := c.surveyStart(ctx, branch, start.At)
		if err != nil {
			c.warnOfStart(err)
			return req
		}
		start.Checkpoint = survey.Checkpoint
		c.keepStart(start)
	}
	if req.Previous == req.Start || req.Previous == req.Checked {
		req.Previous = start.Checkpoint
	}
	req.Start, req.Checked = start.Checkpoint, ""
	return req
}

// surveyStart finds where the agent's branch leaves the starting branch. A commit
// from after the run began does not count, since it may be the agent's own, merged since.
func (c *Checkout) surveyStart(ctx context.Context, branch string, began time.Time) (orchestrator.Survey, error) {
	for to, from := range map[string]string{latestRef: c.opts.Origin.ref(), workRef: "refs/heads/" + branch} {
		if err := c.fetch(ctx, "origin", from, to, latestDepth, fetchTries); err != nil {
			return orchestrator.Survey{}, err
		}
	}
	fork := ask(ctx, c.clone, "merge-base", workRef, latestRef)
	commit := ask(ctx, c.clone, "rev-list", "--max-count=1", "--first-parent", "--before="+began.Format(time.RFC3339), fork)
	if commit == "" {
		return orchestrator.Survey{}, errors.New("it is not among the latest commits of the starting branch")
	}
	return c.surveyAt(ctx, commit, orchestrator.SurveyRequest{})
}
