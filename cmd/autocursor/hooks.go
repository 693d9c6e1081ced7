package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/hook"
)

func newHooks(a *cli.App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "hooks install|uninstall", Short: "Add autocursor's hooks, MCP server and rule to Cursor, or remove them", Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newHooksChange(a, "install", "Add them, and keep your own entries", hook.Install),
		newHooksChange(a, "uninstall", "Remove them, and keep your own entries", hook.Uninstall),
	)
	return cmd
}

func newHooksChange(a *cli.App, name, short string, change func(context.Context, *cli.App, hook.Options) error) *cobra.Command {
	var opts hook.Options
	cmd := &cobra.Command{
		Use: name, Short: short, Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return change(cmd.Context(), a, opts) },
	}
	cmd.Flags().StringVar(&opts.Scope, "scope", "user", "`WHERE`: user for every project, or project for one")
	cmd.Flags().StringVarP(&opts.Workspace, "workspace", "w", "", "the project's `DIR` (default: the current folder)")
	cmd.Flags().BoolVar(&opts.NoMCP, "no-mcp", false, "leave mcp.json alone")
	cmd.Flags().BoolVar(&a.JSON, "json", false, "print the changed files as JSON, and ask nothing")
	return cmd
}
