package main

import (
	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/session"
)

func newStop(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop every live run",
		Long:  "Stop every live run, and wait until it has ended its checks and told Cursor to stop.",
		Args:  between(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return session.StopAll(cmd.Context(), a) },
	}
}
