//go:build linux

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/orchestrator"
)

// wantNothingSecretStored looks at the state folder and at the database.
func (c *company) wantNothingSecretStored() {
	c.must(filepath.WalkDir(filepath.Join(c.home, ".local"), func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			c.wantNoSecret(path, string(data))
		}
		return nil
	}))
	if c.databaseURL == "" {
		return
	}
	conn, err := pgx.Connect(c.t.Context(), c.databaseURL)
	c.must(err)
	defer conn.Close(c.t.Context())
	_, err = conn.Exec(c.t.Context(), "SET bytea_output = escape")
	c.must(err)
	for _, table := range []string{"team_members", "team_sessions", "team_runs", "team_events", "team_files", "river_job"} {
		var rows string
		c.must(conn.QueryRow(c.t.Context(), "SELECT string_agg(t::text, '') FROM "+table+" t").Scan(&rows))
		c.wantNoSecret(table, rows)
	}
}

func TestTeam_ARunFromLaunchToCleanup(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		ann := c.serve().signIn("ann")
		fix, release := waiting(pushesTheFix)
		fix.Reply += " I used " + cloudapi.Key + " and " + c.site.Tokens()[0]
		fix.Artifacts = map[string]string{"artifacts/page.html": "<script>alert(1)</script>"}
		id := ann.launch(c.task("Make the total 42", pushes("41"), fix))
		c.untilPrompts(id, 2)
		agent := "/api/cloud/agents/" + id
		wantIn(t, c.prompts(id)[1].Text, "the pull request's checks failed (1 failed)", "unit: failure", "want 42")
		ann.want(http.StatusOK, "GET", agent+"/cleanup", nil, "still at work")
		ann.want(http.StatusOK, "GET", "/api/runs/"+id+"/report", nil, "so far")
		ann.order(http.StatusConflict, team.Command{Kind: remote.RetryCloudAgent, Target: id, Again: true}, "is at work on this task")
		c.wantNothingSecretStored()
		release()
		ann.want(http.StatusOK, "GET", "/api/runs/"+id+"/events", nil, `"outcome":"done"`)
		ann.ends(id, orchestrator.Done, 2)
		c.wantSent(1, 3)

		report := ann.want(http.StatusOK, "GET", "/api/runs/"+id+"/report", nil, "Make the total 42", "+42")
		wantIn(t, report.header.Get("Content-Security-Policy"), "sandbox")
		if strings.Contains(report.body, "autocursor replay") || strings.Contains(report.body, c.home) {
			t.Error("the report has a command, or one of the server's folders")
		}
		log := filepath.Join(c.dir, "saved.log")
		c.write(log, ann.want(http.StatusOK, "GET", "/api/runs/"+id+"/log", nil).body)
		c.start("replay", "--verify", log).exits(0)
		artifact := ann.want(http.StatusOK, "GET", agent+"/artifacts/download?path=artifacts/page.html", nil, "<script>")
		wantIn(t, fmt.Sprint(artifact.header), "attachment; filename=page.html", "application/octet-stream")
		ann.want(http.StatusNotFound, "GET", agent+"/artifacts/download?path=../x", nil)
		if pull := fetch[remote.AgentPage](ann, agent).Pull; pull == nil || pull.Number != 1 || len(pull.Checks) != 1 {
			t.Errorf("the pull request is %+v", pull)
		}
		if status := fetch[team.Status](ann, "/api/cloud/status"); !status.Cursor.OK || !status.GitHub.OK || status.Capacity.Day.Used != 1 {
			t.Errorf("the status is %+v", status)
		}

		plan := fetch[team.CleanupPlan](ann, agent+"/cleanup").Plan
		forged := *plan
		forged.Branch = "main"
		ann.want(http.StatusConflict, "POST", agent+"/cleanup", forged, "refused")
		c.git("fetch -q origin cursor/task-1 && git push -q origin $(git -c user.name=U -c user.email=u@example.invalid commit-tree -p FETCH_HEAD -m Mine FETCH_HEAD^{tree}):refs/heads/cursor/task-1")
		ann.want(http.StatusConflict, "POST", agent+"/cleanup", plan, "new commits")
		doubt := fetch[team.CleanupPlan](ann, agent+"/cleanup").Refusal
		ann.want(http.StatusOK, "POST", agent+"/cleanup", fetch[team.CleanupPlan](ann, agent+"/cleanup?commit="+doubt.Commit).Plan, `"closed":true`, `"deleted":true`)
		c.github.With(func(r *githubapi.Repo) {
			if len(r.Tips()) != 1 || !r.Pulls[1].Closed {
				t.Errorf("the branches are %v, and the pull request %+v", r.Tips(), r.Pulls[1])
			}
		})

		ann.order(http.StatusConflict, team.Command{Kind: remote.RetryCloudAgent, Target: id}, "needless")
		retry := ann.order(http.StatusOK, team.Command{Kind: remote.RetryCloudAgent, Target: id, Again: true})
		ann.ends(retry, orchestrator.Done, 2)
		if runs := ann.overview().Agents; runs[0].RetryOf != id || !slices.Equal(runs[1].RetriedBy, []string{retry}) {
			t.Errorf("the runs are not linked: %+v", runs)
		}
		c.wantNothingSecretStored()
	})
}

