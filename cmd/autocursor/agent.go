package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/agentinstall"
	"github.com/autocursor/autocursor/internal/platform/ide/agentcli"
)

func newAgent(a *cli.App) *cobra.Command {
	install := &cobra.Command{
		Use:   "install",
		Short: "Download it into the state folder, unless you have it",
		Long: "Download a pinned build of Cursor's command-line agent, check its size and SHA-256, and unpack it into\n" +
			"autocursor's state folder. That needs about 750 MB. If you have installed the agent yourself, runs use\n" +
			"yours, and nothing is downloaded.\n\n" +
			"It does this on Linux. Elsewhere it prints Cursor's own instructions, and exits with 2.",
		Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return agentinstall.Run(cmd.Context(), a, agentinstall.Options{GOOS: runtime.GOOS, Build: agentcli.Pinned(runtime.GOOS, runtime.GOARCH)})
		},
	}
	install.Flags().BoolVar(&a.JSON, "json", false, "print the result as JSON")
	cmd := &cobra.Command{
		Use: "agent install", Short: "Install Cursor's command-line agent, for runs with no window", Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(install)
	return cmd
}
