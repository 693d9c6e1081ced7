package cloud

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
)

func clientOf(h http.Handler) *Client {
	return NewClient(Options{BaseURL: "http://cursor.invalid", Key: cloudapi.Key, RateLimit: 20, Transport: cloudapi.Transport{Handler: h}})
}

func serve(t *testing.T, turn cloudapi.Turn) (*cloudapi.Server, *Client) {
	server := cloudapi.New(cloudapi.Options{Script: cloudapi.Turns(turn), PageSize: 2, RateLimit: 20})
	t.Cleanup(server.Close)
	return server, clientOf(server)
}

func launch(t *testing.T, c *Client) Run {
	t.Helper()
	_, run, err := c.Create(t.Context(), NewAgent{AgentID: NewAgentID(), Prompt: Prompt{"Work."}, Repos: []Source{{URL: "https://github.com/acme/shop"}}})
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestErrorsOfEveryShape(t *testing.T) {
	for body, want := range map[string]Error{
		`{"error":{"code":"plan_required","message":"Get a plan"}}`: {Status: 403, Code: "plan_required", Message: "Get a plan"},
		`{"code":"error","message":"Bad key"}`:                      {Status: 403, Code: "error", Message: "Bad key"},
		`{"error":"Unauthorized","message":"No key"}`:               {Status: 403, Code: "unauthorized", Message: "No key"},
		`<html>A proxy</html>`:                                      {Status: 403, Code: "", Message: "Forbidden"},
	} {
		_, err := clientOf(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusForbidden) })).Me(t.Context())
		if got, ok := errors.AsType[*Error](err); !ok || *got != want || !IsPermanent(err) || !HadNoEffect(err) {
			t.Errorf("%s gives %v", body, err)
		}
	}
}

func TestListsDownloadsAndLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, c := serve(t, cloudapi.Turn{Artifacts: map[string]string{"artifacts/a b.txt": "hello"}})
		var last Run
		for range 45 {
			last = launch(t, c)
		}
		agents, err := c.Agents(t.Context(), 0)
		if err != nil || len(agents) != 45 || agents[0].ID != last.AgentID {
			t.Fatalf("%d agents, %v", len(agents), err)
		}
		for range 2 {
			if repos, err := c.Repositories(t.Context()); len(repos) != 2 {
				t.Errorf("%v, %v", repos, err)
			}
		}
		artifacts, _ := c.Artifacts(t.Context(), last.AgentID)
		file, err := c.Download(t.Context(), last.AgentID, artifacts[0].Path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if data, _ := io.ReadAll(file); string(data) != "hello" || server.Counts().Limited > 0 {
			t.Errorf("the artifact is %q, and the server has %+v", data, server.Counts())
		}

		server.Fail(cloudapi.GetAgent, cloudapi.Fault{Status: http.StatusTooManyRequests, RetryAfter: 200})
		began := time.Now()
		if _, err := c.Agent(t.Context(), last.AgentID); err != nil || time.Since(began) != 200*time.Second {
			t.Errorf("after %s: %v", time.Since(began), err)
		}
	})
}

func TestClientsOfOneKeyShareTheirLimits(t *testing.T) {
	opts := Options{BaseURL: "http://cursor.invalid", Key: "one"}
	first, second := NewClient(opts), NewClient(opts)
	opts.Key = "two"
	if first.limiter != second.limiter || first.limiter == NewClient(opts).limiter {
		t.Error("the limits are not shared by key")
	}
}

type recorder struct {
	names   []string
	polling bool
}

func (r *recorder) Event(e Event) {
	if e.ID != "" {
		r.names = append(r.names, e.Name)
	}
}
func (r *recorder) Dropped(_ error, polling bool) { r.polling = polling }
func (r *recorder) Polled(Run, error)             {}

