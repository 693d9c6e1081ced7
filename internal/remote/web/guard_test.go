package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/run/control"
)

func TestNoRouteAnswersAStranger(t *testing.T) {
	r := newRig(t)
	token := r.token
	r.token = ""
	for _, route := range []string{
		"GET /api/state", "GET /api/events", "GET /api/picture", "GET /api/runs", "GET /api/runs/x", "POST /api/runs/x/report",
		"POST /api/commands", "DELETE /api/pair", "GET /api/nothing", "GET /api/state?token=" + token, "GET /report/guess",
	} {
		r.want(401, route, `{"id":"1","kind":"stop"}`, nil)
	}
	if health := r.want(200, "GET /health", "", nil); health != `{"ok":true,"service":"autocursor"}`+"\n" || len(r.chat.got) > 0 {
		t.Errorf("health is %s, and Cursor got %v", health, r.chat.got)
	}

	r.token = token
	r.want(403, "GET /api/state", "", nil, "Host", "rebound.example")
	r.want(403, "POST /api/commands", "{}", nil, "Origin", "http://other.example")
	r.want(403, "POST /api/commands", "{}", nil, "Origin", "http://127.0.0.1:1")
	r.want(403, "POST /api/commands", "{}", nil, "Origin", "null")
	r.want(200, "GET /api/state", "", nil, "Host", "desk.example", "Origin", "https://desk.example")
	r.want(413, "POST /api/commands", strings.Repeat(" ", maxBodyBytes+1), nil)
	r.want(404, "GET /api/runs/..%2F..%2Fetc", "", nil)
}

func TestEachRefusalHasItsCode(t *testing.T) {
	r := newRig(t)
	refused := func(status int, code, route, body string, headers ...string) {
		t.Helper()
		var answer struct{ Error control.Refusal }
		r.want(status, route, body, &answer, headers...)
		if string(answer.Error.Code) != code {
			t.Errorf("%s %s gives %+v, want %s", route, body, answer.Error, code)
		}
	}
	refused(404, "invalid", "GET /api/nothing", "")
	refused(404, "invalid", "GET /api/commands", "")
	refused(400, "invalid", "POST /api/commands", `{"id":"1","kind":"stop","check":["make"]}`)
	refused(400, "invalid", "POST /api/commands", `{"id":"2","kind":"stop"} {}`)
	refused(409, "unsupported", "GET /api/cloud/agents", "")
	refused(403, "forbidden", "GET /api/state", "", "Origin", "http://other.example")
	for range maxAttempts {
		refused(401, "unauthorized", "GET /api/state", "", "Authorization", "Bearer guess")
	}
	refused(429, "too_many_attempts", "GET /api/state", "", "Authorization", "Bearer guess")

	err := r.store.Announce(pairing.Server{})
	own, unread := os.ReadFile(filepath.Join(r.store.StateDir, "serve", "token"))
	if err != nil || unread != nil {
		t.Fatal(err, unread)
	}
	refused(400, "invalid", "DELETE /api/pair", "", "Authorization", "Bearer "+string(own))
}

func FuzzGuard(f *testing.F) {
	f.Add("127.0.0.1:3000", "http://127.0.0.1:3000")
	f.Add("[::1]:3000", "https://desk.example@other.example")
	f.Add("localhost.other.example", "null")
	s := &server{Options: Options{Hosts: []string{"desk.example", ""}}}
	ours := regexp.MustCompile(`(?i)^\[?(?:localhost|desk\.example|[\d.]+|[\da-f.]*:[\da-f:.]*(?:%[\s\S]*)?)\]?(?::\d*)?$`)
	f.Fuzz(func(t *testing.T, host, origin string) {
		Guard(s.Hosts, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			from, err := url.Parse(origin)
			if !ours.MatchString(host) || origin != "" && (err != nil || !strings.EqualFold(from.Host, host) && !strings.EqualFold(from.Hostname(), "desk.example")) {
				t.Errorf("%q from %q is let in", host, origin)
			}
		})).ServeHTTP(httptest.NewRecorder(), &http.Request{Host: host, Header: http.Header{"Origin": {origin}}})
	})
}

func TestGuessingIsLimitedAndShutsNoPairedDeviceOut(t *testing.T) {
	r := newRig(t)
	for i := range maxAttempts - 2 {
		r.want(401, "POST /api/pair", `{"code":"AAAA"}`, nil, "X-Forwarded-For", fmt.Sprint("10.0.0.", i))
	}
	code, _ := r.store.NewCode()
	r.want(429, "POST /api/pair", fmt.Sprintf(`{"code":%q}`, code), nil)
	for range maxAttempts {
		r.want(401, "GET /api/state", "", nil, "Authorization", "Bearer guess")
	}
	r.want(429, "GET /api/state", "", nil, "Authorization", "Bearer guess")
	r.want(200, "GET /api/state", "", nil)
}

func TestATokenOutlivesARestartUntilItIsRevoked(t *testing.T) {
	r := newRig(t)
	r.restart()
	events := r.request("GET /api/events", "") //nolint:bodyclose // the next line closes it
	defer events.Body.Close()
	devices, _ := r.store.Devices()
	if err := r.store.Revoke(devices[0].ID); err != nil || events.StatusCode != http.StatusOK {
		t.Fatal(err, events.Status)
	}
	r.want(401, "GET /api/state", "", nil)
	ended := make(chan struct{})
	go func() { _, _ = io.Copy(io.Discard, events.Body); close(ended) }()
	for i := 0; ; i++ {
		select {
		case <-ended:
			return
		case <-time.After(100 * time.Millisecond):
			r.chat.set(func(s *cursor.State) { s.AgentActivityText = fmt.Sprint(i) })
		}
	}
}
