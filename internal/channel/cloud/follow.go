package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/autocursor/autocursor/cursor"
	api "github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/platform/wait"
)

const (
	// maxRawNotes bounds what one turn adds to the log, besides its changes of status.
	maxRawNotes = 200
	// latePolls is how often a finished run is read again for a branch or a pull request that is not there yet.
	latePolls = 2
)

// follow watches the last turn in the background. One that had ended by a resumed run's account is only read.
func (c *Channel) follow(status string) {
	c.change(func() {
		c.saved.Turns[len(c.saved.Turns)-1].Status = api.Creating
		c.status, c.activity, c.unknownBecause, c.progressAt, c.heardAt = cursor.Thinking, "starting", "", time.Now(), time.Now()
		if api.Ended(status) { // to seem at work would be to begin the turn again
			c.unknownBecause = "the agent's last turn is being read"
		}
	})
	k := c.state()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	c.unfollow = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		w := &watcher{c: c, agentID: k.AgentID, runID: k.last().RunID}
		run, err := w.untilEnded(ctx, status)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			c.fail(err)
		default:
			w.logStatus(run.Status)
			c.finish(w.waitForBranch(ctx, run))
		}
	}()
}

// watcher takes in what Cursor says of one run.
type watcher struct {
	c              *Channel
	agentID, runID string
	status         string
	notes          int
}

func (w *watcher) untilEnded(ctx context.Context, status string) (api.Run, error) {
	if api.Ended(status) {
		if run, err := w.c.opts.API.Run(ctx, w.agentID, w.runID); err == nil && api.Ended(run.Status) {
			return run, nil
		}
	}
	return w.c.opts.API.Follow(ctx, w.agentID, w.runID, w)
}

func (w *watcher) waitForBranch(ctx context.Context, run api.Run) api.Run {
	for look := range latePolls {
		b := run.Git.In(w.c.opts.Repo)
		if run.Status != api.Finished || b.Branch != "" && (b.PRURL != "" || !w.c.opts.PR) || wait.For(ctx, time.Duration(look)*w.c.opts.API.Pause()) != nil {
			break
		}
		if again, err := w.c.opts.API.Run(ctx, w.agentID, w.runID); err == nil {
			run.Git, run.Result = again.Git, cmp.Or(run.Result, again.Result)
		}
	}
	return run
}

func (w *watcher) logRaw(format string, args ...any) {
	switch w.notes++; {
	case w.notes <= maxRawNotes:
		w.c.note(cursor.NoteRaw, format, args...)
	case w.notes == maxRawNotes+1:
		w.c.note(cursor.NoteRaw, "the rest of this turn's events are not logged")
	}
}

// logStatus logs a status. Only the end of Follow ends a turn.
func (w *watcher) logStatus(status string) {
	if status == w.status || status == "" {
		return
	}
	w.status = status
	w.c.note(cursor.NoteRaw, "status %.100s", status)
	if !api.Ended(status) && status != api.Creating {
		w.c.record(api.Run{ID: w.runID, Status: status})
	}
}

func (w *watcher) update(do func(c *Channel)) {
	w.c.change(func() {
		w.c.unknownBecause, w.c.heardAt = "", time.Now()
		do(w.c)
	})
}

func (w *watcher) Event(e api.Event) {
	var data struct {
		toolCall
		Text string
		Data *toolCall
	}
	_ = json.Unmarshal(e.Data, &data) // what cannot be read is logged all the same
	call := cmp.Or(data.Data, &data.toolCall)
	switch e.Name {
	case "status":
		w.logStatus(data.Status)
	case "tool_call":
		w.logRaw("tool_call %.100s %.100s", call.Name, call.Status)
	case "assistant", "thinking", "interaction_update", "heartbeat", "result", "done":
	default:
		w.logRaw("%.100s %s", e.Name, loggable(e.Data))
	}
	w.update(func(c *Channel) {
		switch e.Name {
		case "assistant":
			c.status, c.activity = cursor.Generating, ""
			c.chat.addText(data.Text)
		case "thinking":
			c.status, c.activity = cursor.Thinking, ""
		case "tool_call":
			c.status, c.activity = cursor.Thinking, ""
			if call.Status == "running" {
				c.status, c.activity = cursor.RunningTool, call.Name
			}
			c.chat.addToolCall(*call)
		case "status", "heartbeat": // no sign of progress
			return
		}
		c.progressAt = time.Now()
	})
}

// loggable gives data that is short enough to log. A cut could leave half a secret, which no mask would know.
func loggable(data []byte) string {
	if len(data) > 500 {
		return "(too long to log)"
	}
	return string(data)
}

func (w *watcher) Dropped(why error, polling bool) {
	w.logRaw("stream ended: %v", why)
	if polling {
		w.c.note(cursor.NoteInfo, "The agent's stream cannot be had, so its run is polled.")
	}
}

func (w *watcher) Polled(run api.Run, err error) {
	if err != nil {
		w.c.change(func() { w.c.unknownBecause = err.Error() })
		return
	}
	w.logStatus(run.Status)
	w.update(func(c *Channel) {
		// A poll shows no more than this. A status that we do not know runs into the limit on stalls.
		if slices.Contains([]string{api.Running, api.Waiting}, run.Status) {
			c.progressAt = time.Now()
		}
	})
}

func (c *Channel) record(run api.Run) {
	c.warnOf(c.opts.Ledger.Update(c.state().AgentID, func(l *api.Launch) { l.Apply(run) }))
}

// finish ends the last turn.
func (c *Channel) finish(run api.Run) {
	c.record(run)
	before, b := c.state(), run.Git.In(c.opts.Repo)
	if b.Branch != "" && b.Branch != before.Branch {
		c.note(cursor.NoteInfo, "The agent's branch is %s.", b.Branch)
	}
	if b.PRURL != "" && b.PRURL != before.PR {
		c.note(cursor.NoteInfo, "The pull request is %s", b.PRURL)
	}
	c.warnOf(c.save(func(k *savedState) {
		t := &k.Turns[len(k.Turns)-1]
		t.Stopped = t.Stopped || t.RunID == c.opts.Stopped
		t.Status, t.Reply, t.Failure = run.Status, c.chat.finish(run.Result), failureOf(run, *t)
		t.FailureReported, c.progressAt = t.Failure != nil, time.Now()
		k.Branch, k.PR = cmp.Or(b.Branch, k.Branch), cmp.Or(b.PRURL, k.PR)
	}))
}

func failureOf(run api.Run, t turn) *cursor.Error {
	if run.Status == api.Finished || run.Status == api.Cancelled && t.Stopped {
		return nil
	}
	code, message := run.Failure()
	e := &cursor.Error{Kind: cursor.ClassifyError(message), Message: cmp.Or(message, "the cloud run ended as "+run.Status)}
	switch {
	case t.FailureReported: // the run was resumed, so somebody has looked into it
		e.Kind = cursor.TransientError
	case code == "usage_limit_exceeded":
		e.Kind = cursor.CreditError
	case run.Status == api.Cancelled:
		e.Kind, e.Message = cursor.UserError, "the cloud run was cancelled from elsewhere"
	case run.Status == api.Errored && message == "":
		e.Kind = cursor.TransientError
	}
	return e
}

// fail gives up on a turn that Cursor refuses to tell of.
func (c *Channel) fail(err error) {
	e := &cursor.Error{Kind: cursor.UserError, Message: err.Error()}
	if api.HasStatus(err, http.StatusUnauthorized) {
		e.Kind = cursor.AuthError
	}
	c.change(func() { c.saved.Turns[len(c.saved.Turns)-1].Failure = e })
}
