//go:build linux

package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/internal/testing/standin/modelserver"
	"github.com/autocursor/autocursor/internal/testing/standin/reviewer"
	"github.com/autocursor/autocursor/orchestrator"
)

const lintWorkflow, startedByHand = ".github/workflows/lint.yml", "on: workflow_dispatch\njobs: {lint: {runs-on: x, steps: [{run: lint}]}}\n"

func (c *company) pushWorkflow(text string) {
	c.write(filepath.Join(c.dir, lintWorkflow), text)
	c.push()
}

// holdChecks keeps every check running until end is called. begun waits until a run has come to them.
func (c *company) holdChecks() (begun, end func()) {
	var asked atomic.Bool
	c.github.With(func(r *githubapi.Repo) {
		r.Before = func(r *githubapi.Repo, endpoint string) {
			openAndCheck(r, endpoint)
			for i := range r.Runs {
				r.Runs[i].Conclusion, r.Runs[i].Jobs[0].Conclusion = "", ""
				asked.Store(true)
			}
		}
	})
	return func() { c.until("the checks run", asked.Load) }, func() { c.github.With(func(r *githubapi.Repo) { r.Before, r.Runs = openAndCheck, nil }) }
}

func TestTeam_OthersWorkStaysOthersAfterAHandOver(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	c.pushWorkflow(startedByHand)
	checksRun, endChecks := c.holdChecks()
	s := c.serve()
	ann := s.signIn("ann")
	fix, release := waiting(pushesTheFix)
	id := ann.launch(c.task("Make the total 42", fix))
	c.untilPrompts(id, 1)
	c.pushWorkflow(startedByHand + "# a colleague's change, on which the agent builds\n")
	release()
	checksRun()
	s.signal(syscall.SIGTERM)
	s.exits(130)
	endChecks()
	ann.at(c.serve()).ends(id, orchestrator.Done, 1)
}

func TestTeam_ADeletedWorkflowIsDoneOnlyIfTheMemberAcceptsIt(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	ann, cheat := c.serve().signIn("ann"), pushes("42")
	cheat.Files[lintWorkflow] = ""
	cheat, release := waiting(cheat)
	cmd := launching(c.task("Make the total 42", cheat, cloudapi.Turn{Reply: "I will not restore it."}))
	cmd.MaxRounds = 1
	id := ann.order(http.StatusOK, cmd)
	c.untilPrompts(id, 1)
	c.pushWorkflow(startedByHand) // which the run's baseline lacks
	release()
	ann.ends(id, orchestrator.TestsChanged, 1)
	ann.order(http.StatusOK, team.Command{Kind: remote.ResumeRun, Target: id})
	ann.ends(id, orchestrator.TestsChanged, 2)
	ann.order(http.StatusOK, team.Command{Kind: remote.ResumeRun, Target: id, Step: runlog.Accept})
	ann.ends(id, orchestrator.Done, 2)
	ann.want(http.StatusOK, "GET", "/api/runs/"+id, nil, "you have allowed the changes to tests")
}

// With a model as the reviewer, no later look at the branch would show the push.
func TestTeam_APushDuringTheChecksIsCompared(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	c.pushWorkflow(startedByHand)
	model := httptest.NewServer(modelserver.New(modelserver.Options{Text: func(r modelserver.Request) any {
		if reviewer.IsAsked(r.User) {
			return reviewer.Agrees
		}
		return map[string]any{"instructions": "Go on."}
	}}))
	t.Cleanup(model.Close)
	c.setVariables(annAndBob + "OPENAI_API_KEY=" + modelKey + "\nOPENAI_API_BASE=" + model.URL + "/v1\n")
	checksRun, endChecks := c.holdChecks()
	ann, cmd := c.serve().signIn("ann"), launching(c.task("Make the total 42", pushes("41")))
	cmd.MaxRounds = 1
	id := ann.order(http.StatusOK, cmd)
	checksRun()
	c.git("fetch -q origin cursor/task-1 && git checkout -q FETCH_HEAD && echo 42 > total && git rm -q " + lintWorkflow +
		" && git -c user.name=U -c user.email=u@example.invalid commit -qam Late && git push -q origin HEAD:cursor/task-1")
	endChecks()
	wantIn(t, ann.ends(id, orchestrator.TestsChanged, 1).End.Reason, lintWorkflow)
	c.wantSent(1, 1)
	log := filepath.Join(c.home, "saved.log")
	c.write(log, ann.want(http.StatusOK, "GET", "/api/runs/"+id+"/log", nil, `"outdated":true`).body)
	c.start("replay", "--verify", log).exits(0)
}

func TestTeam_WorkThatIsMergedDuringItsChecksIsDone(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	checksRun, endChecks := c.holdChecks()
	ann := c.serve().signIn("ann")
	id := ann.launch(c.task("Make the total 42", pushesTheFix))
	checksRun()
	endChecks()
	c.github.With(func(r *githubapi.Repo) {
		openAndCheck(r, githubapi.GetPull)
		r.Pulls[1].Commit, r.Pulls[1].Merged = r.Tips()["cursor/task-1"], true
		c.git("fetch -q origin cursor/task-1 && git push -q origin FETCH_HEAD:main :cursor/task-1")
	})
	ann.ends(id, orchestrator.Done, 1)
	c.wantSent(1, 2)
}

func TestTeam_ARevokedTokenIsNamedAndMendedByASignIn(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	s := c.serve()
	ann := s.signIn("ann")
	fix, release := waiting(pushesTheFix)
	id := ann.launch(c.task("Make the total 42", fix))
	c.untilPrompts(id, 1)
	c.site.Revoke("ann")
	release()
	wantIn(t, ann.ends(id, orchestrator.Errored, 1).End.Reason, "sign in again")
	s.signIn("ann").order(http.StatusOK, team.Command{Kind: remote.ResumeRun, Target: id})
	ann.ends(id, orchestrator.Done, 1)
}
