package team

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/run/control"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
)

// requestTime bounds a request, but for streams and downloads.
const requestTime = 45 * time.Second

// visit is one request of a member who is signed in.
type visit struct {
	site
	member store.Member
	github *github.Client
	masker *secrets.Masker
}

type handler func(visit, http.ResponseWriter, *http.Request) error

// memberRoutes are all the routes under /api/. One with {id} is made by [ofRun], which finds only the member's own.
func memberRoutes() map[string]handler {
	return map[string]handler{
		"GET /api/session":    asJSON(func(v visit, _ *http.Request) (any, error) { return Session{v.member.Login}, nil }),
		"DELETE /api/session": visit.signOut,
		"POST /api/commands":  visit.command,

		"GET /api/cloud/agents":       asJSON(visit.list),
		"GET /api/cloud/status":       asJSON(visit.status),
		"GET /api/cloud/repositories": asJSON(visit.repositories),
		"GET /api/cloud/branches":     asJSON(visit.branches),
		"GET /api/cloud/models":       asJSON(func(v visit, r *http.Request) (any, error) { return v.models.get(r.Context()) }),

		"GET /api/cloud/agents/{id}":                    runJSON(visit.agentPage),
		"GET /api/cloud/agents/{id}/artifacts":          runJSON(visit.artifacts),
		"GET /api/cloud/agents/{id}/artifacts/download": ofRun(visit.downloadArtifact),
		"GET /api/cloud/agents/{id}/cleanup":            runJSON(visit.planCleanup),
		"POST /api/cloud/agents/{id}/cleanup":           ofRun(visit.cleanupRoute),

		"GET /api/runs/{id}":        runJSON(visit.runPage),
		"GET /api/runs/{id}/launch": runJSON(visit.launchOf),
		"GET /api/runs/{id}/events": ofRun(visit.stream),
		"GET /api/runs/{id}/log":    ofRun(visit.downloadLog),
		"GET /api/runs/{id}/report": ofRun(visit.report),
	}
}

// Handler returns all routes. The server goes by hosts, and browsers find it at publicURL.
func (s *Server) Handler(publicURL string, hosts []string) (http.Handler, error) {
	public, err := url.Parse(publicURL)
	if err != nil {
		return nil, err
	}
	site, mux := site{s, public}, http.NewServeMux()
	for pattern, h := range memberRoutes() {
		mux.Handle(pattern, site.forMembers(h))
	}
	mux.Handle("/api/", site.forMembers(func(_ visit, _ http.ResponseWriter, r *http.Request) error {
		return refusal(control.Gone, "there is no route %.100q", r.Method+" "+r.URL.Path)
	}))
	mux.HandleFunc("GET /auth/github", site.beginSignIn)
	mux.HandleFunc("GET /auth/github/callback", site.finishSignIn)
	mux.HandleFunc("GET /health", s.health)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web.Client(), "team/page.html") })
	mux.Handle("/", http.FileServerFS(web.Client()))

	// A browser sends the cookie by itself, so another port of the same host is another site too.
	sameSite := http.NewCrossOriginProtection()
	sameSite.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		web.Refuse(w, http.StatusForbidden, web.Forbidden, "requests from other sites are refused")
	}))
	return web.Guard(hosts, sameSite.Handler(mux)), sameSite.AddTrustedOrigin(publicURL)
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	if s.store.Ping(ctx) != nil {
		web.WriteJSON(w, http.StatusServiceUnavailable, web.Health{Service: web.Service})
		return
	}
	web.WriteJSON(w, http.StatusOK, web.Health{OK: true, Service: web.Service})
}

func (s site) forMembers(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		member, err := s.signedIn(r)
		v, out := visit{s, member, s.githubOf(member.Token), s.masker(member.Token)}, &answer{ResponseWriter: w}
		if err == nil {
			err = h(v, out, r)
		}
		switch {
		case err == nil:
		case out.begun: // half a download must not pass for a whole one
			panic(http.ErrAbortHandler)
		case errors.Is(err, store.ErrSignedOut) && r.Header.Get("Sec-Fetch-Mode") == "navigate": // as by a link to a report
			http.Redirect(w, r, "/#cloud/"+url.PathEscape(r.PathValue("id")), http.StatusFound)
		default:
			w.Header().Del("Content-Disposition")
			v.refuse(w, r, err)
		}
	}
}

// answer knows whether it is too late for an error.
type answer struct {
	http.ResponseWriter
	begun bool
}

func (a *answer) Write(data []byte) (int, error) {
	a.begun = true
	return a.ResponseWriter.Write(data)
}

func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func ofRun(h func(visit, http.ResponseWriter, *http.Request, store.Run) error) handler {
	return func(v visit, w http.ResponseWriter, r *http.Request) error {
		run, err := v.store.Run(r.Context(), v.member.ID, r.PathValue("id"))
		if err != nil {
			return err
		}
		return h(v, w, r, run)
	}
}

func asJSON(read func(visit, *http.Request) (any, error)) handler {
	return func(v visit, w http.ResponseWriter, r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), requestTime)
		defer cancel()
		value, err := read(v, r.WithContext(ctx))
		return v.write(w, value, err)
	}
}

func runJSON[T any](read func(visit, *http.Request, store.Run) (T, error)) handler {
	return ofRun(func(v visit, w http.ResponseWriter, r *http.Request, run store.Run) error {
		return asJSON(func(v visit, r *http.Request) (any, error) { return read(v, r, run) })(v, w, r)
	})
}

func (v visit) write(w http.ResponseWriter, value any, err error) error {
	if err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err == nil {
		web.WriteJSON(w, http.StatusOK, secrets.InJSON(data, v.masker.Mask))
	}
	return err
}

// detached lets a change go on to its end even if the browser goes away.
func detached(r *http.Request) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(r.Context()), requestTime)
}

func (v visit) command(w http.ResponseWriter, r *http.Request) error {
	var cmd Command
	if !web.Decode(w, r, &cmd) {
		return nil
	}
	ctx, cancel := detached(r)
	defer cancel()
	run, err := v.do(ctx, cmd)
	return v.write(w, remote.Result{ID: cmd.ID, OK: true, Run: run}, err)
}

func (v visit) cleanupRoute(w http.ResponseWriter, r *http.Request, run store.Run) error {
	var plan cloudagents.Cleanup
	if !web.Decode(w, r, &plan) {
		return nil
	}
	ctx, cancel := detached(r)
	defer cancel()
	record, err := v.cleanUp(ctx, run, plan)
	return v.write(w, record, err)
}
