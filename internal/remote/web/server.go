// Package web serves the hub over HTTP, with a client for phones. See docs/api.md.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/run/control"
	"github.com/autocursor/autocursor/internal/secrets"
)

//go:embed client
var client embed.FS

// Client returns the files of the web client.
func Client() fs.FS {
	files, _ := fs.Sub(client, "client") // it is embedded
	return files
}

// Options sets up a server.
type Options struct {
	Hub     *remote.Hub
	Pairing pairing.Store
	// Hosts are the names by which the server may be called, besides localhost and any IP address.
	Hosts []string
	Mask  func(string) string
	// Paired, if set, hears of each new device.
	Paired func(pairing.Device)
}

type server struct {
	Options
	attempts pairing.Attempts
	tickets  tickets
}

// Handler returns all routes.
func Handler(opts Options) http.Handler {
	s := &server{Options: opts, tickets: tickets{open: map[string]ticket{}}}
	api := http.NewServeMux()
	api.HandleFunc("GET /api/state", s.state)
	api.HandleFunc("GET /api/events", s.events)
	api.HandleFunc("GET /api/picture", s.picture)
	api.HandleFunc("POST /api/commands", s.command)
	api.HandleFunc("GET /api/runs", func(w http.ResponseWriter, r *http.Request) { s.answer(w, s.Hub.Runs(r.Context()), nil) })
	api.HandleFunc("GET /api/runs/{name}", s.run)
	api.HandleFunc("GET /api/runs/{name}/launch", s.launch)
	api.HandleFunc("POST /api/runs/{name}/report", s.ticketForReport)
	s.cloudRoutes(api)
	api.HandleFunc("GET /api/pair", func(w http.ResponseWriter, r *http.Request) { s.answer(w, deviceOf(r), nil) })
	api.HandleFunc("PATCH /api/pair", s.rename)
	api.HandleFunc("DELETE /api/pair", s.unpair)
	api.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		Refuse(w, http.StatusNotFound, control.Invalid, fmt.Sprintf("there is no route %.100q", r.Method+" "+r.URL.Path))
	})

	mux := http.NewServeMux()
	mux.Handle("/api/", s.authenticated(api))
	mux.HandleFunc("POST /api/pair", s.pair)
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		WriteJSON(w, http.StatusOK, Health{true, Service})
	})
	mux.HandleFunc("GET /report/{ticket}", s.report)
	mux.Handle("/", http.FileServerFS(Client()))
	return Guard(s.Hosts, mux)
}

func (s *server) answer(w http.ResponseWriter, value any, err error) {
	data, failed := json.Marshal(value)
	switch r := control.RefusalOf(errors.Join(err, failed)); {
	case r == nil:
		WriteJSON(w, http.StatusOK, secrets.InJSON(data, s.Mask))
	case r.Code == control.Gone:
		Refuse(w, http.StatusNotFound, r.Code, r.Message)
	default:
		Refuse(w, StatusOf(r), r.Code, remote.WithoutTerminal(s.Mask(r.Message)))
	}
}

func (s *server) state(w http.ResponseWriter, r *http.Request) {
	WriteJSON(w, http.StatusOK, json.RawMessage(s.Hub.State(r.Context())))
}

func (s *server) run(w http.ResponseWriter, r *http.Request) {
	run, err := s.Hub.RunPage(r.Context(), r.PathValue("name"))
	s.answer(w, run, err)
}

func (s *server) launch(w http.ResponseWriter, r *http.Request) {
	launch, err := s.Hub.LaunchOf(r.Context(), r.PathValue("name"))
	s.answer(w, launch, err)
}

func (s *server) command(w http.ResponseWriter, r *http.Request) {
	var cmd remote.Command
	if Decode(w, r, &cmd) {
		result := s.Hub.Do(r.Context(), cmd, deviceOf(r).Name)
		WriteJSON(w, StatusOf(result.Error), result)
	}
}

func (s *server) picture(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 15*time.Second)
	defer cancel()
	picture, err := s.Hub.Picture(ctx)
	if err != nil {
		s.answer(w, nil, err)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(picture) // the client may have gone
}
