package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/hookfiles"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/workspace"
)

func newHooks(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "hooks install|uninstall", Short: "Add autocursor's hooks, MCP server and rule to Cursor, or remove them", Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		a.hooksChange("install", "Add them, and keep your own entries", "They are installed already.", hookfiles.Setup.Install),
		a.hooksChange("uninstall", "Remove them, and keep your own entries", "They are not installed there.", hookfiles.Setup.Uninstall),
	)
	return cmd
}

func (a *app) hooksChange(name, short, unchanged string, change func(hookfiles.Setup) ([]hookfiles.Change, error)) *cobra.Command {
	setup := hookfiles.Setup{GOOS: runtime.GOOS}
	var scope, project string
	cmd := &cobra.Command{
		Use: name, Short: short, Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case scope == "project":
				setup.Root, err = workspace.Resolve(cmp.Or(project, "."))
			case scope != "user":
				err = fmt.Errorf("--scope is %q: use user or project", scope)
			case project != "":
				err = fmt.Errorf("--workspace %s needs --scope project", project)
			default:
				setup.Root, err = os.UserHomeDir()
			}
			if err != nil {
				return badInput(err)
			}
			if setup.Program, err = ownPath(); err != nil {
				return err
			}
			setup.CodeMemory = hookfiles.FindCodeMemory()
			changes, err := change(setup)
			for _, c := range changes {
				fmt.Fprintln(a.out, map[bool]string{false: "Wrote", true: "Removed"}[c.Removed], view.Harmless(c.Path))
			}
			if err == nil && len(changes) == 0 {
				fmt.Fprintln(a.out, unchanged, "Nothing was changed.")
			}
			if found, _ := setup.Inspect(); err == nil && found.Program != "" && found.Fault != "" { // change has read the file already
				fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s. Mend the file by hand.\n", view.Harmless(found.Fault))
			}
			return badInput(err)
		},
	}
	cmd.Flags().StringVar(&scope, "scope", "user", "`WHERE`: user for every project, or project for one")
	cmd.Flags().StringVarP(&project, "workspace", "w", "", "the project's `DIR` (default: the current folder)")
	cmd.Flags().BoolVar(&setup.NoMCP, "no-mcp", false, "leave mcp.json alone")
	return cmd
}

// ownPath prefers the name on PATH, which is often a link that outlives an upgrade.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, _ := exec.LookPath("autocursor") // without one, Stat fails
	listed, errListed := os.Stat(onPath)
	running, errRunning := os.Stat(self)
	if errListed == nil && errRunning == nil && filepath.IsAbs(onPath) && os.SameFile(listed, running) {
		return onPath, nil
	}
	return self, nil
}
