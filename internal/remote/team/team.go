// Package team is the server that a team shares: members sign in with GitHub, and each sees only their own cloud runs.
//
// All that outlasts a request is in the database, so any server can answer any request and take over any run.
package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/platform/process"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/workspace"
)

// gitsAtOnce is how many runs fetch and compare at one time.
const gitsAtOnce = 4

// Server is one of a team's servers.
type Server struct {
	cfg *config.Config
	// variables are as they were at the start. The lists of members are read again each time.
	variables config.TeamVariables
	log       *slog.Logger
	store     *store.Store
	queue     store.Queue
	scratch   scratch
	gits      chan struct{}

	cursor    *cloud.Client
	models    cached[[]cloud.Model]
	connected cached[[]cloud.Source]
	// Database says in words where things are kept.
	Database string
}

// Open checks the set-up and brings the database up to date. What the server has to say goes to out.
func Open(ctx context.Context, cfg *config.Config, out io.Writer) (_ *Server, err error) {
	s := &Server{cfg: cfg, gits: make(chan struct{}, gitsAtOnce)}
	if s.variables, err = cfg.TeamVariables(); err != nil {
		return nil, err
	}
	cursorOptions, noKey := cloud.OptionsFrom(cfg)
	if noKey != nil {
		noKey = fmt.Errorf("CURSOR_API_KEY is not set: make a key in Cursor's dashboard, and put it in %s or the environment", cfg.EnvPath())
	}
	stateDir, noState := config.StateDir()
	lacks := errors.Join(s.variables.Lacks(cfg.EnvPath()), noKey, noState)
	if _, err := process.Git.Find(); err != nil {
		lacks = errors.Join(lacks, workspace.ErrNoGit)
	}
	if lacks != nil {
		return nil, lacks
	}
	cursorOptions.Transport, cursorOptions.Shared = leaseTransport{}, true
	s.cursor = cloud.NewClient(cursorOptions)
	s.models = cached[[]cloud.Model]{load: s.cursor.Models, keep: time.Hour, retry: 10 * time.Second}
	s.connected = cached[[]cloud.Source]{load: s.cursor.Repositories, keep: 15 * time.Minute, retry: 2 * time.Minute}
	s.log = slog.New(slog.NewTextHandler(maskedWriter{out, s.masker("")}, nil))

	dir := filepath.Join(stateDir, "team")
	if s.scratch, err = openScratch(filepath.Join(dir, "scratch")); err != nil {
		return nil, fmt.Errorf("the state folder cannot be used: %w", err)
	}
	if address := s.variables.DatabaseURL; address != "" {
		s.Database = "Postgres"
		s.store, err = store.OpenPostgres(ctx, address, s.variables.ClientSecret)
	} else {
		s.Database = filepath.Join(dir, "team.db")
		s.store, err = store.OpenSQLite(ctx, s.Database, s.variables.ClientSecret)
	}
	if err != nil {
		s.scratch.remove()
		return nil, err
	}
	if s.queue, err = s.newQueue(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Members returns the names and addresses that may sign in, as they were at the start.
func (s *Server) Members() []string { return slices.Concat(s.variables.Users, s.variables.Emails) }

// tryKey tells of a key that Cursor refuses before any member meets that.
func (s *Server) tryKey(ctx context.Context) {
	if _, err := s.cursor.Me(ctx); cloud.HasStatus(err, http.StatusUnauthorized) {
		s.log.Error("Cursor refuses CURSOR_API_KEY: put a valid key from its dashboard there, and start the server again")
	} else if err != nil && !cloud.IsNonAuthError(err) && ctx.Err() == nil {
		s.log.Warn("the key for Cursor cannot be tried", "error", err)
	}
}

// Close comes after [Server.Work] has returned.
func (s *Server) Close() {
	s.store.Close()
	s.scratch.remove()
}

// masker hides the server's keys, a member's token, and the secrets in some folders.
func (s *Server) masker(token string, folders ...string) *secrets.Masker {
	keys := s.cfg.Secrets()
	keys["AUTH_GITHUB_SECRET"], keys["DATABASE_URL"], keys["the member's token"] = s.variables.ClientSecret, s.variables.DatabaseURL, token
	return secrets.New(keys, folders...)
}

type maskedWriter struct {
	io.Writer
	masker *secrets.Masker
}

// Write takes whole lines, as a logger gives them.
func (w maskedWriter) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.Writer, w.masker.MaskKnown(string(line)))
	return len(line), err
}

// allows reports whether somebody is on the list now. While that cannot be read, it gives an error.
func (s *Server) allows(user github.User) (bool, error) {
	now, err := s.cfg.TeamVariables()
	if err != nil {
		s.log.Error("the list of members cannot be read", "error", err)
		return false, errors.New("the server cannot read its list of members: tell whoever runs it")
	}
	return now.Allow(user.Login, user.VerifiedEmails), nil
}

func (s *Server) githubOf(token string) *github.Client {
	_, baseURL := s.cfg.GitHubAPI()
	client, _ := github.NewSignedInClient(token, baseURL) // the configuration has checked the address
	return client
}

// githubSite is where GitHub's pages and git are.
func (s *Server) githubSite() string {
	_, baseURL := s.cfg.GitHubAPI()
	return github.SiteOf(baseURL)
}
