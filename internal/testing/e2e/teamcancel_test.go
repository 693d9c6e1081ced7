//go:build linux

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/orchestrator"
)

func TestTeam_ACancelThatCursorMissesIsRepeated(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		ann := c.serve().signIn("ann")
		id := ann.launch(c.task("Make the total 42", cloudapi.Turn{Endless: true}, pushesTheFix))
		c.untilPrompts(id, 1)
		c.cursor.Fail(cloudapi.Cancel, slices.Repeat([]cloudapi.Fault{{Status: http.StatusBadGateway}}, 10)...)
		ann.order(http.StatusOK, team.Command{Kind: remote.CancelCloudAgent, Target: id})
		ann.ends(id, orchestrator.Interrupted, 1)
		if counts := c.cursor.Counts(); counts.Active != 0 {
			t.Errorf("Cursor has %+v", counts)
		}
		ann.order(http.StatusOK, team.Command{Kind: remote.ResumeRun, Target: id})
		c.until("the run is done", func() bool { return ann.overview().Agents[0].Outcome == orchestrator.Done })
	})
}

// The prompt takes longer than a run waits for it as it ends.
func TestTeam_ACancelCatchesAPromptThatIsOnItsWay(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	c.timeout = "90s"
	c.setCloud("")
	ann := c.serve().signIn("ann")
	c.cursor.Fail(cloudapi.FollowUp, cloudapi.Fault{Delay: 14 * time.Second})
	id := ann.launch(c.task("Make the total 42", pushes("41"), cloudapi.Turn{Endless: true}))
	c.until("the prompt is on its way", func() bool { return c.cursor.Counts().Requests[cloudapi.FollowUp] > 0 })
	ann.order(http.StatusOK, team.Command{Kind: remote.CancelCloudAgent, Target: id})
	ann.ends(id, orchestrator.Interrupted, 2)
	if counts := c.cursor.Counts(); counts.Cancelled != 1 || counts.Active != 0 {
		t.Errorf("Cursor has %+v", counts)
	}
}

func TestTeam_ACancelNeedsNoFreePlace(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		s := c.serve()
		ann, task := s.signIn("ann"), c.task("Make the total 42", cloudapi.Turn{Endless: true}, pushesTheFix)
		ids := []string{ann.launch(task), ann.launch(task)}
		c.until("both are at work", func() bool {
			return !slices.ContainsFunc(ann.overview().Agents, func(a team.Agent) bool { return a.Status != "RUNNING" || a.Step != "waiting" })
		})
		s.kill()
		c.setCloud("", "team: {max_runs: 1}")
		s = c.serve()
		ann = ann.at(s)
		s.untilSays("taken over")
		if strings.Contains(s.stderr.String(), ids[0]) {
			slices.Reverse(ids)
		}
		for _, id := range ids { // the one that waits comes first
			ann.order(http.StatusOK, team.Command{Kind: remote.CancelCloudAgent, Target: id})
			ann.ends(id, orchestrator.Interrupted, 1)
		}
		if counts := c.cursor.Counts(); counts.Cancelled != 2 {
			t.Errorf("Cursor has %+v", counts)
		}
		ann.order(http.StatusOK, team.Command{Kind: remote.ResumeRun, Target: ids[0]})
		c.until("it has ended again", func() bool { return ann.overview().Capacity.Active.Used == 0 })
		if end := fetch[remote.RunPage](ann, "/api/runs/"+ids[0]).End; end.Outcome != orchestrator.Done {
			t.Errorf("carried on, it ends as %s: %s", end.Outcome, end.Reason)
		}
	})
}
