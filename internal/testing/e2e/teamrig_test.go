//go:build linux

package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/internal/testing/standin/postgres"
	"github.com/autocursor/autocursor/internal/testing/standin/reviewer"
	"github.com/autocursor/autocursor/internal/testing/standin/xtest"
	"github.com/autocursor/autocursor/orchestrator"
)

// database is the Postgres that tests share, each with a database of its own.
var database struct {
	once   sync.Once
	server *postgres.Server
	err    error
}

// company has a team's servers, and stand-ins for Cursor and for GitHub. There, a commit of acme/shop passes its check if its total is 42.
type company struct {
	*user
	cursor                       *cloudapi.Server
	github                       *githubapi.Server
	site                         *githubapi.Site
	cursorURL, githubURL, remote string
	databaseURL, timeout         string

	mu sync.Mutex
	// plans has the turns for each task, and work those that each agent has left. The last one repeats.
	plans, work map[string][]cloudapi.Turn
}

var accounts = []githubapi.Account{
	{ID: 1, Login: "ann", Repos: map[string]bool{"acme/shop": true, "acme/docs": true, "acme/site": false, "other/tool": true}},
	{ID: 2, Login: "bob", Repos: map[string]bool{"acme/shop": true}, Emails: map[string]bool{"bob@acme.example": true}},
	{ID: 3, Login: "eve", Repos: map[string]bool{"acme/shop": true}, Emails: map[string]bool{"bob@acme.example": false, "eve@mail.example": true}},
}

const annAndBob = "ALLOWED_GITHUB_USERS=Ann\nALLOWED_EMAILS=bob@acme.example\n"

// onBothDatabases runs a test on SQLite and on Postgres.
func onBothDatabases(t *testing.T, test func(*testing.T, *company)) {
	t.Parallel()
	for _, name := range []string{"sqlite", "postgres"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCompany(t, accounts...)
			if name == "postgres" {
				c.usePostgres()
			}
			test(t, c)
		})
	}
}

func newCompany(t testing.TB, accounts ...githubapi.Account) *company {
	xtest.Need(t, "git")
	c := &company{user: newUser(t), timeout: "5s", plans: map[string][]cloudapi.Turn{}, work: map[string][]cloudapi.Turn{}}
	c.remote = filepath.Join(filepath.Dir(c.home), "shop.git")
	c.write(filepath.Join(c.dir, "total"), "0\n")
	c.write(filepath.Join(c.dir, "test_total.py"), "def test_total():\n    assert total() == 42\n")
	c.git("init -q --bare -b main " + c.remote + " && git init -q -b main && git remote add origin " + c.remote)
	c.push()
	c.cursor = cloudapi.New(cloudapi.Options{Remote: c.remote, Script: c.turnFor})
	c.github = githubapi.New(githubapi.Repo{Name: "acme/shop", Default: "main", Remote: c.remote, Pulls: map[int]*githubapi.Pull{}, Before: openAndCheck})
	c.site = githubapi.NewSite(c.github, accounts...)
	cursor, github := httptest.NewServer(c.cursor), httptest.NewServer(c.site)
	t.Cleanup(github.Close)
	t.Cleanup(cursor.Close)
	t.Cleanup(c.cursor.Close)
	c.cursorURL, c.githubURL = cursor.URL, github.URL
	c.setCloud("")
	c.setVariables(annAndBob)
	return c
}

func (c *company) git(line string) {
	c.t.Helper()
	cmd := exec.Command("sh", "-c", "git "+line)
	cmd.Dir, cmd.Env = c.dir, c.env
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("%v: %s", err, out)
	}
}

// push puts the files in the user's folder on main.
func (c *company) push() {
	c.git("add . && git -c user.name=U -c user.email=u@example.invalid commit -qm Change && git push -q origin main")
}

func (c *company) usePostgres() {
	database.once.Do(func() { database.server, database.err = postgres.Start() })
	if database.err != nil {
		xtest.Unavailable(c.t, database.err)
	}
	c.useDatabaseOf(database.server)
}

func (c *company) useDatabaseOf(server *postgres.Server) {
	var err error
	c.databaseURL, err = server.NewDatabase()
	c.must(err)
	c.env = append(c.env, "DATABASE_URL="+c.databaseURL)
}

