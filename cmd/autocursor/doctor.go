package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/doctor"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/workspace"
)

func newDoctor(a *app) *cobra.Command {
	var opts doctor.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Rehearse a run, and say what would stop it",
		Long: "Rehearse a run, and say what would stop it. It pastes a text into Cursor's composer and removes it, and\n" +
			"makes one small call to each model. It sends no prompt and runs no test. It exits with 0 if a run could start, else 2.",
		Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.Workspace != "" {
				if opts.Workspace, err = workspace.Resolve(opts.Workspace); err != nil {
					return badInputf("--workspace: %w", err)
				}
			}
			screen := view.On(a.out)
			opts.ConfigPath, opts.Show = a.configPath, func(doctor.Line) {}
			if !asJSON {
				show := showInGroups(screen)
				opts.Show = func(l doctor.Line) {
					if cmd.Context().Err() == nil { // after Ctrl+C, everything would seem to fail
						show(l)
					}
				}
			}
			report, err := doctor.Examine(cmd.Context(), opts)
			switch err = cmp.Or(cmd.Context().Err(), badInput(err)); {
			case err != nil:
			case asJSON:
				err = a.printJSON(report)
			case report.Ready:
				screen.Heading(view.Good, "A run could start, by "+strings.Join(report.Channels, " and by ")+".")
			default:
				screen.Heading(view.Bad, "A run could not start.")
			}
			if err == nil && !report.Ready {
				return exitStatus(exitBadInput)
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&opts.Checks, "check", nil, "a shell line (`CMD`) that the run will be given; repeatable")
	cmd.Flags().StringVarP(&opts.Workspace, "workspace", "w", "", "the project's `DIR`")
	addChannelFlag(cmd, &opts.Channel)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

// showInGroups prints each channel's lines under a heading of their own.
func showInGroups(screen view.Screen) func(doctor.Line) {
	marks := map[doctor.Status]view.Mark{doctor.OK: view.Good, doctor.Warning: view.Doubtful, doctor.Failed: view.Bad}
	group := ""
	return func(l doctor.Line) {
		switch l.Channel {
		case group:
		case "":
			screen.Heading(view.Unmarked, "The run")
		default:
			screen.Heading(view.Unmarked, "By "+l.Channel)
		}
		group = l.Channel
		screen.Finding(marks[l.Status], l.Name, l.Text, l.Fix)
	}
}
