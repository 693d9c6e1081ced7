// Package agentinstall is `autocursor agent install`: it gets Cursor's command-line agent for a user who has none.
package agentinstall

import (
	"context"
	"time"

	"github.com/autocursor/autocursor/internal/channel"
	"github.com/autocursor/autocursor/internal/channel/acp"
	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/view"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/platform/ide/agentcli"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

// stall is how long the download may stand still.
const stall = time.Minute

// Options describes this computer.
type Options struct {
	GOOS string
	// Build is nil if none is pinned for it.
	Build *agentcli.Build
}

// Run installs the pinned build, unless there is no need or no such build.
func Run(ctx context.Context, a *cli.App, opts Options) error {
	cfg, err := a.LoadConfig()
	if err != nil {
		return err
	}
	result, err := provide(ctx, a, opts, channel.Options{Config: cfg}.AgentEnvironment())
	if err != nil {
		return err
	}
	if result.Path != "" {
		result.SignIn = runlog.ShellWord(result.Path) + " login"
	}
	if a.JSON {
		err = a.PrintHarmlessJSON(result)
	} else {
		result.show(a, cfg)
	}
	if program := cfg.ACP.Command[0]; program != acp.CursorAgent && program != result.Path {
		a.Warn("runs will not use this agent, because acp.command in " + cfg.Path + " names " + program)
	}
	if err == nil && result.Status == Manual {
		return cli.ErrNotReady
	}
	return err
}

func provide(ctx context.Context, a *cli.App, opts Options, env []string) (Result, error) {
	stateDir, err := config.StateDir()
	if err != nil {
		return Result{}, cli.BadInput(err)
	}
	path, build := acp.FindUsersAgent(ctx, env)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case path != "" && !textfile.SameFile(path, agentcli.Launcher(stateDir)): // the user may have linked to our copy
		return Result{Status: Own, Path: path, Build: build}, nil
	case opts.Build == nil:
		return Result{Status: Manual, Install: cursorsInstaller(opts.GOOS)}, nil
	}
	return install(ctx, a, stateDir, *opts.Build, env)
}

// cursorsInstaller is from https://cursor.com/docs/cli/installation.
func cursorsInstaller(goos string) string {
	if goos == "windows" {
		return "irm 'https://cursor.com/install?win32=true' | iex"
	}
	return "curl https://cursor.com/install -fsS | bash"
}

func install(ctx context.Context, a *cli.App, stateDir string, build agentcli.Build, env []string) (Result, error) {
	bar := view.NewProgress(a.Screen())
	installed, err := agentcli.Installer{
		StateDir: stateDir, Build: build, Stall: stall, Progress: showProgress(a, bar, build),
		Try: func(ctx context.Context, path string) error { return acp.TryAgent(ctx, path, env) },
	}.Install(ctx)
	bar.Clear()
	result := Result{Status: Present, Path: agentcli.Launcher(stateDir), Build: build.Version}
	switch {
	case installed:
		result.Status = Installed
		if err != nil {
			a.Warn("what the install no longer needs could not be removed: " + err.Error())
		}
		return result, nil
	case err != nil && ctx.Err() != nil:
		a.Say("Stopped. Nothing was installed.")
	}
	return result, err
}

// showProgress gives each step a line, and a terminal a bar below that.
func showProgress(a *cli.App, bar *view.Progress, build agentcli.Build) func(agentcli.Step, int64) {
	lines := map[agentcli.Step]string{
		agentcli.Waiting:     "Waiting for another `autocursor agent install` to end.",
		agentcli.Downloading: "Downloading Cursor's agent, build " + build.Version + " (" + prose.Size(build.Size) + ").",
		agentcli.Unpacking:   "Its size and SHA-256 are right. Unpacking.",
	}
	return func(step agentcli.Step, done int64) {
		if line, first := lines[step]; first {
			delete(lines, step)
			bar.Clear()
			a.Say("%s", line)
		}
		switch step {
		case agentcli.Downloading:
			bar.Show(done, build.Size, prose.Size(done))
		case agentcli.Unpacking:
			bar.Show(done, build.Size, "")
		}
	}
}
