package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/view"
)

func newStatus(a *app) *cobra.Command {
	var channel string
	var watch, asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what Cursor is doing now",
		Long:  "Show what Cursor is doing now. It only looks: no key is pressed and no window is raised.",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			l, err := a.connect(cmd.Context(), link.Options{Config: cfg, Channel: channel, Note: func(n cursor.Note) {
				switch n.Kind {
				case cursor.NoteWarning:
					a.warn(n.Text)
				case cursor.NoteSwitch:
					fmt.Fprintln(a.err, view.Harmless(fmt.Sprintf("Switched from %s to %s: %s", n.From, n.To, n.Text)))
				}
			}})
			if err != nil {
				return err
			}
			defer l.Close()
			return a.showStates(cmd.Context(), l.Channel, watch, asJSON)
		},
	}
	addChannelFlag(cmd, &channel)
	cmd.Flags().BoolVar(&watch, "watch", false, "go on, and show each change")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the State as JSON")
	return cmd
}

func (a *app) showStates(ctx context.Context, channel cursor.Channel, watch, asJSON bool) error {
	shown := ""
	for {
		state, err := channel.Read(ctx)
		if err != nil {
			return err
		}
		if gist := gistOf(state); gist != shown {
			shown = gist
			if err := a.printState(state, asJSON); err != nil || !watch {
				return err
			}
		}
		if err := channel.Wait(ctx); err != nil {
			return err
		}
	}
}

// gistOf is a State less what changes at every reading.
func gistOf(s cursor.State) string {
	s.LastExtractionAt, s.ProgressAt, s.ConsecutiveExtractionFailures = time.Time{}, time.Time{}, 0
	data, err := json.Marshal(s)
	return fmt.Sprint(string(data), err)
}

func (a *app) printState(state cursor.State, asJSON bool) error {
	if asJSON {
		return a.printJSON(state)
	}
	view.On(a.out).State(state)
	return nil
}
