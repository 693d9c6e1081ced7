//go:build linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/orchestrator"
)

// BenchmarkTeamOfTwenty has 20 members ask both of two servers for 10 runs each, as fast as they are let, and follow them all.
// Each run takes two rounds and a review. One server is killed once half of the agents have been launched.
func BenchmarkTeamOfTwenty(b *testing.B) {
	const members, runsEach, atOnce, files = 20, 10, 3, 300
	for b.Loop() {
		var people []githubapi.Account
		var logins []string
		for i := range members {
			logins = append(logins, fmt.Sprintf("member%02d", i))
			people = append(people, githubapi.Account{ID: i + 1, Login: logins[i], Repos: map[string]bool{"acme/shop": true}})
		}
		c := newCompany(b, people...)
		for i := range files {
			c.write(fmt.Sprintf("%s/src/part%d/file%d.py", c.dir, i%20, i), strings.Repeat(fmt.Sprintf("value = %d\n", i), 100))
		}
		c.push()
		c.usePostgres()
		c.setVariables("ALLOWED_GITHUB_USERS=" + strings.Join(logins, ","))
		c.write(c.home+"/config.yaml", fmt.Sprintf("cloud: {base_url: %q, poll: 5s, timeout: 20s, rate_limit: 0, max_active: %d, max_per_day: %d, max_per_minute: 0}\ngithub: {base_url: %q, poll: 1s}\n",
			c.cursorURL, atOnce, runsEach, c.githubURL))
		doomed, survivor := c.serve(), c.serve()

		var killed atomic.Bool
		var work sync.WaitGroup
		var browsers []visitor
		for _, login := range logins {
			member := doomed.signIn(login).at(survivor)
			browsers = append(browsers, member)
			first, second := pushes("41"), pushesTheFix
			first.Takes, second.Takes, first.Files["by"] = 3*time.Second, 3*time.Second, login
			task := c.task("A task of "+login, first, second)
			work.Go(func() {
				for launched, try := 0, 0; launched < runsEach; try++ {
					at := survivor
					if try%2 == 0 && !killed.Load() {
						at = doomed
					}
					if id := launchAndRepeat(member, at, task); id != "" {
						launched++
						work.Go(func() { follow(member, at, id); follow(member, survivor, id) })
					} else {
						time.Sleep(500 * time.Millisecond)
					}
				}
			})
		}
		for c.cursor.Counts().Agents < members*runsEach/2 {
			time.Sleep(100 * time.Millisecond)
		}
		doomedMB := peakMB(doomed.process)
		killed.Store(true)
		doomed.kill()
		work.Wait()

		done, mostAtOnce, overDay := 0, 0, 0
		for i, member := range browsers {
			member.order(http.StatusConflict, launching("One too many"), "launches in 24 hours")
			done += len(slices.DeleteFunc(member.overview().Agents, func(a team.Agent) bool { return a.Outcome != orchestrator.Done }))
			agents, most := agentsOf(c.cursor.Prompts(), "A task of "+logins[i])
			mostAtOnce, overDay = max(mostAtOnce, most), overDay+max(0, agents-runsEach)
		}
		extraAgents, extraPrompts := c.cursor.Counts().Agents-members*runsEach, len(c.cursor.Prompts())-3*members*runsEach
		takenOver := strings.Count(survivor.stderr.String(), "a run is taken over")
		b.ReportMetric(0, "ns/op")
		for unit, value := range map[string]float64{
			"done": float64(done), "taken-over": float64(takenOver), "extra-agents": float64(extraAgents), "extra-prompts": float64(extraPrompts),
			"most-at-once": float64(mostAtOnce), "over-day-cap": float64(overDay), "killed-peak-MB": doomedMB, "survivor-peak-MB": peakMB(survivor.process),
		} {
			b.ReportMetric(value, unit)
		}
		if done != members*runsEach || takenOver == 0 || extraAgents != 0 || extraPrompts != 0 || mostAtOnce > atOnce || overDay > 0 {
			b.Errorf("%d done, %d taken over, %d extra agents, %d extra prompts, %d at once, %d over the day's cap", done, takenOver, extraAgents, extraPrompts, mostAtOnce, overDay)
		}
	}
}

var runInResult = regexp.MustCompile(`"run":"(bc-[^"]+)"`)

// launchAndRepeat gives the same command again if no answer comes, as the web client does. It returns "" if a cap refuses it.
func launchAndRepeat(member visitor, first *teamServer, task string) string {
	command := fmt.Sprintf(`{"id":%q,"kind":"start_cloud_run","repository":"acme/shop","text":%q}`, rand.Text(), task)
	for at := first; ; at = member.teamServer {
		resp, err := member.client.Post(at.url+"/api/commands", "application/json", strings.NewReader(command))
		if err != nil {
			continue
		}
		body, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if m := runInResult.FindSubmatch(body); m != nil {
			return string(m[1])
		} else if err == nil && resp.StatusCode == http.StatusConflict {
			return ""
		}
	}
}

// follow returns when the run or the server has ended.
func follow(member visitor, at *teamServer, id string) {
	if resp, err := (&http.Client{Jar: member.client.Jar}).Get(at.url + "/api/runs/" + id + "/events"); err == nil {
		_, _ = io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	}
}

// agentsOf counts the agents on a task as Cursor has seen them, and how many were ever between their first prompt and their last.
func agentsOf(prompts []cloudapi.Prompt, task string) (agents, mostAtOnce int) {
	last, open := map[string]int{}, map[string]bool{}
	for _, p := range prompts {
		last[p.AgentID] = p.Index
	}
	for _, p := range prompts {
		if p.Turn == 0 && strings.Contains(p.Text, task) {
			agents, open[p.AgentID] = agents+1, true
		}
		mostAtOnce = max(mostAtOnce, len(open))
		if last[p.AgentID] == p.Index {
			delete(open, p.AgentID)
		}
	}
	return agents, mostAtOnce
}
