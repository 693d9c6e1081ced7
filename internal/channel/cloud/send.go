package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/autocursor/autocursor/cursor"
	api "github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/platform/wait"
)

// branchTries is how often a launch is made whose branch Cursor cannot find.
const branchTries = 3

// longWait is the longest wait that the user is not notified of.
const longWait = 3 * time.Minute

var errNoRepo = errors.New("no repository was chosen: use `autocursor run --channel cloud`")

func (c *Channel) send(ctx context.Context, cmd cursor.Command) (cursor.Result, error) {
	switch {
	case c.broken != nil:
		return notSent(refusal{c.broken})
	case c.opts.Repo == api.Repo{}:
		return notSent(refusal{errNoRepo})
	}
	if earlier, err := c.confirmDelivery(ctx, cmd.Marker); earlier.Delivery != cursor.NotSent {
		return earlier, err
	}
	if c.state().last().running() {
		return notSent(fmt.Errorf("%w: the agent is still at work", cursor.ErrNotReady))
	}
	for try := 1; ; try++ {
		run, unclear, err := c.submit(ctx, cmd)
		switch {
		case err == nil:
			c.startTurn(run, cmd.Text)
			return cursor.Result{Delivery: cursor.Sent}, nil
		case unclear:
			c.pendingSince = time.Now()
			c.note(cursor.NoteInfo, "The reply to the prompt was lost, so it is looked for and not sent again. %v", err)
			return c.confirmDelivery(ctx, cmd.Marker)
		}
		if err := c.waitOut(ctx, err, try); err != nil {
			return notSent(err)
		}
	}
}

func notSent(err error) (cursor.Result, error) { return cursor.Result{Delivery: cursor.NotSent}, err }

// refusal is a reason for not sending that only a person can remove.
type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, cursor.ErrRefused} }

// waitOut returns nil once a prompt that had no effect may be tried again, and else the error for the run.
func (c *Channel) waitOut(ctx context.Context, err error, try int) error {
	switch {
	case ctx.Err() != nil || errors.Is(err, cursor.ErrRefused):
		return err
	case api.BranchUnverified(err) && try < branchTries:
		return wait.For(ctx, c.opts.API.Pause())
	case api.PlanIsFull(err) && c.opts.Queue:
		c.note(cursor.NoteInfo, "Waiting for a place. %v", err)
		return wait.For(ctx, 12*c.opts.API.Pause())
	case api.IsPermanent(err):
		return refusal{err}
	case api.HasStatus(err, http.StatusTooManyRequests): // the client holds the next request back
		if until := c.opts.API.HeldUntil(); time.Until(until) > longWait {
			c.opts.Note(cursor.Note{Kind: cursor.NoteWarning, Text: "The run waits for the rate limit of Cursor's API", Until: until.UTC()})
		} else {
			c.note(cursor.NoteInfo, "Waiting for the rate limit. %v", err)
		}
		return nil
	}
	return fmt.Errorf("%w: %w", cursor.ErrNotReady, err)
}

// submit makes one request that carries the prompt. Unclear means that it may have arrived despite the error.
func (c *Channel) submit(ctx context.Context, cmd cursor.Command) (run api.Run, unclear bool, err error) {
	k := c.state()
	id, launches := cmp.Or(k.AgentID, c.opts.AgentID, api.NewAgentID()), len(k.Turns) == 0
	var before api.Agent
	if launches {
		err = c.admit(ctx, id)
	} else if err = c.withinCaps(ctx, "go on", func() error { return c.opts.Ledger.AdmitFollowUp(id) }); err == nil {
		before, err = c.opts.API.Agent(ctx, id) // somebody may have written to it elsewhere
	}
	if err != nil {
		return run, false, err
	}
	if err = c.save(func(k *savedState) { k.Pending = &pending{cmd.Marker, cmp.Or(before.LatestRunID, k.last().RunID)} }); err != nil {
		c.dropPending()
		return run, false, refusal{fmt.Errorf("the prompt cannot be recorded before it is sent: %w", err)}
	}
	if launches {
		run, err = c.launch(ctx, id, cmd.Text)
	} else {
		run, err = c.opts.API.FollowUp(ctx, id, cmd.Text, c.model)
	}
	if api.HadNoEffect(err) {
		c.dropPending()
		return run, false, err
	}
	return run, err != nil, err
}

// admit gets a launch past the caps and into the ledger.
func (c *Channel) admit(ctx context.Context, id string) error {
	if err := cmp.Or(c.save(func(k *savedState) { k.AgentID = id }), c.hold(id)); err != nil {
		return refusal{err}
	}
	launch := api.Launch{
		AgentID: id, Run: c.run, Log: c.log, Repo: c.opts.Repo, Base: c.opts.Base,
		Model: modelID(c.model), WantsPR: c.opts.PR, RetryOf: c.opts.RetryOf,
	}
	return c.withinCaps(ctx, "launch", func() error { return c.opts.Ledger.Admit(launch) })
}

