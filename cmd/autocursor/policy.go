package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/policy"
	"github.com/autocursor/autocursor/internal/view"
)

func newPolicy(a *app) *cobra.Command {
	var workspace string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "policy [flags] -- 'COMMAND'",
		Short:   "Say whether a run would allow a command, and why",
		Long:    "Print allow, ask or deny, and then the reason. The command is only read, never run.",
		Example: `  autocursor policy -- 'git push --force'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			line := strings.Join(args, " ")
			if strings.TrimSpace(line) == "" {
				return usageError(cmd, fmt.Errorf("the command is missing: %s", cmd.UseLine()))
			}
			return a.explainRuling(cmp.Or(workspace, "."), line, asJSON)
		},
	}
	cmd.Flags().SetInterspersed(false) // later flags are the command's own
	cmd.Flags().StringVar(&workspace, "workspace", "", "the project's `FOLDER` (default: the current one)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the decision as JSON")
	return cmd
}

func (a *app) explainRuling(workspace, line string, asJSON bool) error {
	if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
		return badInputf("the workspace %s is not a folder: check --workspace", workspace)
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return err
	}
	p, err := policy.New(workspace, policy.Rules{Allow: cfg.Policy.Allow, Ask: cfg.Policy.Ask, Deny: cfg.Policy.Deny})
	if err != nil {
		return badInput(err)
	}
	decision, reason := p.RuleOnApproval(cursor.Approval{Command: line})
	if asJSON {
		return a.printJSON(map[string]any{"decision": decision, "reason": reason, "command": line})
	}
	_, err = fmt.Fprintln(a.out, decision, view.Harmless(reason))
	return err
}
