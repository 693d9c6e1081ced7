//go:build linux

package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/orchestrator"
)

func TestTeam_RefusesToStartWithoutWhatItNeeds(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	refuses := func(parts ...string) *process {
		t.Helper()
		return c.start("serve", "--team", "--listen", "127.0.0.1:0").exits(2).says(parts...)
	}
	c.write(filepath.Join(c.dir, ".env"), annAndBob) // a project's is not the server's
	c.setVariables("")
	refuses("nobody may sign in", filepath.Join(c.home, ".env"))
	c.setVariables("ALLOWED_EMAILS=@acme.example\nALLOWED_GITHUB_USERS=*")
	refuses("each member's whole address", "each member's name on GitHub")
	c.write(filepath.Join(c.home, ".env"), annAndBob)
	refuses("AUTH_GITHUB_SECRET", "CURSOR_API_KEY")
	c.setVariables(annAndBob + "DATABASE_URL=postgres://me:hunter2%zz@/team")
	if p := refuses("DATABASE_URL cannot be read"); strings.Contains(p.stderr.String(), "hunter2") {
		t.Error("the error has the database's password")
	}
	c.setVariables(annAndBob + "DATABASE_URL=postgres:///team?host=" + c.dir)
	refuses("the database of DATABASE_URL cannot be used")
	c.setVariables("ALLOWED_GITHUB_USERS=[bob, 'ann']\nCURSOR_API_KEY=crsr_wrong0123456789")
	first := c.start("serve", "--team", "--listen", "127.0.0.1:0")
	first.untilSays("These may sign in: bob, ann\n")
	first.untilSays("Cursor refuses CURSOR_API_KEY")
	refuses("another server is using", "DATABASE_URL")
}

func TestTeam_SignIn(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		s := c.serve()
		refused := func(v visitor, callback, why string) {
			t.Helper()
			if lands := v.redirect(callback); lands != "/#refused="+why {
				t.Errorf("the browser lands at %s, want %s", lands, why)
			}
			v.want(http.StatusUnauthorized, "GET", "/api/session", nil)
		}
		v := s.stranger()
		refused(v, v.callbackAs("eve"), "not_member") // she has bob's address, but has not verified it
		refused(v, v.callbackAs("nobody"), "declined")
		refused(s.stranger(), v.callbackAs("ann"), "expired")
		other := s.stranger()
		stolen, _ := url.Parse(other.callbackAs("ann"))
		own, _ := url.Parse(v.callbackAs("eve"))
		refused(v, strings.Replace(own.String(), own.Query().Get("code"), stolen.Query().Get("code"), 1), "failed")
		c.site.Change("ann", func(a *githubapi.Account) { a.Expires = true })
		refused(v, v.callbackAs("ann"), "expiring_token")
		c.site.Change("ann", func(a *githubapi.Account) { a.Expires = false })

		cookies := v.ask("GET", v.callbackAs("ann"), nil).header.Values("Set-Cookie")
		wantIn(t, cookies[1], "HttpOnly", "SameSite=Lax", "Max-Age=604800")
		copied := func() int {
			return s.stranger().ask("GET", "/api/session", nil, "Cookie", strings.Split(cookies[1], ";")[0]).status
		}
		laptop, tablet, bob := s.signIn("ann"), s.signIn("ann"), s.signIn("bob")
		before := copied()
		v.want(http.StatusOK, "DELETE", "/api/session", nil)
		if after := copied(); before != http.StatusOK || after != http.StatusUnauthorized {
			t.Errorf("a copy of the cookie gives %d, and %d after signing out", before, after)
		}
		laptop.want(http.StatusOK, "DELETE", "/api/session?everywhere", nil)
		tablet.want(http.StatusUnauthorized, "GET", "/api/session", nil)
		bob.want(http.StatusOK, "GET", "/api/session", nil, `"bob"`)

		s.kill()
		c.setCloud("", "team: {session: 1s}")
		s = c.serve()
		bob.at(s).want(http.StatusOK, "GET", "/api/session", nil)
		v = s.stranger()
		cookies = v.ask("GET", v.callbackAs("ann"), nil).header.Values("Set-Cookie")
		c.until("the session has expired, also for a browser that keeps its cookie", func() bool { return copied() == http.StatusUnauthorized })

		s.kill()
		c.env = append(c.env, "AUTH_GITHUB_SECRET=another0123456789abcdef")
		bob.at(c.serve()).want(http.StatusUnauthorized, "GET", "/api/session", nil)
	})
}

