package session

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/fleet"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/orchestrator"
)

// Retry starts a run with the task, the checks and the budgets of an earlier one.
func Retry(ctx context.Context, a *cli.App, opts Options, again fleet.Retry) error {
	runs, err := a.Registry()
	if err != nil {
		return err
	}
	// The ledger hears of a retry only at its launch, which comes after the first checks.
	unlock, err := runs.Lock("retry", again.Of.AgentID, fmt.Sprintf("process %d", os.Getpid()))
	if errors.As(err, new(*registry.BusyError)) {
		return cli.BadInputf("%s is being retried already: wait for that, or end it with `autocursor stop`", again.Of.AgentID)
	} else if err != nil {
		return err
	}
	defer unlock()
	first := again.Start
	setUpAs(a, first.Workspace, first.Setup, &opts)
	opts.Cloud.RetryOf, opts.Cloud.Queue = again.Of.AgentID, false
	s, err := openWatched(ctx, a, opts, alone{}, first.Checks)
	if err != nil {
		return err
	}
	defer s.close()
	return cli.ExitWith(s.start(ctx, first.Settings))
}

// doneMeanwhile keeps a resume from doing a cloud task twice. It returns the end of a retry that
// has done the task, a zero End if there is none, or an error while a retry is under way.
func (s inCloud) doneMeanwhile(ctx context.Context, p *past) (orchestrator.End, error) {
	if end, _ := p.history.End(); end.Outcome == orchestrator.Done {
		return orchestrator.End{}, nil
	}
	launches, err := s.agent.Service.Ledger.Launches()
	if err != nil {
		return orchestrator.End{}, cli.BadInput(err)
	}
	tries := map[string]bool{}
	for i := len(launches) - 1; i >= 0; i-- { // oldest first, for the retries of retries
		l := launches[i]
		isRetry := tries[l.RetryOf]
		if !isRetry && l.Log != p.path && l.Log != p.history.Start().Log {
			continue
		}
		if tries[l.AgentID] = true; isRetry {
			if end, err := s.endOfRetry(ctx, l); err != nil || end.Outcome == orchestrator.Done {
				return end, err
			}
		}
		// The ledger hears of a retry only at its launch.
		unlock, err := s.runs.Lock("retry", l.AgentID, fmt.Sprintf("process %d", os.Getpid()))
		if errors.As(err, new(*registry.BusyError)) {
			return orchestrator.End{}, cli.BadInputf("that run is being retried: wait for the retry, or end it with `autocursor stop`")
		} else if err != nil {
			return orchestrator.End{}, err
		}
		unlock()
	}
	return orchestrator.End{}, nil
}

func (s inCloud) endOfRetry(ctx context.Context, l cloud.Launch) (orchestrator.End, error) {
	if l.Active() && !l.Held {
		l, _, _ = s.agent.Service.Refresh(ctx, l) // if Cursor cannot be asked, it stays active
	}
	if l.Active() {
		return orchestrator.End{}, cli.BadInputf("that run is being retried by %s: wait for that, or end it with `autocursor cloud cancel`", l.Run)
	}
	retry, err := readPast(ctx, s.App, l.Log)
	if errors.Is(err, os.ErrNotExist) { // it was pruned
		return orchestrator.End{}, nil
	} else if err != nil {
		return orchestrator.End{}, cli.BadInputf("that run was retried by %s: %w", l.Run, err)
	}
	end, _ := retry.history.End()
	end.Log = l.Log
	return end, nil
}
