package agentinstall

import (
	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/config"
)

// Status is what the command found or did.
type Status string

// The statuses.
const (
	Installed Status = "installed"
	Present   Status = "present" // an earlier call installed it
	Own       Status = "own"     // the user has an agent, which comes first
	Manual    Status = "manual"  // the user must run Cursor's installer
)

// Result is what --json prints.
type Result struct {
	Status Status `json:"status"`
	Path   string `json:"path,omitempty"`
	Build  string `json:"build,omitempty"`
	// SignIn and Install are shell lines for the user.
	SignIn  string `json:"signIn,omitempty"`
	Install string `json:"install,omitempty"`
}

func (r Result) show(a *cli.App, cfg *config.Config) {
	const check = "check that a run could start:\n  autocursor doctor --channel acp"
	switch r.Status {
	case Manual:
		a.Say("autocursor installs Cursor's agent only on Linux, on x64 and arm64.")
		a.Say("Here, run Cursor's own installer, on Windows in PowerShell:\n  %s", r.Install)
		a.Say("Its instructions are at https://cursor.com/docs/cli/installation")
		a.Say("\nTo sign in, set CURSOR_API_KEY or run this in a new terminal:\n  agent login\nThen %s", check)
		return
	case Installed:
		a.Say("Installed as %s", r.Path)
	case Present:
		a.Say("Cursor's agent is installed already, so nothing was downloaded:\n  %s, build %s", r.Path, r.Build)
	case Own:
		a.Say("You have Cursor's agent already, and runs use yours, so nothing was downloaded:\n  %s, build %s", r.Path, r.Build)
	}
	if key, _ := cfg.Key("CURSOR_API_KEY"); key != "" {
		a.Say("\nIt signs in with your CURSOR_API_KEY. Next, %s", check)
		return
	}
	a.Say("\nIf you are not signed in to it yet, set CURSOR_API_KEY or run:\n  %s\nThen %s", r.SignIn, check)
}
