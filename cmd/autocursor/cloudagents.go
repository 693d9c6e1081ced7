package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/fleet"
	"github.com/autocursor/autocursor/internal/view"
)

// cloudCommands is what the commands under `autocursor cloud` share.
type cloudCommands struct {
	*app
	fleet *fleet.Fleet
	json  bool
}

func newCloud(a *app) *cobra.Command {
	c := &cloudCommands{app: a}
	cmd := &cobra.Command{
		Use:   "cloud",
		Short: "List, cancel, retry and clean up after cloud agents",
		Long: "Look after the cloud agents that `autocursor run --channel cloud` has launched.\n" +
			"AGENT is an agent's id or the start of it, or the name of its run.",
		Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().BoolVar(&c.json, "json", false, "print JSON")
	cmd.AddCommand(c.list(), c.show(), c.cancel(), c.retry(), c.cleanup(), c.artifacts(), c.models(), c.repositories(), c.branches(), c.capacity(), c.status())
	return cmd
}

// command makes one that opens the fleet, and knows which of its errors are the user's to mend.
func (c *cloudCommands) command(use, short string, args cobra.PositionalArgs, run func(ctx context.Context, first string, rest []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		cfg, err := c.loadConfig()
		if err != nil {
			return err
		}
		if c.fleet, err = fleet.Open(cfg); err != nil {
			return badInput(err)
		}
		if len(args) == 0 {
			args = []string{""}
		} else if args[0] == "" { // as from a variable that is not set, which must not mean the latest agent
			return usageError(cmd, errors.New("an argument is empty"))
		}
		err = run(cmd.Context(), args[0], args[1:])
		if errors.As(err, new(fleet.BadRequest)) || errors.As(err, new(*cloud.CapError)) {
			return badInput(err)
		}
		return err
	}}
}

// print gives a result as JSON or to people, unless there is an error.
func (c *cloudCommands) print(result any, err error, forPeople func(view.Screen)) error {
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printHarmlessJSON(result)
	}
	forPeople(view.On(c.out))
	return nil
}

func (c *cloudCommands) warnOf(warnings ...string) {
	for _, w := range warnings {
		if w != "" {
			c.warn(w)
		}
	}
}

func (c *cloudCommands) list() *cobra.Command {
	var filter fleet.Filter
	cmd := c.command("list", "List the agents that were launched from here", between(0, 0), func(ctx context.Context, _ string, _ []string) error {
		if filter.Limit < 0 {
			return badInputf("--limit is %d: give 0 or more", filter.Limit)
		}
		list, err := c.fleet.List(ctx, filter)
		c.warnOf(list.Warning)
		return c.print(list, err, func(s view.Screen) { showAgents(s, list) })
	})
	cmd.Flags().BoolVar(&filter.Active, "active", false, "only those at work")
	cmd.Flags().BoolVar(&filter.Account, "all", false, "add the account's agents that were launched elsewhere")
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 50, "list at most `N`; 0 is no limit")
	return cmd
}

func (c *cloudCommands) show() *cobra.Command {
	return c.command("show [AGENT]", "Show an agent, by default the latest, with its pull request", between(0, 1), func(ctx context.Context, name string, _ []string) error {
		detail, err := c.fleet.Show(ctx, name)
		c.warnOf(detail.Warnings...)
		return c.print(detail, err, func(s view.Screen) { showAgent(s, detail) })
	})
}

func (c *cloudCommands) cancel() *cobra.Command {
	return c.command("cancel AGENT", "End an agent's work, and the run that drives it", between(1, 1), func(ctx context.Context, name string, _ []string) error {
		result, err := c.fleet.Cancel(ctx, name)
		return c.print(result, err, func(s view.Screen) {
			if result.WasActive {
				s.Finding(view.Good, "cancelled", result.Agent.AgentID, "")
			} else {
				s.Remark(fmt.Sprintf("%s had ended already: %s.", result.Agent.AgentID, strings.ToLower(result.Agent.Status)))
			}
		})
	})
}

func (c *cloudCommands) retry() *cobra.Command {
	var f sessionFlags
	cmd := c.command("retry AGENT", "Run an agent's task again, with a new agent", between(1, 1), func(ctx context.Context, name string, _ []string) error {
		again, err := c.fleet.PlanRetry(ctx, name)
		if err != nil {
			return err
		}
		f.json = c.json
		return c.runAgain(ctx, again, f)
	})
	cmd.Flags().StringVar(&f.model, "model", "", "another `MODEL` than the first time")
	return cmd
}

func (c *cloudCommands) cleanup() *cobra.Command {
	var yes, dryRun bool
	cmd := c.command("cleanup AGENT", "Close an agent's pull request and delete its branch", between(1, 1), func(ctx context.Context, name string, _ []string) error {
		plan, err := c.fleet.PlanCleanup(ctx, name)
		if err != nil {
			return err
		}
		words, record := view.On(c.forPeople(c.json)), fleet.Record{Event: "planned", Cleanup: plan}
		switch showCleanup(words, plan); {
		case plan.Empty() || dryRun:
		case !yes && !c.canAsk():
			return badInputf("nothing was changed, because nobody is there to ask: add --yes")
		case !yes && !c.confirm(ctx, "Go ahead?"):
			words.Remark("Nothing was changed.")
		default:
			record, err = c.fleet.CleanUp(ctx, plan, "terminal")
			showCleaned(words, record)
			words.Field("Log", c.fleet.CleanupLog())
		}
		return errors.Join(err, c.print(record, nil, func(view.Screen) {}))
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only show what would go")
	return cmd
}
