package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/view"
)

const stopPatience = 30 * time.Second

// StopAll stops every live run, and waits until each has ended.
func StopAll(ctx context.Context, a *cli.App) error {
	runs, err := a.Registry()
	if err != nil {
		return err
	}
	entries, err := runs.Entries()
	live := 0
	for _, e := range append(lists(runs).Flagged(), entries...) { // a list first, so that it starts no more
		switch failed := stopRun(ctx, e); {
		case errors.Is(failed, registry.ErrNotLive):
			continue
		case failed != nil:
			err = errors.Join(err, fmt.Errorf("%s: %w", e.Name, failed))
		default:
			fmt.Fprintln(a.Out, "Stopped", view.Harmless(e.Log))
			if e.Channel == link.ByHooks {
				fmt.Fprintln(a.Out, "Hooks cannot stop the agent, and its commands are no longer checked. If it is still at work, press the stop button in Cursor.")
			}
		}
		live++
	}
	if live == 0 && err == nil {
		fmt.Fprintln(a.Out, "No run is live.")
	}
	return err
}

func stopRun(ctx context.Context, e registry.Entry) error {
	if err := e.Send(ctx, registry.Request{Action: registry.Stop}); err != nil {
		return err
	}
	for deadline := time.Now().Add(stopPatience); e.Live(ctx); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("it was told to stop, and is still going after %s", stopPatience)
		}
	}
	return nil
}
