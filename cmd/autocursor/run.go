package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/runcmd"
	"github.com/autocursor/autocursor/internal/tasks/list"
	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

type runFlags struct {
	runcmd.Flags
	input, inputFile, tasks string
	parallel                int
	checks                  []string
	page, pageServer        string
	continueChat            bool
	prChecks                bool
}

func newRun(a *cli.App) *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run (-i TEXT | -f FILE | --tasks PLAN.md) [flags]",
		Short: "Give Cursor a task, and go round until it is shown to be done",
		Example: `  autocursor run -i "Build a Flask todo app"
  autocursor run -f task.md --check "pytest -q" --check "ruff check ." -r 10
  autocursor run --tasks PLAN.md`,
		Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(validateRunFlags(cmd, &f.Flags), f.validateParallel(cmd.Flags().Changed("parallel"))); err != nil {
				return err
			}
			if f.pageServer != "" && f.page == "" {
				return cli.BadInputf("--page-server serves a page: name it with --page, such as --page http://localhost:3000")
			}
			if f.prChecks {
				f.checks, f.Cloud.PR = append(f.checks, orchestrator.PullRequestChecks), true
			}
			settings := orchestrator.Settings{
				Checks: f.checks, Budget: f.Budget(), Delay: orchestrator.Seconds(f.Delay),
				Continue: f.continueChat, KnownFailures: f.KnownFailures, AllowTestChanges: f.AllowTestChanges,
				Review: f.Review, Page: f.page, PageServer: f.pageServer,
			}
			if f.tasks != "" {
				if f.input != "" || f.inputFile != "" {
					return cli.BadInputf("--tasks and --input both give the work: use one")
				}
				return runcmd.RunTasks(cmd.Context(), a, f.Flags, settings, f.tasks, f.parallel)
			}
			var err error
			if settings.Task, err = f.task(a.In); err != nil || settings.Validate() != nil {
				return cli.BadInput(cmp.Or(err, settings.Validate()))
			}
			return runcmd.Run(cmd.Context(), a, f.Flags, settings)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.input, "input", "i", "", "the task, as `TEXT`")
	flags.StringVarP(&f.inputFile, "input-file", "f", "", "a `FILE` that holds the task, or - for standard input")
	flags.StringVar(&f.tasks, "tasks", "", "a plan (`FILE`) to work through, with one run and one commit for each open task")
	flags.IntVar(&f.parallel, "parallel", 0, "work on `N` of those at once, as far as the plan allows (by acp or cloud)")
	flags.StringArrayVar(&f.checks, "check", nil, "a shell line (`CMD`) that must pass; repeatable (default: the project's tests)")
	flags.StringVar(&f.page, "page", "", "a web page (`URL` or FILE) that must load in a headless browser, with no error")
	flags.StringVar(&f.pageServer, "page-server", "", "a shell line (`CMD`) that serves that page, such as \"npm run dev\"")
	flags.StringVarP(&f.Workspace, "workspace", "w", "", "the project's `DIR` (default: the one open in Cursor, if it can be told)")
	flags.IntVarP(&f.MaxRounds, "max-rounds", "r", orchestrator.DefaultMaxRounds, "stop after `N` rounds")
	flags.DurationVar(&f.MaxTime, "max-time", orchestrator.DefaultMaxTime, "stop after this `TIME`, such as 90m")
	flags.IntVar(&f.MaxTokens, "max-tokens", 0, "stop after `N` tokens of your own model")
	flags.BoolVar(&f.continueChat, "continue", false, "carry on in the open chat")
	addRunFlags(cmd, a, &f.Flags)
	flags.StringVar(&f.Cloud.Repo, "repo", "", "a cloud agent's repository, as a `URL` or OWNER/NAME (default: the workspace's remote)")
	flags.StringVar(&f.Cloud.Branch, "branch", "", "the `BRANCH` that a cloud agent starts from (default: the workspace's)")
	flags.BoolVar(&f.Cloud.PR, "pr", false, "have a cloud agent open a pull request")
	flags.BoolVar(&f.prChecks, "pr-checks", false, "as --pr, and its checks on GitHub must pass, in place of the project's tests")
	flags.BoolVar(&f.Again, "again", false, "start an unfinished list afresh in the cloud, and pay for new agents")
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

func (f runFlags) validateParallel(given bool) error {
	switch {
	case !given:
	case f.tasks == "":
		return cli.BadInputf("--parallel is for a list of tasks: add --tasks PLAN.md")
	case f.parallel < 1 || f.parallel > list.MaxAtOnce:
		return cli.BadInputf("--parallel is %d: give a number from 1 to %d", f.parallel, list.MaxAtOnce)
	case f.continueChat:
		return cli.BadInputf("--continue keeps one chat, and with --parallel each task has its own: leave one out")
	}
	return nil
}