func TestTeam_BehindAProxyWithHTTPS(t *testing.T) {
	t.Parallel()
	v := newCompany(t, accounts...).serve("--public-url", "https://runs.example").stranger()
	if to := v.redirect("/auth/github"); to != "https://runs.example/auth/github?public" {
		t.Errorf("by another name, a sign-in goes to %s", to)
	}
	begun := v.ask("GET", "/auth/github", nil, "Host", "runs.example").header
	wantIn(t, begun.Get("Set-Cookie"), "__Host-", "Secure")
	wantIn(t, begun.Get("Location"), url.QueryEscape("https://runs.example/auth/github/callback"))
	if got := v.ask("POST", "/api/commands", nil, "Origin", "https://runs.example"); got.status != http.StatusUnauthorized { // the proxy has renamed the host
		t.Errorf("its own page gets %d", got.status)
	}
	if to := v.ask("GET", "/api/runs/bc-1/report", nil, "Sec-Fetch-Mode", "navigate").header.Get("Location"); to != "/#cloud/bc-1" {
		t.Errorf("signed out, a link to a report leads to %q", to)
	}
}

func TestTeam_ServersMakeTheTablesTogetherAndRefuseNewerOnes(t *testing.T) {
	t.Parallel()
	c := newCompany(t, accounts...)
	c.usePostgres()
	start := func() *process { return c.start("serve", "--team", "--listen", "127.0.0.1:0") }
	for _, server := range []*process{start(), start(), start()} {
		server.untilSays("Runs are kept in Postgres")
	}
	conn, err := pgx.Connect(t.Context(), c.databaseURL)
	c.must(err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "INSERT INTO team_migrations (version_id, is_applied) VALUES (1000, true)")
	c.must(err)
	start().exits(2).says("version 1000", "update autocursor")
}

func TestTeam_AMemberOffTheListIsOutAtOnce(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		s := c.serve()
		ann, bob := s.signIn("ann"), s.signIn("bob")
		turn, release := waiting(pushes("41"))
		id := ann.launch(c.task("Make the total 42", turn, pushesTheFix))
		c.untilPrompts(id, 1)
		resp, err := ann.client.Get(s.url + "/api/runs/" + id + "/events")
		c.must(err)
		defer resp.Body.Close()
		stream := bufio.NewReader(resp.Body)
		_, err = stream.ReadString('\n')
		c.must(err)

		c.setVariables("ALLOWED_GITHUB_USERS=bob")
		ann.want(http.StatusUnauthorized, "GET", "/api/cloud/agents", nil)
		bob.want(http.StatusOK, "GET", "/api/cloud/agents", nil)
		if _, err := io.ReadAll(stream); os.IsTimeout(err) {
			t.Error("her stream goes on")
		}
		release()
		s.untilSays("a run has ended")
		c.wantSent(1, 1)
		c.setVariables(annAndBob)
		wantIn(t, ann.ends(id, orchestrator.NeedsHuman, 2).End.Reason, "ann is no longer on the team's list")
	})
}

// routesInSource finds them there, so that none can be added without being walked.
func routesInSource(c *company) (routes [][]string) {
	files, err := filepath.Glob("../../remote/team/*.go")
	c.must(err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		c.must(err)
		routes = append(routes, regexp.MustCompile(`"([A-Z]+) (/api/\S*)"`).FindAllStringSubmatch(string(source), -1)...)
	}
	if len(routes) < 18 {
		c.t.Fatalf("only %d routes were found", len(routes))
	}
	return routes
}

func TestTeam_EveryRouteAsAStrangerAndAsAnotherMember(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		s := c.serve()
		ann, bob, stranger := s.signIn("ann"), s.signIn("bob"), s.stranger()
		fix := pushesTheFix
		fix.Artifacts = map[string]string{"artifacts/notes.txt": "private notes"}
		done := ann.launch(c.task("A private task", fix))
		ann.ends(done, orchestrator.Done, 1)
		live := ann.launch(c.task("A private task at work", cloudapi.Turn{Endless: true}))
		c.untilPrompts(live, 1)
		plan := fetch[team.CleanupPlan](ann, "/api/cloud/agents/"+done+"/cleanup").Plan

		const query = "?path=artifacts/notes.txt&repository=acme/shop"
		for _, route := range routesInSource(c) {
			method, pattern := route[1], route[2]
			at := func(id string) string { return strings.Replace(pattern, "{id}", id, 1) + query }
			stranger.want(http.StatusUnauthorized, method, at(done), plan)
			if method == "GET" {
				ann.want(http.StatusOK, method, at(done), nil)
			}
			if !strings.Contains(pattern, "{") {
				if method == "GET" {
					got := bob.want(http.StatusOK, method, at(""), nil).body
					if regexp.MustCompile("private|bc-|acme/docs|acme/site|ann").MatchString(got) {
						t.Errorf("%s gives bob %s", pattern, got)
					}
				}
				continue
			}
			absent := bob.want(http.StatusNotFound, method, at("bc-none"), plan).body
			for _, id := range []string{done, live, done[:12], "%00", "%ff", "'%20OR%20'1'='1"} {
				if got := bob.want(http.StatusNotFound, method, at(id), plan).body; got != absent {
					t.Errorf("%s tells bob that the run exists: %s", pattern, got)
				}
			}
		}
		for _, kind := range []string{remote.CancelCloudAgent, remote.RetryCloudAgent, remote.ResumeRun} {
			for _, id := range []string{done, live, ""} {
				bob.order(http.StatusNotFound, team.Command{Kind: kind, Target: id, Again: true})
			}
		}
		for _, path := range []string{"/api/state", "/api/events", "/api/picture", "/api/pair", "/api/runs"} {
			ann.want(http.StatusNotFound, "GET", path, nil)
			stranger.want(http.StatusUnauthorized, "POST", path, nil)
		}
		if got := stranger.want(http.StatusOK, "GET", "/health", nil).body; got != `{"ok":true,"service":"autocursor"}`+"\n" {
			t.Errorf("/health says %s", got)
		}

		cancel := team.Command{ID: "1", Kind: remote.CancelCloudAgent, Target: live}
		for _, header := range [][]string{{"Host", "evil.example"}, {"Origin", "https://evil.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Sec-Fetch-Site", "same-site"}} {
			if got := ann.ask("POST", "/api/commands", cancel, header...); got.status != http.StatusForbidden {
				t.Errorf("with %q, a command gives %d", header, got.status)
			}
		}
		ann.order(http.StatusRequestEntityTooLarge, launching(strings.Repeat("x", 1<<20)))
		if runs := ann.overview().Agents; len(runs) != 2 || !runs[0].IsActive || runs[0].Cancelling || c.cursor.Counts().Cancelled+c.github.Requests(githubapi.ClosePull) > 0 {
			t.Errorf("something of ann's was touched: %+v", runs)
		}
	})
}

