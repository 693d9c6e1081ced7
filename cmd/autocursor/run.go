package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/pulls"
	"github.com/autocursor/autocursor/internal/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

type runFlags struct {
	sessionFlags
	input, inputFile, tasks     string
	parallel                    int
	checks                      []string
	continueChat, knownFailures bool
	prChecks                    bool
}

func newRun(a *app) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run (-i TEXT | -f FILE | --tasks PLAN.md) [flags]",
		Short: "Give Cursor a task, and go round until the tests pass",
		Example: `  autocursor run -i "Build a Flask todo app"
  autocursor run -f task.md --check "pytest -q" --check "ruff check ." -r 10
  autocursor run --tasks PLAN.md`,
		Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(f.vet(cmd), f.vetParallel(cmd.Flags().Changed("parallel"))); err != nil {
				return err
			}
			if f.prChecks {
				f.checks, f.cloud.PR = append(f.checks, pulls.ChecksCommand), true
			}
			settings := orchestrator.Settings{
				Checks: f.checks, Budget: f.budget(), Delay: orchestrator.Seconds(f.delay),
				Continue: f.continueChat, KnownFailures: f.knownFailures, AllowTestChanges: f.allowTestChanges,
			}
			if f.tasks != "" {
				return a.runTasks(cmd.Context(), f, settings)
			}
			var err error
			if settings.Task, err = f.task(a.in); err != nil || settings.Validate() != nil {
				return badInput(cmp.Or(err, settings.Validate()))
			}
			s, err := a.openSession(cmd.Context(), f.sessionFlags, settings.Checks)
			if err != nil {
				return err
			}
			defer s.close()
			return exitWith(s.start(cmd.Context(), settings))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.input, "input", "i", "", "the task, as `TEXT`")
	flags.StringVarP(&f.inputFile, "input-file", "f", "", "a `FILE` that holds the task, or - for standard input")
	flags.StringVar(&f.tasks, "tasks", "", "a Markdown checklist (`FILE`) to work through, one run for each open item")
	flags.IntVar(&f.parallel, "parallel", 0, "work on `N` of those at once, each on a branch of its own (by acp or cloud)")
	flags.StringArrayVar(&f.checks, "check", nil, "a shell line (`CMD`) that must pass; repeatable (default: the project's tests)")
	flags.StringVarP(&f.workspace, "workspace", "w", "", "the project's `DIR` (default: the one open in Cursor, if it can be told)")
	flags.IntVarP(&f.maxRounds, "max-rounds", "r", orchestrator.DefaultMaxRounds, "stop after `N` rounds")
	flags.DurationVar(&f.maxTime, "max-time", orchestrator.DefaultMaxTime, "stop after this `TIME`, such as 90m")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "stop after `N` tokens of your own model")
	flags.BoolVar(&f.knownFailures, "known-failures", false, "leave aside the tests that fail before round 1")
	flags.BoolVar(&f.continueChat, "continue", false, "carry on in the open chat")
	f.addShared(cmd)
	addCloudFlags(cmd, &f.cloud)
	flags.BoolVar(&f.prChecks, "pr-checks", false, "as --pr, and its checks on GitHub must pass, in place of the project's tests")
	return cmd
}

func (f runFlags) task(stdin io.Reader) (string, error) {
	const roomForUTF16 = 2*orchestrator.MaxTaskBytes + 2
	text, err := f.input, error(nil)
	switch {
	case f.input != "" && f.inputFile != "":
		return "", errors.New("--input and --input-file both give the task: use one")
	case f.inputFile == "-":
		var data []byte
		if data, err = io.ReadAll(io.LimitReader(stdin, roomForUTF16+2)); err == nil {
			text, err = textfile.Decode(data)
		}
	case f.inputFile != "":
		text, err = textfile.Read(f.inputFile, roomForUTF16)
	}
	switch text = strings.TrimSpace(text); {
	case err != nil:
		return "", fmt.Errorf("--input-file: %w", err)
	case text == "" && f.inputFile != "":
		return "", fmt.Errorf("the task is empty: write it in %s", f.inputFile)
	case text == "":
		return "", errors.New(`the task is empty: give it with --input "Build a Flask todo app", or --input-file FILE`)
	}
	return text, nil
}

// exitWith turns the end of a run into the program's.
func exitWith(end orchestrator.End, err error) error {
	if end.Outcome == "" {
		return err
	}
	return exitStatus(exitCodes[end.Outcome])
}
