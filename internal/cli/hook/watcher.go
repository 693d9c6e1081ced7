package hook

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/memory"
	"github.com/autocursor/autocursor/internal/memory/codememory"
	"github.com/autocursor/autocursor/internal/platform/registry"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

// watcher is code-memory's, for one project. Its Workspace is "" if no project is known.
type watcher struct{ codememory.Client }

// findWatcher finds none where the memory is off, because then nothing may go to code-memory.
func findWatcher(a *cli.App, opts Options) (watcher, bool) {
	program := codememory.Find()
	if program == "" {
		return watcher{}, false
	}
	dir := opts.project()
	return watcher{codememory.Client{Program: program, Workspace: dir}}, !memoryIsOff(a, dir)
}

// project returns the folder that the hooks are for, or else the repository that the user is in, or "".
func (o Options) project() string {
	if o.Scope == "project" {
		dir, _ := o.root() // the hooks have been written there
		return dir
	}
	home, _ := os.UserHomeDir() // some keep their settings in a repository there
	for _, dir := range registry.Enclosing(".") {
		if textfile.NameExists(filepath.Join(dir, ".git")) && !textfile.SameFile(dir, home) {
			return dir
		}
	}
	return ""
}

// memoryIsOff goes only by the settings that can be read: the user is still asked.
func memoryIsOff(a *cli.App, dir string) bool {
	if cfg, err := config.Load(config.Options{Path: a.ConfigPath, Dir: dir, Lenient: true}); err == nil && !cfg.Memory {
		return true
	}
	stateDir, err := config.StateDir()
	if err != nil || dir == "" {
		return false
	}
	held, err := memory.Store{StateDir: stateDir, Workspace: dir}.Read()
	return err == nil && !held.On
}

// command is what the user can type to install it.
func (w watcher) command() string {
	program, dir := "code-memory", "DIR"
	if os.Getenv("CODE_MEMORY_BIN") != "" {
		program = runlog.ShellWord(w.Program)
	}
	if runtime.GOOS == "windows" && strings.HasPrefix(program, "'") {
		program = "& " + program // or PowerShell takes it for a text
	}
	if w.Workspace != "" {
		dir = runlog.ShellWord(w.Workspace)
	}
	return program + " autostart install " + dir
}

// offer installs the watcher only after a yes. Whatever comes of it, the hooks stay installed.
func (w watcher) offer(ctx context.Context, a *cli.App) {
	a.Say("\ncode-memory has a watcher that starts at login and keeps its index of a project up to date.")
	switch {
	case w.Workspace == "":
		a.Say("To install it for the project in DIR:\n  %s", w.command())
	case a.JSON || !a.CanAsk():
		a.Say("To install it for this project:\n  %s", w.command())
	case !a.Confirm(ctx, "Install it for "+w.Workspace+"?"):
		a.Say("To install it later:\n  %s", w.command())
	default:
		w.install(ctx, a)
	}
}

func (w watcher) install(ctx context.Context, a *cli.App) {
	switch running, err := w.InstallWatcher(ctx); {
	case err != nil:
		a.Warn("code-memory did not install its watcher: " + err.Error())
		a.Say("The hooks work without it. To try again:\n  %s", w.command())
	case running:
		a.Say("The watcher is installed and running.")
	default:
		a.Say("The watcher is installed, but code-memory says that it is not running. To start it:\n  %s", w.command())
	}
}
