package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/hook"
)

// newHook is there for the help. A call never gets as far as the parser of flags: see isHook.
func newHook(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use: "hook", Short: "Answer one of Cursor's hooks (Cursor runs this)", DisableFlagParsing: true,
		Run: func(cmd *cobra.Command, _ []string) { hook.Answer(cmd.Context(), a.In, a.Out) },
	}
}

// isHook looks past any flags, since Cursor takes a usage error's exit code for an order to block the user.
func isHook(args []string) bool {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || args[i-1] != "--config") {
			return arg == "hook" && !slices.Contains(args[:i], "--help")
		}
	}
	return false
}
