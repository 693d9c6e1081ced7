package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/autocursor/autocursor/internal/config"
)

// ErrNoKey means that there is no key for Cursor's API.
var ErrNoKey = errors.New("CURSOR_API_KEY is not set: make a key in Cursor's dashboard, and put it in .env or the environment")

// Ledger is the account of launches, and keeps them within the caps. [FileLedger] says what each method does.
type Ledger interface {
	Launches() ([]Launch, error)
	Capacity() (Capacity, error)
	Hold(agentID string) (release func(), err error)
	Admit(Launch) error
	AdmitFollowUp(agentID string) error
	AdmitCancel(forced bool) error
	Update(agentID string, change func(*Launch)) error
	Remove(agentID string) error
}

// Service is the API and the ledger together. Any number of runs may share one.
type Service struct {
	API     *Client
	Ledger  Ledger
	Allowed Allowed
}

// Configured returns the service that the configuration describes. It contacts nobody.
func Configured(cfg *config.Config) (Service, error) {
	opts, err := OptionsFrom(cfg)
	if err != nil {
		return Service{}, err
	}
	stateDir, err := config.StateDir()
	return Service{NewClient(opts), NewLedger(stateDir, CapsFrom(cfg)), AllowedFrom(cfg)}, err
}

// OptionsFrom gives [ErrNoKey] if there is none.
func OptionsFrom(cfg *config.Config) (Options, error) {
	key, _ := cfg.Key("CURSOR_API_KEY")
	if key == "" {
		return Options{}, ErrNoKey
	}
	c := cfg.Cloud
	return Options{BaseURL: c.BaseURL, Key: key, RateLimit: c.RateLimit, Poll: c.Poll, Timeout: c.Timeout}, nil
}

// CapsFrom returns the configured caps.
func CapsFrom(cfg *config.Config) Caps {
	return Caps{cfg.Cloud.MaxActive, cfg.Cloud.MaxPerDay, cfg.Cloud.MaxPerMinute}
}

// AllowedFrom returns the configured hosts and owners.
func AllowedFrom(cfg *config.Config) Allowed { return Allowed{cfg.Cloud.Hosts, cfg.Cloud.Owners} }

// Refresh asks Cursor how a launch stands, and records that. The run is the agent's latest.
func (s Service) Refresh(ctx context.Context, launch Launch) (Launch, Run, error) {
	var run Run
	agent, err := s.API.Agent(ctx, launch.AgentID)
	if err == nil && agent.LatestRunID != "" {
		run, err = s.API.Run(ctx, agent.ID, agent.LatestRunID)
	}
	if HasStatus(err, http.StatusNotFound) {
		err = nil
		if launch.Status != Launching || time.Since(launch.At) > 2*s.API.Timeout() { // before that, it may be on its way
			run = Run{ID: launch.RunID, Status: Gone}
		}
	}
	if err != nil || run.Status == "" {
		return launch, run, err
	}
	take := func(l *Launch) {
		l.Apply(run)
		l.URL = cmp.Or(agent.URL, l.URL)
	}
	take(&launch)
	return launch, run, s.Ledger.Update(launch.AgentID, take)
}

// LaunchOf returns a run's latest launch. Cursor is asked only if no branch has been heard of, to spare its rate limit.
func (s Service) LaunchOf(ctx context.Context, run string) (Launch, error) {
	launches, err := s.Ledger.Launches()
	i := slices.IndexFunc(launches, func(l Launch) bool { return l.Run == run })
	if i < 0 {
		return Launch{}, cmp.Or(err, fmt.Errorf("there is no cloud agent or cloud run %.100q: see `autocursor cloud list`", run))
	}
	launch := launches[i]
	if launch.Branch == "" {
		launch, _, err = s.Refresh(ctx, launch)
	}
	return launch, err
}

// RefreshActive refreshes the active launches that no process drives, such as those of a killed run,
// unless they were seen within the last pause.
func (s Service) RefreshActive(ctx context.Context) error {
	launches, err := s.Ledger.Launches()
	for _, l := range launches {
		if l.Active() && !l.Held && time.Since(l.SeenAt) >= s.API.Pause() {
			_, _, failure := s.Refresh(ctx, l)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Capacity says how the caps stand. An agent that Cursor cannot be asked about stays active.
func (s Service) Capacity(ctx context.Context) (Capacity, error) {
	_ = s.RefreshActive(ctx) // a fault of the ledger shows next
	return s.Ledger.Capacity()
}
