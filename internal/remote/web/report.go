package web

import (
	"crypto/rand"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/autocursor/autocursor/internal/runlog/report"
)

const ticketLife = 10 * time.Minute

// ticketForReport gives an address that a browser can open, which it cannot do with a token in a header.
func (s *server) ticketForReport(w http.ResponseWriter, r *http.Request) {
	log, err := s.Hub.LogOf(r.Context(), r.PathValue("name"))
	if err != nil {
		s.answer(w, nil, err)
		return
	}
	WriteJSON(w, http.StatusOK, map[string]string{"url": "/report/" + s.tickets.issue(log, tokenOf(r))})
}

func (s *server) report(w http.ResponseWriter, r *http.Request) {
	t, ok := s.tickets.find(r.PathValue("ticket"))
	if _, paired := s.Pairing.Check(t.token); !ok || !paired {
		http.Error(w, "This link has expired. Open the report again from the list of runs.", http.StatusUnauthorized)
		return
	}
	page, err := report.Page(r.Context(), s.Hub.Source(), t.log)
	if err != nil {
		http.Error(w, s.Mask(err.Error()), http.StatusInternalServerError)
		return
	}
	WriteReport(w, page)
}

// WriteReport answers with a run's page. That has a policy of its own, and the sandbox keeps it from acting in the user's name.
func WriteReport(w http.ResponseWriter, page []byte) {
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page) // the client may have gone
}

type ticket struct {
	log, token string
	issued     time.Time
}

type tickets struct {
	mu   sync.Mutex
	open map[string]ticket
}

func (t *tickets) issue(log, token string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.open, func(_ string, old ticket) bool { return time.Since(old.issued) > ticketLife })
	id := rand.Text()
	t.open[id] = ticket{log, token, time.Now()}
	return id
}

func (t *tickets) find(id string) (ticket, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := t.open[id]
	return found, time.Since(found.issued) <= ticketLife
}
