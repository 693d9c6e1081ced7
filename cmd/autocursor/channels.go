package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/link"
)

func addChannelFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "channel", link.Auto, "the `CHANNEL` by which to reach Cursor: auto or screen")
}

func connect(ctx context.Context, opts link.Options) (*link.Link, error) {
	l, err := link.Open(ctx, opts)
	return l, badInput(err)
}
