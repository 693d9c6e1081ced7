package web

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	// heartbeat tells a client that the line is alive. A revoked one is cut off as often.
	heartbeat = 5 * time.Second
	// stallLimit is how long a client may leave an event unread.
	stallLimit = 30 * time.Second
)

// events streams the whole state and then patches, as server-sent events.
func (s *server) events(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if !r.URL.Query().Has("passive") {
		defer s.Hub.Attend()()
	}
	out, after, checked := http.NewResponseController(w), r.Header.Get("Last-Event-ID"), time.Now()
	for r.Context().Err() == nil {
		ctx, cancel := context.WithTimeout(r.Context(), heartbeat)
		events := s.Hub.Next(ctx, after)
		cancel()
		if time.Since(checked) >= time.Second {
			if _, paired := s.Pairing.Check(tokenOf(r)); !paired {
				return
			}
			checked = time.Now()
		}
		_ = out.SetWriteDeadline(time.Now().Add(stallLimit)) // where there is none, the flush below still fails in the end
		for _, e := range events {
			fmt.Fprintf(w, "id: %s\nevent: %s\ndata: %s\n\n", e.ID, e.Type, e.Data)
			after = e.ID
		}
		if events == nil {
			fmt.Fprint(w, ": alive\n\n")
		}
		if out.Flush() != nil {
			return
		}
	}
}
