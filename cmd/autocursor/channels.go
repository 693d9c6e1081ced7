package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/view"
)

func addChannelFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "channel", link.Auto, "the `CHANNEL` by which to reach Cursor: auto, screen, cdp, hooks, acp or cloud")
}

func (a *app) connect(ctx context.Context, opts link.Options) (*link.Link, error) {
	if a.canAsk() {
		opts.Choose = a.chooseWindow
	}
	opts.SignIn = a.signInByLink()
	l, err := link.Open(ctx, opts)
	return l, badInput(err)
}

func (a *app) chooseWindow(ctx context.Context, windows []cursor.Window) (string, error) {
	fmt.Fprintln(a.err, "Several Cursor windows are open:")
	for i, w := range windows {
		fmt.Fprintf(a.err, "  %d  %s\n", i+1, view.Harmless(w.Title))
	}
	n, err := strconv.Atoi(a.ask(ctx, fmt.Sprintf("Which one? [1-%d]", len(windows))))
	if err != nil || n < 1 || n > len(windows) {
		return "", errors.New("no window was chosen: name the project with --workspace")
	}
	return windows[n-1].ID, nil
}
