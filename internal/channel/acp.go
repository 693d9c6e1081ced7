package channel

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel/acp"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/platform/ide/agentcli"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// OpenACP starts the agent in the workspace, or else in the current folder.
func (o Options) OpenACP(ctx context.Context) (*acp.Channel, error) {
	dir, err := workspace.Resolve(o.folder())
	if err != nil {
		return nil, err
	}
	var fallback string
	if state, err := config.StateDir(); err == nil { // without one, nothing was installed there
		fallback = agentcli.Launcher(state)
	}
	return acp.Open(ctx, acp.Options{
		Command: o.Config.ACP.Command, Workspace: dir, Env: o.AgentEnvironment(), Silence: o.Config.Stall, ToolSilence: orchestrator.ToolStall(o.Config.Stall),
		Fallback: fallback, SignIn: o.SignIn, Mask: secrets.New(o.Config.Secrets(), o.folder()).Mask, Note: o.Note,
	})
}

func (l *Link) openACP(ctx context.Context) (cursor.Channel, error) { return l.opts.OpenACP(ctx) }

// AgentEnvironment has Cursor's own keys, also from a .env, and none of our others.
func (o Options) AgentEnvironment() []string {
	env := os.Environ()
	for key := range o.Config.Secrets() {
		env = slices.DeleteFunc(env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return strings.EqualFold(name, key) // as Windows has it
		})
	}
	for _, key := range []string{"CURSOR_API_KEY", "CURSOR_AUTH_TOKEN"} {
		if value, _ := o.Config.Key(key); value != "" {
			env = append(env, key+"="+value)
		}
	}
	return env
}
