package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/orchestrator"
)

// doneByRetry keeps a resume from doing a cloud task twice. It returns the end of a retry that
// has done the task, a zero End if there is none, or an error while a retry is under way.
func (s *session) doneByRetry(ctx context.Context, p *past) (orchestrator.End, error) {
	if end, _ := p.history.End(); s.link.Cloud == nil || end.Outcome == orchestrator.Done {
		return orchestrator.End{}, nil
	}
	launches, err := s.link.Cloud.Service.Ledger.Launches()
	if err != nil {
		return orchestrator.End{}, badInput(err)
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
			return orchestrator.End{}, badInputf("that run is being retried: wait for the retry, or end it with `autocursor stop`")
		} else if err != nil {
			return orchestrator.End{}, err
		}
		unlock()
	}
	return orchestrator.End{}, nil
}

func (s *session) endOfRetry(ctx context.Context, l cloud.Launch) (orchestrator.End, error) {
	if l.Active() && !l.Held {
		l, _, _ = s.link.Cloud.Service.Refresh(ctx, l) // if Cursor cannot be asked, it stays active
	}
	if l.Active() {
		return orchestrator.End{}, badInputf("that run is being retried by %s: wait for that, or end it with `autocursor cloud cancel`", l.Run)
	}
	retry, err := s.readPast(ctx, l.Log)
	if errors.Is(err, os.ErrNotExist) { // it was pruned
		return orchestrator.End{}, nil
	} else if err != nil {
		return orchestrator.End{}, badInputf("that run was retried by %s: %w", l.Run, err)
	}
	end, _ := retry.history.End()
	end.Log = l.Log
	return end, nil
}