func TestFollowGivesEachEventOnceOrPolls(t *testing.T) {
	all := strings.Fields("thinking weather tool_call tool_call assistant interaction_update result")
	drop := cloudapi.Fault{DropAfter: 2}
	for name, c := range map[string]struct {
		faults []cloudapi.Fault
		want   []string
	}{
		"whole":       {nil, all},
		"dropped":     {[]cloudapi.Fault{drop, {LoseRequest: true}}, all},
		"replayed":    {[]cloudapi.Fault{drop, {Status: http.StatusBadRequest, Code: "invalid_last_event_id"}}, all},
		"expired":     {[]cloudapi.Fault{drop, {Status: http.StatusGone, Code: "stream_expired"}}, all[:2]},
		"unavailable": {slices.Repeat([]cloudapi.Fault{{Status: http.StatusConflict, Code: "stream_unavailable"}}, 7), nil},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, client := serve(t, cloudapi.Turn{Takes: 10 * time.Minute, Reply: "Done."})
				server.Fail(cloudapi.Stream, c.faults...)
				var got recorder
				run := launch(t, client)
				run, err := client.Follow(t.Context(), run.AgentID, run.ID, &got)
				if err != nil || run.Result != "Done." || !slices.Equal(got.names, c.want) || got.polling != (len(c.want) < len(all)) {
					t.Errorf("%+v, %v, after %+v", run, err, got)
				}
			})
		})
	}
}

func TestRepositoryAddresses(t *testing.T) {
	for _, address := range strings.Fields(`acme/shop.js github.com/acme/shop.js https://GitHub.com/acme/shop.js.git/ git@github.com:acme/shop.js.git
		ssh://git@ssh.github.com:443/acme/shop.js https://me:secret@www.github.com/acme/shop.js`) {
		if r, err := ParseRepo(address); err != nil || r.URL() != "https://github.com/acme/shop.js" {
			t.Errorf("%s is %s, %v", address, r, err)
		}
	}
	for _, address := range strings.Fields(`shop ../shop /srv/git/shop.git file:///acme/shop acme/.. -x/shop https://me:secret@github.com/acme/shop/tree/main
		https://github.com/acme/shop?x=1 https://github.com@example.invalid/acme/shop https://github.com.example.invalid/acme/shop other/shop`) {
		r, err := ParseRepo(address)
		if err == nil {
			err = Allowed{[]string{"github.com"}, []string{"ACME"}}.Check(r)
		}
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}

func TestCapsFreeUpWithTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		ledger := func() *FileLedger { return NewLedger(dir, Caps{Active: 1, PerDay: 2, PerMinute: 1}) } // as after a restart
		admit := func(id, want string) {
			t.Helper()
			err := ledger().Admit(Launch{AgentID: id})
			if full, _ := errors.AsType[*CapError](err); (err == nil) != (want == "") || full != nil && full.Name != want {
				t.Fatalf("%s gives %v, want %q", id, err, want)
			}
		}
		end := func(id string) { _ = ledger().Update(id, func(l *Launch) { l.Status = Finished }) }
		release, err := ledger().Hold("a")
		if err != nil {
			t.Fatal(err)
		}
		admit("a", "")
		end("a")
		admit("b", ActiveCap) // it may get another round
		release()
		admit("b", MinuteCap)
		if ledger().AdmitCancel(false) == nil || ledger().AdmitCancel(true) != nil {
			t.Error("only a forced cancel is to pass")
		}
		time.Sleep(time.Minute)
		admit("b", "")
		end("b")
		time.Sleep(23 * time.Hour)
		admit("c", DayCap)
		time.Sleep(time.Hour)
		admit("c", "")

		file := filepath.Join(dir, "cloud", "ledger.json")
		if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the ledger is %v, %v", info, err)
		}
		if err := os.WriteFile(file, []byte("{"), 0o600); err != nil || ledger().Admit(Launch{AgentID: "d"}) == nil {
			t.Errorf("a damaged ledger admits a launch (%v)", err)
		}
	})
}