func TestTeam_WhatAMemberMayLaunch(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, c *company) {
		s := c.serve()
		ann, task := s.signIn("ann"), c.task("Make the total 42", cloudapi.Turn{Endless: true})
		c.until("Cursor has listed its repositories", func() bool { return !fetch[team.Repositories](ann, "/api/cloud/repositories").Pending })
		ann.want(http.StatusOK, "GET", "/api/cloud/repositories", nil,
			`[{"connected":true,"url":"https://github.com/acme/shop"},{"connected":false,"url":"https://github.com/acme/docs"}]`)
		with := func(change func(*team.Command)) team.Command {
			cmd := launching(task)
			change(&cmd)
			return cmd
		}
		for repo, why := range map[string]string{
			"acme/site": "you cannot push", "acme/secret": "you cannot push", "other/tool": "hosts and owners", "https://gitlab.example/acme/shop": "hosts and owners",
		} {
			ann.order(http.StatusForbidden, with(func(c *team.Command) { c.Repository = repo }), why)
		}
		for why, change := range map[string]func(*team.Command){
			"not a repository's address": func(c *team.Command) { c.Repository = "" },
			"has no branch gone":         func(c *team.Command) { c.Branch = "gone" },
			"not a branch's name":        func(c *team.Command) { c.Branch = "--upload-pack=x" },
			"does not offer the model":   func(c *team.Command) { c.Model = "none" },
			"the task is empty":          func(c *team.Command) { c.Text = " " },
			"and the limit is": func(c *team.Command) { // which it is over only once it is masked
				c.Text = ("postgres://shop:x7Kq2z@db.example/shop\n" + strings.Repeat("Go on.\n", 1<<16))[:orchestrator.MaxTaskBytes]
			},
			"from 1 to 50 rounds": func(c *team.Command) { c.MaxRounds = 51 },
			"only cloud runs":     func(c *team.Command) { c.Kind = remote.StartRun },
		} {
			ann.order(http.StatusBadRequest, with(change), why)
		}
		ann.want(http.StatusBadRequest, "POST", "/api/commands", remote.Command{ID: "1", Kind: remote.StartCloudRun, Text: task, Repository: "acme/shop", Checks: []string{"id"}}, "checks")
		c.wantSent(0, 0)

		once := with(func(c *team.Command) { c.ID, c.Model = "once", "composer-2.5" })
		id := ann.order(http.StatusOK, once)
		if again, bobs := ann.order(http.StatusOK, once), s.signIn("bob").order(http.StatusOK, once); again != id || bobs == id {
			t.Errorf("one command's id gives the runs %s and %s, and bob %s", id, again, bobs)
		}
		c.untilPrompts(id, 1)
		if model := c.prompts(id)[0].Model; model != "composer-2.5" {
			t.Errorf("the model is %q", model)
		}

		ann.order(http.StatusOK, team.Command{Kind: remote.CancelCloudAgent, Target: id})
		ann.ends(id, orchestrator.Interrupted, 1)
		c.site.Change("ann", func(a *githubapi.Account) { a.Repos = map[string]bool{"acme/shop": false} })
		ann.order(http.StatusForbidden, team.Command{Kind: remote.RetryCloudAgent, Target: id}, "you cannot push")
		ann.order(http.StatusForbidden, team.Command{Kind: remote.ResumeRun, Target: id}, "you cannot push")
		c.site.Revoke("ann")
		ann.order(http.StatusBadGateway, launching(task), "sign in again")
	})
}
