package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/view"
)

const stopPatience = 30 * time.Second

func newStop(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop every live run",
		Long:  "Stop every live run, and wait until it has ended its checks and told Cursor to stop.",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := a.registry()
			if err != nil {
				return err
			}
			entries, err := runs.Entries()
			live := 0
			for _, e := range append(lists(runs).Flagged(), entries...) { // a list first, so that it starts no more
				switch failed := stopRun(cmd.Context(), e); {
				case errors.Is(failed, registry.ErrNotLive):
					continue
				case failed != nil:
					err = errors.Join(err, fmt.Errorf("%s: %w", e.Name, failed))
				default:
					fmt.Fprintln(a.out, "Stopped", view.Harmless(e.Log))
					if e.Channel == "hooks" {
						fmt.Fprintln(a.out, "Hooks cannot stop the agent, and its commands are no longer checked. If it is still at work, press the stop button in Cursor.")
					}
				}
				live++
			}
			if live == 0 && err == nil {
				fmt.Fprintln(a.out, "No run is live.")
			}
			return err
		},
	}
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
