package cloudagents

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/orchestrator"
)

// try is one launch. Its agent's id is bc-N, by its place.
type try struct {
	task, retryOf, pr string
	outcome           orchestrator.Outcome
	// list is the text of the checklist that it is a task of.
	list string
}

func managerWith(t *testing.T, tries []try) *Manager {
	must := func(errs ...error) {
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(githubapi.New(githubapi.Repo{Name: "acme/shop", Pulls: map[int]*githubapi.Pull{1: {}, 2: {Merged: true, Commit: "c0ffee1"}}}))
	t.Cleanup(server.Close)
	github, err := github.NewClient(githubapi.Token, server.URL)
	must(err)
	api := cloud.NewClient(cloud.Options{BaseURL: "http://cursor.invalid", Key: cloudapi.Key, Transport: cloudapi.Transport{Handler: cloudapi.New(cloudapi.Options{})}})
	m := &Manager{Clients: Clients{cloud.Service{API: api, Ledger: cloud.NewLedger(t.TempDir(), cloud.Caps{})}, github}}
	for i, try := range tries {
		dir, id := t.TempDir(), fmt.Sprint("bc-", i)
		start := orchestrator.Start{Version: orchestrator.FormatVersion, Settings: orchestrator.Settings{Task: try.task}}
		if try.list != "" {
			start.Setup.Task = orchestrator.TaskPosition{Path: filepath.Join(dir, "PLAN.md"), Number: 1, Total: 1}
			must(os.WriteFile(filepath.Join(dir, "PLAN.md"), []byte(try.list), 0o600))
		}
		log, err := journal.Create(dir, time.Now())
		must(err)
		must(log.Append(orchestrator.Event{Body: start}), log.Append(orchestrator.Event{Body: orchestrator.End{Outcome: try.outcome}}), log.Close())
		must(m.Ledger.Admit(cloud.Launch{AgentID: id, Run: fmt.Sprint("run", i), Log: log.Path(), RetryOf: try.retryOf}))
		must(m.Ledger.Update(id, func(l *cloud.Launch) {
			l.Repo, l.Status, l.At = cloud.Repo{Host: "github.com", Owner: "acme", Name: "shop"}, cloud.Finished, l.At.Add(time.Duration(i)*time.Second)
			if try.pr != "" {
				l.PR = "https://github.com/acme/shop/pull/" + try.pr
			}
		}))
	}
	return m
}

func TestATaskThatIsDoneIsRetriedOnlyOnTheUsersWord(t *testing.T) {
	const done = orchestrator.Done
	for name, c := range map[string]struct {
		tries []try
		of    string
		want  string // the reason to refuse
	}{
		"not done":              {[]try{{task: "a", pr: "1"}, {task: "b", outcome: done}}, "bc-0", ""},
		"done only before":      {[]try{{task: "a", outcome: done}, {task: "a"}}, "bc-1", ""},
		"open in its list":      {[]try{{task: "Use [secret] (now)\nNotes", list: "- [ ] Use hunter2 (now)"}}, "bc-0", ""},
		"by itself":             {[]try{{task: "a", outcome: done}}, "bc-0", "run0 has done"},
		"by a retry's retry":    {[]try{{task: "a"}, {task: "a", retryOf: "bc-0"}, {task: "a", retryOf: "bc-1", outcome: done}}, "bc-0", "run2 has done"},
		"by the first, at last": {[]try{{task: "a", outcome: done}, {task: "a", retryOf: "bc-0"}}, "bc-1", "run0 has done"},
		"by a new run":          {[]try{{task: "a"}, {task: "a", outcome: done}}, "bc-0", "run1 has done"},
		"ticked":                {[]try{{task: "a", list: "- [x] a\n- [ ] b"}, {task: "a", retryOf: "bc-0"}}, "bc-1", "no longer open in PLAN.md"},
		"merged":                {[]try{{task: "a", pr: "2"}}, "bc-0", "has been merged"},
	} {
		t.Run(name, func(t *testing.T) {
			m := managerWith(t, c.tries)
			_, err := m.PlanRetry(t.Context(), c.of, false)
			if needless, ok := errors.AsType[*NeedlessRetryError](err); (err != nil) != (c.want != "") || err != nil && (!ok || !strings.Contains(needless.Reason, c.want)) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			if _, err := m.PlanRetry(t.Context(), c.of, true); err != nil {
				t.Error(err)
			}
		})
	}
}