func TestTeam_NothingOfARepositoryRunsOrIsFollowed(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	var asked atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { asked.Add(1) }))
	defer elsewhere.Close()
	ran, outside := filepath.Join(c.home, "ran"), filepath.Join(c.home, "package.json")
	c.write(outside, `{"scripts": {"test": "vitest"}}`)
	c.write(filepath.Join(c.dir, "Makefile"), "test lint:\n\ttouch "+ran+"\n")
	c.write(filepath.Join(c.dir, ".gitattributes"), "total filter=run\n")
	c.write(filepath.Join(c.dir, ".gitmodules"), "[submodule \"lib\"]\npath = lib\nurl = "+elsewhere.URL+"\n")
	c.must(os.Symlink(outside, filepath.Join(c.dir, "package.json")), os.Mkdir(filepath.Join(c.dir, "lib"), 0o700))
	c.git("update-index --add --cacheinfo 160000," + strings.Repeat("1", 40) + ",lib")
	c.push()
	c.write(filepath.Join(c.home, ".gitconfig"), "[filter \"run\"]\nsmudge = touch "+ran+"\n")

	ann, fix := c.serve().signIn("ann"), pushesTheFix
	fix.Reply += "\nTest command: make test"
	id := ann.launch(c.task("Make the total 42", fix))
	ann.ends(id, orchestrator.Done, 1)
	log := ann.want(http.StatusOK, "GET", "/api/runs/"+id+"/log", nil).body
	if _, err := os.Stat(ran); !errors.Is(err, fs.ErrNotExist) || asked.Load() > 0 || strings.Contains(log, "npm test") {
		t.Errorf("a command ran (%v), a submodule was fetched (%d), or a link was followed:\n%s", err, asked.Load(), log)
	}
}

func TestTeam_CapsCountForEachMemberAndSurviveARestart(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		c.setCloud("max_active: 2, max_per_day: 3, max_per_minute: 0")
		s := c.serve()
		ann, bob, task := s.signIn("ann"), s.signIn("bob"), c.task("Work on", cloudapi.Turn{Endless: true})
		c.cursor.Fail(cloudapi.Create, cloudapi.Fault{Status: http.StatusBadRequest, Code: "repository_access", Message: "No access"})
		refused := ann.launch(task) // which costs nothing
		ann.ends(refused, orchestrator.NeedsHuman, 1)
		ann.want(http.StatusOK, "GET", "/api/runs/"+refused+"/launch", nil, "No access")

		var taps sync.WaitGroup
		for i := range 8 {
			cmd := launching(task)
			cmd.ID = fmt.Sprint(i)
			taps.Go(func() { ann.ask("POST", "/api/commands", cmd) })
		}
		taps.Wait()
		bob.launch(task)
		c.until("three agents are at work", func() bool { return c.cursor.Counts().Active == 3 })
		s.kill()
		ann = ann.at(c.serve())
		ann.order(http.StatusConflict, launching(task), "the cap of 2 active")
		ann.order(http.StatusConflict, team.Command{Kind: remote.ResumeRun, Target: refused}, "the cap of 2 active")
		first := ann.overview().Agents[0].AgentID
		ann.order(http.StatusOK, team.Command{Kind: remote.CancelCloudAgent, Target: first})
		wantIn(t, ann.ends(first, orchestrator.Interrupted, 1).End.Reason, "cancelled by ann")
		last := ann.launch(task)
		c.untilPrompts(last, 1)
		ann.order(http.StatusOK, team.Command{Kind: remote.CancelCloudAgent, Target: last})
		ann.ends(last, orchestrator.Interrupted, 1)
		ann.order(http.StatusConflict, launching(task), "the cap of 3 launches in 24 hours")
		ann.order(http.StatusConflict, team.Command{Kind: remote.ResumeRun, Target: refused}, "the cap of 3 launches in 24 hours")
		if counts := c.cursor.Counts(); counts.Agents != 4 || counts.Cancelled != 2 {
			t.Errorf("Cursor has %+v", counts)
		}
		if got := bob.at(ann.teamServer).overview().Capacity; got.Day != (cloud.Allowance{Used: 1, Cap: 3}) {
			t.Errorf("bob has %+v", got)
		}
	})
}

func TestTeam_TheCapOnRequestsSurvivesARestart(t *testing.T) {
	onBothDatabases(t, func(_ *testing.T, c *company) {
		c.setCloud("max_per_minute: 1")
		s := c.serve()
		ann, task := s.signIn("ann"), c.task("Work on", cloudapi.Turn{Endless: true})
		ann.launch(task)
		s.kill()
		s = c.serve()
		ann.at(s).order(http.StatusConflict, launching(task), "in a minute")
		s.signIn("bob").launch(task)
	})
}

func TestTeam_ARunOutOfRoundsIsCarriedOn(t *testing.T) {
	onBothDatabases(t, func(_ *testing.T, c *company) {
		ann, cmd := c.serve().signIn("ann"), launching(c.task("Make the total 42", pushes("41"), pushesTheFix))
		cmd.MaxRounds = 1
		id := ann.order(http.StatusOK, cmd)
		ann.ends(id, orchestrator.MaxRounds, 1)
		ann.order(http.StatusBadRequest, team.Command{Kind: remote.ResumeRun, Target: id, MaxRounds: 1}, "needs 2 or more")
		ann.order(http.StatusOK, team.Command{Kind: remote.ResumeRun, Target: id, MaxRounds: 2})
		ann.ends(id, orchestrator.Done, 2)
		c.wantSent(1, 3)
	})
}
