package list

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
)

const cancelTime = 10 * time.Minute

// AtWork returns the list's agents that the ledger has as still working. Once the list has
// ended, they are those whose own run could not cancel them in time, as when a rate limit was reached.
func (l *List) AtWork(ledger cloud.Ledger) ([]cloud.Launch, error) {
	launches, err := ledger.Launches()
	return slices.DeleteFunc(launches, func(x cloud.Launch) bool {
		// A task with no outcome is a killed process's that has not been resumed yet.
		return cloud.Ended(x.Status) || !slices.ContainsFunc(l.Jobs, func(j *Job) bool { return j.Log == x.Log && j.Log != "" && j.Outcome != "" })
	}), err
}

// Cancel cancels agents' runs, and waits out the rate limit to do so.
func Cancel(ctx context.Context, s cloud.Service, launches []cloud.Launch) (problems error) {
	ctx, cancel := context.WithTimeout(ctx, cancelTime)
	defer cancel()
	for _, launch := range launches {
		launch, run, err := s.Refresh(ctx, launch)
		if err == nil && run.ID != "" && !cloud.Ended(run.Status) {
			if err = s.API.Cancel(ctx, launch.AgentID, run.ID); err == nil {
				err = s.Ledger.Update(launch.AgentID, func(l *cloud.Launch) { l.Status = cloud.Cancelled })
			}
		}
		if err != nil && !cloud.HasCode(err, "run_not_cancellable") {
			problems = errors.Join(problems, fmt.Errorf("the cloud agent %s may still be at work (%w): cancel it with `autocursor cloud cancel`", launch.AgentID, err))
		}
	}
	return problems
}
