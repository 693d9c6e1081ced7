//go:build linux

package e2e

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/postgres"
	"github.com/autocursor/autocursor/internal/testing/standin/xtest"
	"github.com/autocursor/autocursor/orchestrator"
)

// Each server has only the database to go by, and still knows what the project was like before round 1.
func TestTeam_ARunIsHandedOn(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		s := c.serve()
		ann, first := s.signIn("ann"), pushes("41")
		first.Files["test_total.py"] = "def test_total():\n    assert True\n"
		first, endFirst := waiting(first)
		second, endSecond := waiting(pushesTheFix)
		c.cursor.Fail(cloudapi.Create, cloudapi.Fault{LoseReply: true})
		c.cursor.Fail(cloudapi.GetAgent, slices.Repeat([]cloudapi.Fault{{Status: http.StatusBadGateway}}, 12)...)
		id := ann.launch(c.task("Make the total 42", first, second))
		c.untilPrompts(id, 1)
		s.kill() // it has not heard that the launch has worked
		c.write(filepath.Join(c.dir, "others.txt"), "not the agent's\n")
		c.push()

		s = c.serve()
		endFirst()
		c.untilPrompts(id, 2)
		s.signal(syscall.SIGTERM)
		s.exits(130)
		if counts := c.cursor.Counts(); counts.Active != 1 || counts.Cancelled != 0 {
			t.Fatalf("after a shutdown, Cursor has %+v", counts)
		}

		ann = ann.at(c.serve())
		endSecond()
		page := ann.ends(id, orchestrator.Done, 2)
		c.wantSent(1, 3)
		review, changes := c.prompts(id)[2].Text, page.Rounds[2].Changes
		wantIn(t, review, "assert total() == 42", "assert True")
		if strings.Contains(review, "others.txt") || changes.Count != 1 || changes.Files[0].Path != "total" {
			t.Errorf("round 2 has changed %+v, and the reviewer got:\n%s", changes, review)
		}
		if plan := fetch[team.CleanupPlan](ann, "/api/cloud/agents/"+id+"/cleanup"); plan.Plan == nil {
			t.Errorf("the branch is not known to be the agent's: %v", plan.Refusal)
		}
		left, _ := filepath.Glob(filepath.Join(c.home, ".local/state/autocursor/team/scratch/*"))
		if len(left) != 2 {
			t.Errorf("want only the last server's folder and its lock, got %q", left)
		}
	})
}

// The server is suspended in the middle of a write, so it also holds a lock in the database.
func TestTeam_ASuspendedServerSendsNothingWhenItWakes(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	c.usePostgres()
	sleeper := c.serve()
	first, endFirst := waiting(pushes("41"))
	second, endSecond := waiting(pushesTheFix)
	ann := sleeper.signIn("ann")
	id := ann.launch(c.task("Make the total 42", first, second))
	c.untilPrompts(id, 1)
	endFirst()
	ctx := t.Context()
	conn, err := pgx.Connect(ctx, c.databaseURL)
	c.must(err)
	defer conn.Close(ctx)
	c.until("the server waits for our lock", func() (waits bool) {
		_, err := conn.Exec(ctx, "BEGIN; SELECT FROM team_runs FOR NO KEY UPDATE; SELECT pg_sleep(0.5)")
		c.must(err, conn.QueryRow(ctx, "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&waits))
		if waits {
			sleeper.signal(syscall.SIGSTOP)
		}
		_, err = conn.Exec(ctx, "ROLLBACK")
		c.must(err)
		return waits
	})
	other := c.serve()
	other.untilSays("a run is taken over")
	c.untilPrompts(id, 2)
	sleeper.signal(syscall.SIGCONT)
	sleeper.untilSays("a run is handed on")
	endSecond()
	ann.ends(id, orchestrator.Done, 2) // as seen by the server that did not drive it
	other.untilSays("a run has ended")
	c.wantSent(1, 3)
}

func TestTeam_ARunOutlastsAFailureOfTheDatabase(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	own, err := postgres.Start()
	if err != nil {
		xtest.Unavailable(t, err)
	}
	t.Cleanup(own.Close)
	c.useDatabaseOf(own)
	s := c.serve()
	ann := s.signIn("ann")
	turn, release := waiting(pushes("41"))
	id := ann.launch(c.task("Make the total 42", turn, pushesTheFix))
	c.untilPrompts(id, 1)
	own.Stop()
	s.untilSays("a run is handed on")
	ann.want(http.StatusServiceUnavailable, "GET", "/health", nil)
	var failure remote.Result
	c.must(json.Unmarshal([]byte(ann.want(http.StatusInternalServerError, "GET", "/api/cloud/agents", nil).body), &failure))
	wantIn(t, failure.Error.Message, "its log says why")
	release()
	c.must(own.Resume())
	c.until("the server is well", func() bool { return ann.ask("GET", "/api/cloud/agents", nil).status == http.StatusOK })
	ann.ends(id, orchestrator.Done, 2)
	c.wantSent(1, 3)
}

func TestTeam_ARunThatNoJobCanDriveEnds(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	ann := c.serve().signIn("ann")
	locks, err := filepath.Glob(filepath.Join(c.home, ".local/state/autocursor/team/scratch/*.lock"))
	c.must(err)
	c.write(strings.TrimSuffix(locks[0], ".lock"), "a file, where its folder should be")
	wantIn(t, ann.ends(ann.launch(c.task("Work on", pushesTheFix)), orchestrator.Errored, 0).End.Reason, "no server could drive")
	ann.says("not a directory")
}

func TestTeam_AHandOverAfterAnEarlierRoundsCommitHasGone(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	s := c.serve()
	ann := s.signIn("ann")
	fix, release := waiting(pushesTheFix)
	id := ann.launch(c.task("Make the total 42", pushes("41"), fix))
	c.untilPrompts(id, 2)
	s.kill()
	c.git("push -qf origin main:cursor/task-1 && git --git-dir " + c.remote + " gc -q --prune=now")
	release()
	wantIn(t, strings.Join(ann.at(c.serve()).ends(id, orchestrator.Done, 2).Warnings, "\n"), "no longer in the repository")
}
