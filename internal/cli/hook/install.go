package hook

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/platform/ide/hookapi"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/internal/workspace"
)

// Options says where the hooks go.
type Options struct {
	// Scope is "user" or "project", and Workspace the project's folder.
	Scope, Workspace string
	NoMCP            bool
}

// Result is what --json prints.
type Result struct {
	Wrote   []string `json:"wrote"`
	Removed []string `json:"removed"`
	// WatcherCommand is the shell line that would install code-memory's watcher.
	WatcherCommand string `json:"watcherCommand,omitempty"`
}

// Install adds our entries to Cursor's files, and then offers code-memory's watcher.
func Install(ctx context.Context, a *cli.App, opts Options) error {
	result, err := apply(a, opts, hookapi.Setup.Install, "They are installed already.")
	if err != nil {
		return err
	}
	if w, ok := findWatcher(a, opts); ok {
		result.WatcherCommand = w.command()
		w.offer(ctx, a)
	}
	return result.print(a)
}

// Uninstall takes our entries out again.
func Uninstall(_ context.Context, a *cli.App, opts Options) error {
	result, err := apply(a, opts, hookapi.Setup.Uninstall, "They are not installed there.")
	if err != nil {
		return err
	}
	return result.print(a)
}

func (r Result) print(a *cli.App) error {
	if !a.JSON {
		return nil
	}
	return a.PrintHarmlessJSON(r)
}

func (o Options) root() (string, error) {
	switch {
	case o.Scope == "project":
		return workspace.Resolve(cmp.Or(o.Workspace, "."))
	case o.Scope != "user":
		return "", fmt.Errorf("--scope is %q: use user or project", o.Scope)
	case o.Workspace != "":
		return "", fmt.Errorf("--workspace %s needs --scope project", o.Workspace)
	}
	return os.UserHomeDir()
}

func apply(a *cli.App, opts Options, change func(hookapi.Setup) ([]hookapi.Change, error), unchanged string) (result Result, err error) {
	setup := hookapi.Setup{GOOS: runtime.GOOS, NoMCP: opts.NoMCP}
	if setup.Root, err = opts.root(); err != nil {
		return result, cli.BadInput(err)
	}
	if setup.Program, err = ownPath(); err != nil {
		return result, err
	}
	setup.CodeMemory = hookapi.FindCodeMemory()
	changes, err := change(setup)
	result = Result{Wrote: []string{}, Removed: []string{}}
	for _, c := range changes {
		if c.Removed {
			result.Removed = append(result.Removed, c.Path)
			a.Say("Removed %s", c.Path)
		} else {
			result.Wrote = append(result.Wrote, c.Path)
			a.Say("Wrote %s", c.Path)
		}
	}
	if err == nil && len(changes) == 0 {
		a.Say("%s Nothing was changed.", unchanged)
	}
	if found, _ := setup.Inspect(); err == nil && found.Program != "" && found.Fault != "" { // change has read the file already
		fmt.Fprintf(a.Err, "Warning: %s. Fix the file by hand.\n", prose.Harmless(found.Fault))
	}
	return result, cli.BadInput(err)
}

// ownPath prefers the name on PATH, which is often a link that outlives an upgrade.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, _ := exec.LookPath("autocursor") // there may be none
	if filepath.IsAbs(onPath) && textfile.SameFile(onPath, self) {
		return onPath, nil
	}
	return self, nil
}
