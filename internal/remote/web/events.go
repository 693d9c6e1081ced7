package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/autocursor/autocursor/internal/remote"
)

const (
	// heartbeat tells a client that the line is alive. A revoked one is cut off as often.
	heartbeat = 5 * time.Second
	// stallLimit is how long a client may leave an event unread.
	stallLimit = 30 * time.Second
)

// Stream writes server-sent events.
type Stream struct{ w http.ResponseWriter }

// NewStream begins the answer.
func NewStream(w http.ResponseWriter) Stream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	return Stream{w}
}

// Send writes events or, with none, a sign of life. It fails once the client has gone.
func (s Stream) Send(events ...remote.Event) error {
	out := http.NewResponseController(s.w)
	_ = out.SetWriteDeadline(time.Now().Add(stallLimit)) // where there is none, the flush below still fails in the end
	for _, e := range events {
		fmt.Fprintf(s.w, "id: %s\nevent: %s\ndata: %s\n\n", e.ID, e.Type, e.Data)
	}
	if events == nil {
		fmt.Fprint(s.w, ": alive\n\n")
	}
	return out.Flush()
}

// events streams the whole state and then patches, as server-sent events.
func (s *server) events(w http.ResponseWriter, r *http.Request) {
	if !r.URL.Query().Has("passive") {
		defer s.Hub.Attend()()
	}
	out, after, checked := NewStream(w), r.Header.Get("Last-Event-ID"), time.Now()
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
		if out.Send(events...) != nil {
			return
		}
		if len(events) > 0 {
			after = events[len(events)-1].ID
		}
	}
}