func (c *company) setCloud(settings string, more ...string) {
	c.write(filepath.Join(c.home, "config.yaml"), fmt.Sprintf("cloud: {base_url: %q, poll: 150ms, timeout: %s, rate_limit: 0, owners: [acme], %s}\ngithub: {base_url: %q, poll: 50ms}\n%s\n",
		c.cursorURL, c.timeout, settings, c.githubURL, strings.Join(more, "\n")))
}

func (c *company) setVariables(lines string) {
	c.t.Helper()
	path := filepath.Join(c.home, ".env")
	c.write(path+".new", fmt.Sprintf("CURSOR_API_KEY=%s\nAUTH_GITHUB_ID=%s\nAUTH_GITHUB_SECRET=%s\n%s", cloudapi.Key, githubapi.ClientID, githubapi.ClientSecret, lines))
	c.must(syscall.Rename(path+".new", path))
}

// task returns a new one, on which each agent takes these turns.
func (c *company) task(title string, turns ...cloudapi.Turn) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.plans[title] = turns
	return title
}

func (c *company) turnFor(p cloudapi.Prompt) cloudapi.Turn {
	if reviewer.IsAsked(p.Text) {
		return cloudapi.Turn{Reply: reviewer.Agrees}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for task, turns := range c.plans {
		if p.Turn == 0 && strings.Contains(p.Text, task) {
			c.work[p.AgentID] = turns
		}
	}
	turns := c.work[p.AgentID]
	c.work[p.AgentID] = turns[min(1, len(turns)-1):]
	return turns[0]
}

// openAndCheck gives each agent's branch its pull request, and each of its commits a check.
func openAndCheck(r *githubapi.Repo, endpoint string) {
	if endpoint != githubapi.GetPull && endpoint != githubapi.CheckRuns {
		return
	}
	for branch, tip := range r.Tips() {
		var number int
		if _, err := fmt.Sscanf(branch, "cursor/task-%d", &number); err != nil {
			continue
		}
		if r.Pulls[number] == nil {
			r.Pulls[number] = &githubapi.Pull{Title: "Make the total 42", Head: branch, Base: "main"}
		}
		if slices.ContainsFunc(r.Runs, func(run githubapi.Run) bool { return run.Commit == tip }) { // two agents may make the same commit
			continue
		}
		job := githubapi.Check{ID: len(r.Runs) + 1, Name: "unit", Conclusion: "failure", Log: "want 42"}
		if total, _ := exec.Command("git", "--git-dir", r.Remote, "show", tip+":total").Output(); string(total) == "42\n" {
			job.Conclusion = "success"
		}
		r.Runs = append(r.Runs, githubapi.Run{File: "ci.yml", Commit: tip, Conclusion: job.Conclusion, Jobs: []githubapi.Check{job}})
	}
}

// prompts returns those that an agent has got.
func (c *company) prompts(agentID string) []cloudapi.Prompt {
	return slices.DeleteFunc(c.cursor.Prompts(), func(p cloudapi.Prompt) bool { return p.AgentID != agentID })
}

func (c *company) untilPrompts(agentID string, n int) {
	c.t.Helper()
	c.until(fmt.Sprint("prompt ", n), func() bool { return len(c.prompts(agentID)) >= n })
}

func (c *company) wantSent(agents, prompts int) {
	c.t.Helper()
	if gotAgents, gotPrompts := c.cursor.Counts().Agents, len(c.cursor.Prompts()); gotAgents != agents || gotPrompts != prompts {
		c.t.Errorf("%d agents got %d prompts, want %d and %d", gotAgents, gotPrompts, agents, prompts)
	}
}

// wantNoSecret fails if the text has a key, or anybody's token.
func (c *company) wantNoSecret(where, text string) {
	c.t.Helper()
	for _, secret := range append(c.site.Tokens(), cloudapi.Key, githubapi.ClientSecret) {
		if strings.Contains(text, secret) {
			c.t.Errorf("%s has the secret %.8s…", where, secret)
		}
	}
}

type teamServer struct {
	*process
	c   *company
	url string
}

func (c *company) serve(args ...string) *teamServer {
	c.t.Helper()
	s := &teamServer{c: c, process: c.start(append([]string{"serve", "--team", "--listen", "127.0.0.1:0", "--json"}, args...)...)}
	s.untilSays(`"callbackUrl"`)
	var listening struct{ URL string }
	c.must(json.Unmarshal([]byte(s.stdout.String()), &listening))
	s.url = listening.URL
	c.t.Cleanup(func() { c.wantNoSecret("the server's log", s.stdout.String()+s.stderr.String()) })
	return s
}

func (s *teamServer) signal(sig syscall.Signal) { s.c.must(s.cmd.Process.Signal(sig)) }

func (s *teamServer) kill() {
	s.signal(syscall.SIGKILL)
	<-s.exited
}

// visitor is a browser's cookies, and the server that it asks. Cookies are not kept by port, so they count for every server.
type visitor struct {
	*teamServer
	client *http.Client
}

func (s *teamServer) stranger() visitor {
	jar, _ := cookiejar.New(nil)
	return visitor{s, &http.Client{Jar: jar, Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

func (v visitor) at(s *teamServer) visitor { return visitor{s, v.client} }

type reply struct {
	status int
	header http.Header
	body   string
}

// ask takes a whole address or a path, and headers as pairs. No answer may hold a secret.
func (v visitor) ask(method, address string, body any, headers ...string) reply {
	v.c.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = v.url + address
	}
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body)
	}
	req, err := http.NewRequest(method, address, bytes.NewReader(data))
	v.c.must(err)
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := v.client.Do(req)
	v.c.must(err)
	defer resp.Body.Close()
	data, err = io.ReadAll(resp.Body)
	v.c.must(err)
	v.c.wantNoSecret(address, fmt.Sprint(resp.Header, string(data)))
	return reply{resp.StatusCode, resp.Header, string(data)}
}

func (v visitor) want(status int, method, path string, body any, parts ...string) reply {
	v.c.t.Helper()
	got := v.ask(method, path, body)
	if got.status != status {
		v.c.t.Fatalf("%s %s gives %d, want %d: %.500s", method, path, got.status, status, got.body)
	}
	wantIn(v.c.t, got.body, parts...)
	return got
}

func fetch[T any](v visitor, path string) (value T) {
	v.c.t.Helper()
	v.c.must(json.Unmarshal([]byte(v.want(http.StatusOK, "GET", path, nil).body), &value))
	return value
}

func (v visitor) redirect(address string) string {
	v.c.t.Helper()
	return v.want(http.StatusFound, "GET", address, nil).header.Get("Location")
}

// callbackAs goes to GitHub, and returns the address that it sends the browser back to.
func (v visitor) callbackAs(login string) string {
	v.c.t.Helper()
	return v.redirect(v.redirect("/auth/github") + "&login=" + url.QueryEscape(login))
}

func (s *teamServer) signIn(login string) visitor {
	s.c.t.Helper()
	v := s.stranger()
	if lands := v.redirect(v.callbackAs(login)); lands != "/" {
		s.c.t.Fatalf("%s lands at %s", login, lands)
	}
	return v
}

// order gives a command, with an id of its own unless it has one, and returns the run that it names.
func (v visitor) order(status int, cmd team.Command, parts ...string) string {
	v.c.t.Helper()
	if cmd.ID == "" {
		cmd.ID = rand.Text()
	}
	var result remote.Result
	v.c.must(json.Unmarshal([]byte(v.want(status, "POST", "/api/commands", cmd, parts...).body), &result))
	return result.Run
}

func launching(task string) team.Command {
	return team.Command{Kind: remote.StartCloudRun, Text: task, Repository: "acme/shop"}
}

func (v visitor) launch(task string) string {
	v.c.t.Helper()
	return v.order(http.StatusOK, launching(task))
}

func (v visitor) overview() team.Overview {
	return fetch[team.Overview](v, "/api/cloud/agents?limit=1000")
}

// ends waits until a run and its agent have ended, and wants an outcome.
func (v visitor) ends(id string, outcome orchestrator.Outcome, rounds int) remote.RunPage {
	v.c.t.Helper()
	v.c.until("the run ends", func() bool {
		return slices.ContainsFunc(v.overview().Agents, func(a team.Agent) bool { return a.AgentID == id && !a.IsActive })
	})
	page := fetch[remote.RunPage](v, "/api/runs/"+id)
	if page.End.Outcome != outcome || page.Round != rounds {
		v.c.t.Fatalf("%s after %d rounds (%s), want %s after %d", page.End.Outcome, page.Round, page.End.Reason, outcome, rounds)
	}
	return page
}

// waiting returns a turn that does not end before release is called.
func waiting(turn cloudapi.Turn) (_ cloudapi.Turn, release func()) {
	gate := make(chan struct{})
	turn.Until = gate
	return turn, func() { close(gate) }
}