// withinCaps repeats take for as long as a cap that may be waited out refuses it.
func (c *Channel) withinCaps(ctx context.Context, purpose string, take func() error) error {
	for told, refreshed := "", false; ; {
		err := take()
		full, isCap := errors.AsType[*api.CapError](err)
		switch {
		case err == nil:
			return nil
		case isCap && full.Name == api.ActiveCap && !refreshed:
			_, refreshed = c.opts.RefreshActive(ctx), true // those that cannot be asked about stay active
			continue
		case !isCap || full.Name == api.DayCap || full.Name == api.ActiveCap && !c.opts.Queue:
			return refusal{err}
		case told != full.Name:
			told = full.Name
			c.note(cursor.NoteInfo, "Waiting to %s, because cloud.%s is %d.", purpose, full.Name, full.Cap)
		}
		refreshed = false
		if wait.For(ctx, max(c.opts.API.Pause(), time.Until(full.FreeAt))) != nil {
			return ctx.Err()
		}
	}
}

func (c *Channel) launch(ctx context.Context, id, text string) (api.Run, error) {
	_, task, _ := strings.Cut(text, "\n") // after the marker
	title, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
	agent, run, err := c.opts.API.Create(ctx, api.NewAgent{
		AgentID: id, Prompt: api.Prompt{Text: text}, Name: fmt.Sprintf("%.50s", title), // 100 at most, in UTF-16
		Repos: []api.Source{{URL: c.opts.Repo.URL(), StartingRef: c.opts.Base}}, Model: c.model, AutoCreatePR: c.opts.PR,
	})
	if err == nil {
		c.launched(id, agent.URL)
	}
	return run, err
}

func (c *Channel) launched(id, url string) {
	c.warnOf(c.opts.Ledger.Update(id, func(l *api.Launch) { l.URL = url }))
	c.note(cursor.NoteInfo, "Launched the cloud agent %s.", cmp.Or(url, id))
}

// dropPending forgets a pending prompt that is known not to have arrived. The agent's id stays, so a later launch cannot make a second.
func (c *Channel) dropPending() {
	c.warnOf(c.save(func(k *savedState) { k.Pending = nil }))
	if k := c.state(); len(k.Turns) == 0 {
		c.warnOf(c.opts.Ledger.Remove(k.AgentID))
	}
}

// startTurn makes the pending prompt a turn, and follows it.
func (c *Channel) startTurn(run api.Run, text string) {
	c.unfollow()
	c.warnOf(c.save(func(k *savedState) {
		k.Turns, k.Pending = append(k.Turns, turn{Marker: k.Pending.Marker, RunID: run.ID, Status: api.Creating}), nil
		c.chat.add(cursor.Message{Type: cursor.HumanMessage, Text: cmp.Or(text, k.last().Marker.String())})
	}))
	c.record(api.Run{ID: run.ID, Status: api.Creating})
	c.follow(api.Creating)
}

func (c *Channel) confirmDelivery(ctx context.Context, m cursor.Marker) (cursor.Result, error) {
	if err := cmp.Or(c.broken, c.lookForPending(ctx)); err != nil {
		return cursor.Result{Delivery: cursor.Unconfirmed, Reason: err.Error()}, nil //nolint:nilerr // not knowing is a result
	}
	if _, found := c.state().turn(m); found {
		return cursor.Result{Delivery: cursor.Sent}, nil
	}
	return cursor.Result{Delivery: cursor.NotSent, Reason: "Cursor has no run for it"}, nil
}

// lookForPending finds out what became of a pending prompt. It has not arrived only if
// Cursor still has no new run after all the time that a request may take.
func (c *Channel) lookForPending(ctx context.Context) error {
	k := c.state()
	if k.Pending == nil {
		return nil
	}
	launches := len(k.Turns) == 0
	for warned := false; ; {
		overdue := time.Since(c.pendingSince) >= c.opts.API.Timeout()
		agent, err := c.opts.API.Agent(ctx, k.AgentID)
		absent := err == nil && !launches && agent.LatestRunID != "" || launches && api.HasStatus(err, http.StatusNotFound)
		switch {
		case err == nil && agent.LatestRunID != "" && agent.LatestRunID != k.Pending.After:
			if launches {
				c.warnOf(c.hold(k.AgentID))
				c.launched(k.AgentID, agent.URL)
			}
			c.startTurn(api.Run{ID: agent.LatestRunID}, "")
			return nil
		case absent && overdue:
			c.dropPending()
			return nil
		case absent || err == nil:
		case api.IsPermanent(err) || ctx.Err() != nil:
			return err
		case !warned:
			warned = true
			c.warnOf(err)
		}
		if err := wait.For(ctx, c.opts.API.Pause()); err != nil {
			return err
		}
	}
}

// stop cancels the turn, also one whose prompt was still on its way.
func (c *Channel) stop(ctx context.Context) error {
	err := c.lookForPending(ctx)
	k := c.state()
	if t := k.last(); err == nil && t.running() {
		c.warnOf(c.opts.Ledger.AdmitCancel(true))
		c.warnOf(c.save(func(k *savedState) { k.Turns[len(k.Turns)-1].Stopped = true }))
		if err = c.opts.API.Cancel(ctx, k.AgentID, t.RunID); err == nil {
			c.unfollow()
			c.note(cursor.NoteRaw, "status %s", api.Cancelled)
			c.finish(api.Run{ID: t.RunID, Status: api.Cancelled})
		}
	}
	if err != nil && !api.HasCode(err, "run_not_cancellable") {
		return fmt.Errorf("the cloud agent %s may still be at work (%w): cancel it with `autocursor cloud cancel`", k.AgentID, err)
	}
	return nil
}
