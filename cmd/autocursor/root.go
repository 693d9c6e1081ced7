package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/autocursor/autocursor/internal/channel"
	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/text/prose"
)

func newRoot(a *cli.App) *cobra.Command {
	root := &cobra.Command{
		Use:   "autocursor",
		Short: "Give Cursor a task and walk away",
		Long: "autocursor prompts Cursor as a person would, waits, reads the answer, runs the tests,\n" +
			"writes a better prompt, and repeats until the tests really pass.",
		Example:       `  autocursor run --input "Build a Flask todo app"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			if like := cmd.SuggestionsFor(args[0]); len(like) > 0 {
				return cli.BadInputf("there is no command %q: did you mean %s?", args[0], strings.Join(like, " or "))
			}
			return cli.BadInputf("there is no command %q: see `autocursor --help`", args[0])
		},
		SuggestionsMinimumDistance: 2,
	}
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetFlagErrorFunc(usageError)
	root.PersistentFlags().StringVar(&a.ConfigPath, "config", "", "the configuration `FILE` to use")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Running:", []*cobra.Command{newRun(a), newTasks(a), newResume(a), newStop(a), newCloud(a)}},
		{"Afterwards:", []*cobra.Command{newRuns(a), newReplay(a), newDiff(a), newRollback(a)}},
		{"Setting up:", []*cobra.Command{newOpen(a), newDoctor(a), newCalibrate(a), newHooks(a), newAgent(a), newConfig(a)}},
		{"From a phone:", []*cobra.Command{newServe(a), newPair(a)}},
		{"Looking:", []*cobra.Command{newStatus(a), newRead(a), newModels(a), newPolicy(a), newMemory(a)}},
		{"For Cursor to run:", []*cobra.Command{newHook(a), newMCP(a)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// release is set by the linker in a release's build.
var release string

// version is the release's, or else the one that Go made from the module's tag or commit.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func usageError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok && bad.GetFlag().Value.Type() == "duration" {
		err = fmt.Errorf("--%s: %q is not a time: write it with a unit, such as 90m or 8h", bad.GetFlag().Name, bad.GetValue())
	}
	return cli.BadInputf("%w\nSee `%s --help`.", err, cmd.CommandPath())
}

// between accepts from least to most arguments.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("an argument is missing: %s", cmd.UseLine()))
		case len(args) > most && cmd.Flags().Lookup("input") != nil:
			return usageError(cmd, fmt.Errorf("unexpected argument %q: give the task with --input, in quotes", args[most]))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}

func addChannelFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "channel", channel.Auto, "the `CHANNEL` by which to reach Cursor: "+channel.Auto+", "+prose.List(channel.Names(nil), "or"))
	names := append([]string{channel.Auto}, channel.Names(nil)...)
	_ = cmd.RegisterFlagCompletionFunc("channel", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
