package remote

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/live"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/wait"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	cloudChannel = "cloud"
	lookAtOthers = time.Second
	// glanceTime keeps a run that hangs from holding back the news of the rest.
	glanceTime = 3 * time.Second
	maxEnded   = 20
)

// Other is a run that the chat does not follow, in brief.
type Other struct {
	Name   string            `json:"name"`
	Task   string            `json:"task"`
	Cloud  bool              `json:"cloud,omitempty"`
	Live   bool              `json:"live"`
	Paused bool              `json:"paused,omitempty"`
	Step   string            `json:"step,omitempty"`
	Round  int               `json:"round"`
	Asking string            `json:"asking,omitempty"`
	End    *orchestrator.End `json:"end,omitempty"`
}

func otherOf(entry registry.Entry, r *live.Run) Other {
	const maxTask = 200
	task := []rune(r.Task)
	return Other{entry.Name, string(task[:min(len(task), maxTask)]), entry.Channel == cloudChannel, r.Live, r.Paused, r.Step, r.Round, r.Asking, r.End}
}

// Page is all that a run's own page shows.
type Page struct {
	*live.Run
	Cloud bool `json:"cloud,omitempty"`
	// Chat is there while the run is live. Its actions' ids lead to this run.
	Chat *cursor.State `json:"chat,omitempty"`
}

// localRun is the run that the chat follows: the latest that works on this computer.
func (h *Hub) localRun(ctx context.Context) (registry.Entry, bool) {
	for _, entry := range slices.Backward(h.opts.Runs.Flagged()) {
		if entry.Channel != cloudChannel && entry.Live(ctx) {
			return entry, true
		}
	}
	return registry.Entry{}, false
}

// liveRun finds a live run by its name, or with "" the one that the chat follows.
func (h *Hub) liveRun(ctx context.Context, name string) (registry.Entry, bool) {
	if name == "" {
		h.mu.Lock()
		name = h.followed
		h.mu.Unlock()
	}
	if name == "" {
		return h.localRun(ctx)
	}
	entries := h.opts.Runs.Flagged()
	if i := slices.IndexFunc(entries, func(e registry.Entry) bool { return e.Name == name }); i >= 0 && entries[i].Live(ctx) {
		return entries[i], true
	}
	return registry.Entry{}, false
}

func glance(ctx context.Context, run live.Client) (live.Update, bool) {
	ctx, cancel := context.WithTimeout(ctx, glanceTime)
	defer cancel()
	u, err := run.Next(ctx, -1)
	return u, err == nil && u.Run != nil && u.Run.Name != ""
}

// watchOthers polls, since to follow many runs would be to get all of their chats at every word.
func (h *Hub) watchOthers(ctx context.Context) {
	var others []Other
	for ; ctx.Err() == nil; _ = wait.For(ctx, lookAtOthers) {
		if h.attended() {
			others = h.othersNow(ctx, others)
			h.update(func() { h.others = others })
		}
	}
}

// othersNow keeps the last few that were seen to end, so that a client can tell of that.
func (h *Hub) othersNow(ctx context.Context, before []Other) []Other {
	h.mu.Lock()
	followed := h.followed
	h.mu.Unlock()
	entries := slices.DeleteFunc(h.opts.Runs.Flagged(), func(e registry.Entry) bool { return e.Name == followed })
	now := make([]Other, len(entries))
	var looks sync.WaitGroup
	for i, entry := range entries {
		looks.Go(func() {
			if u, ok := glance(ctx, live.Client{Entry: entry}); ok {
				u.Run.Task = h.opts.Mask(u.Run.Task) // before it is cut short
				now[i] = otherOf(entry, u.Run)
			}
		})
	}
	looks.Wait()
	now = slices.DeleteFunc(now, func(o Other) bool { return o.Name == "" })
	var ended []Other
	for _, o := range before {
		if o.Name == followed || slices.ContainsFunc(now, func(n Other) bool { return n.Name == o.Name }) {
			continue
		}
		if entry, _ := h.opts.Runs.Find(o.Name); o.Live && !entry.Live(ctx) {
			o.Live, o.Step, o.Asking = false, "", ""
			if run, err := runIn(entry.Log); err == nil {
				o.End = run.End
			}
		}
		if o.Live {
			now = append(now, o)
		} else if len(ended) < maxEnded {
			ended = append(ended, o)
		}
	}
	return append(now, ended...)
}

// Page returns a run with its rounds, and with its chat if it is live.
func (h *Hub) Page(ctx context.Context, name string) (Page, error) {
	if entry, ok := h.liveRun(ctx, name); ok {
		if u, ok := glance(ctx, live.Client{Entry: entry, Attended: h.hasClients}); ok { // its questions show only here
			chat := stamped(u.State, name+h.epoch)
			for i, m := range chat.Messages {
				chat.Messages[i] = h.feed.withSafeHTML(m)
			}
			return Page{u.Run, entry.Channel == cloudChannel, &chat}, nil
		}
	}
	run, err := h.Detail(ctx, name)
	return Page{Run: run, Cloud: err == nil && h.inCloud(name)}, err
}

// inCloud takes the name of a run that is in the list.
func (h *Hub) inCloud(name string) bool {
	entry, _ := h.opts.Runs.Find(name)
	return entry.Channel == cloudChannel
}
