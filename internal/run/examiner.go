package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/check"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// examiner is the loop's [orchestrator.Examiner]: it runs checks in scratch copies of a workspace.
type examiner struct {
	*workspace.Workspace
	shell      check.Process
	inTerminal bool
}

func (e examiner) Try(ctx context.Context, req orchestrator.TrialRequest) (trial orchestrator.Trial, err error) {
	switch {
	case e.inTerminal:
		return trial, errors.New("checks run in Cursor's terminal")
	case strings.Contains(req.Command, e.shell.Dir):
		return trial, errors.New("the check names the project's own folder")
	}
	if req.Files == orchestrator.OwnFiles {
		trial.Check, err = e.shell.Check(ctx, orchestrator.CheckRequest{Round: req.Round, Command: req.Command})
		return trial, err
	}
	scratch, err := e.NewScratch(ctx, req)
	if err != nil {
		return trial, err
	}
	defer scratch.Remove() //nolint:errcheck // the next one removes what is left
	shell := e.shell
	shell.Dir, shell.ExtraEnv = scratch.Dir, slices.Concat(shell.ExtraEnv, scratch.Variables)
	trial.Check, err = shell.Check(ctx, orchestrator.CheckRequest{Round: req.Round, Command: req.Command})
	trial.SameAsOld, trial.Wrote = scratch.SameAsOld, req.Files == orchestrator.OldFiles && scratch.Changed(ctx)
	return trial, err
}
