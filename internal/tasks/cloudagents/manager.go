// Package cloudagents is what a person does with cloud agents outside a run, for the command line and the server alike.
// Its results are plain values for JSON, and hold no key. Their text is other people's.
package cloudagents

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/platform/registry"
)

// Clients has what is needed for an agent that the caller has found, wherever its run is kept.
type Clients struct {
	cloud.Service
	GitHub *github.Client
}

// Manager knows the agents of this computer. It may be used from any number of goroutines.
type Manager struct {
	Clients
	runs registry.Registry
	// account tells one key's cache from another's.
	account string
}

// Open contacts nobody. Without a key for Cursor it gives [cloud.ErrNoKey].
func Open(cfg *config.Config) (*Manager, error) {
	service, err := cloud.Configured(cfg)
	if err != nil {
		return nil, err
	}
	stateDir, _ := config.StateDir() // Configured has found it
	github, err := github.NewClient(cfg.GitHubAPI())
	key, _ := cfg.Key("CURSOR_API_KEY")
	account := sha256.Sum256([]byte(cfg.Cloud.BaseURL + " " + key))
	return &Manager{Clients{service, github}, registry.Registry{Dir: stateDir}, fmt.Sprintf("%x", account[:4])}, err
}

func (m *Manager) file(name string) string { return filepath.Join(m.runs.Dir, "cloud", name) }

// BadRequest is an error that lies in what was asked for, such as an unknown agent.
type BadRequest struct{ error }

func (e BadRequest) Unwrap() error { return e.error }

func badRequest(format string, args ...any) error { return BadRequest{fmt.Errorf(format, args...)} }

// find takes an agent's id or the start of it, the name of a run, or "" for the latest launch.
// An agent that was launched elsewhere needs its whole id.
func (m *Manager) find(ctx context.Context, name string) (Agent, error) {
	launches, err := m.Ledger.Launches()
	if err != nil {
		return Agent{}, err
	}
	if i := slices.IndexFunc(launches, func(l cloud.Launch) bool { return name == "" || name == l.AgentID || name == l.Run }); i >= 0 {
		return describe(launches[i], launches), nil
	}
	like := slices.DeleteFunc(slices.Clone(launches), func(l cloud.Launch) bool {
		return !strings.HasPrefix(l.AgentID, "bc-"+strings.TrimPrefix(name, "bc-"))
	})
	switch {
	case name == "":
		return Agent{}, badRequest("no cloud agent has been launched from here: start one with `autocursor run --channel cloud`")
	case len(like) == 1:
		return describe(like[0], launches), nil
	case len(like) > 1:
		return Agent{}, badRequest("%d agents begin with %q: give more of the id", len(like), name)
	case strings.HasPrefix(name, "bc-"):
		if agent, err := m.API.Agent(ctx, name); !cloud.HasStatus(err, http.StatusNotFound) {
			return foreign(agent), err
		}
	}
	return Agent{}, badRequest("there is no cloud agent or cloud run %.100q: see `autocursor cloud list`", name)
}

// current finds an agent, and asks Cursor how it stands.
func (m *Manager) current(ctx context.Context, name string) (Agent, error) {
	agent, err := m.find(ctx, name)
	if err == nil {
		agent.Launch, _, err = m.Refresh(ctx, agent.Launch)
	}
	return agent, err
}

func firstLineOf(errs ...error) string {
	if err := errors.Join(errs...); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return first
	}
	return ""
}
