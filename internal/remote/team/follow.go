package team

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/platform/wait"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/text/markup"
	"github.com/autocursor/autocursor/orchestrator"
)

// eachEvent visits a run's events after the first so many, and returns how many it then has had.
func (s *Server) eachEvent(ctx context.Context, run store.Run, after int, visit func(orchestrator.Event)) (int, error) {
	return s.store.Events(ctx, run, after, func(line string) error {
		var e orchestrator.Event
		err := e.UnmarshalJSON([]byte(line))
		if err == nil {
			visit(e)
		}
		return err
	})
}

// follower folds a run's events as they come, whichever server writes them.
type follower struct {
	visit
	model  runlog.Model
	events int
}

// read takes a run that was read just before, so that the events of one that has ended are whole.
func (f *follower) read(ctx context.Context, run store.Run) (_ remote.RunPage, err error) {
	if f.events, err = f.eachEvent(ctx, run, f.events, f.model.Add); err != nil {
		return remote.RunPage{}, err
	}
	shown := runlog.Run{Name: run.AgentID, Task: run.Title, StartedAt: run.At, Live: run.Held, MaxRounds: run.MaxRounds, Rounds: []runlog.Round{}}
	if f.events > 0 {
		shown = f.model.Snapshot(run.Held)
	}
	page := remote.RunPage{Run: &shown, Cloud: true}
	if !run.Held {
		shown.Next, shown.End = memberSteps(run, shown.Next), new(*cmp.Or(shown.End, &orchestrator.End{}))
		shown.End.Outcome, shown.End.Reason = run.Outcome, forMember(run.Reason) // one that was given up has no event for it
		return page, nil
	}
	shown.Next, shown.End, shown.Step = nil, nil, cmp.Or(shown.Step, queued)
	page.Chat, err = f.chat(ctx, run)
	return page, err
}

// memberSteps keeps the steps that need no terminal, within the rounds that a run may have.
func memberSteps(run store.Run, steps runlog.NextSteps) runlog.NextSteps {
	steps = slices.DeleteFunc(steps, func(s runlog.NextStep) bool {
		addsARound := s.Kind == runlog.Resume && (s.MaxRounds > 0 || run.Outcome == orchestrator.TestsChanged)
		return s.Kind != runlog.Resume && s.Kind != runlog.Accept || addsARound && run.Round >= maxRounds || isCleanedUp(run)
	})
	for i := range steps {
		steps[i].Label, steps[i].Command, steps[i].MaxRounds = "", "", min(steps[i].MaxRounds, maxRounds)
	}
	return steps
}

func (f *follower) chat(ctx context.Context, run store.Run) (*cursor.State, error) {
	data, err := f.store.File(ctx, run, chatFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var chat cursor.State
	err = cmp.Or(err, json.Unmarshal(data, &chat.Messages))
	for i, m := range chat.Messages {
		if m.Type == cursor.AssistantMessage { // it was masked when it was saved
			chat.Messages[i].HTML = string(markup.Markdown(m.Text))
		}
	}
	return &chat, err
}

func (v visit) runPage(r *http.Request, run store.Run) (any, error) {
	return (&follower{visit: v}).read(r.Context(), run)
}

// stream sends the run's page whenever it has changed, until the run or the member's session ends.
func (v visit) stream(w http.ResponseWriter, r *http.Request, run store.Run) error {
	const heartbeat = 5 * time.Second
	ctx, f, out := r.Context(), follower{visit: v}, web.NewStream(w)
	var sent []byte
	for sentAt := time.Now(); ; {
		page, err := f.read(ctx, run)
		data, failed := json.Marshal(page)
		switch {
		case err != nil || failed != nil:
			return cmp.Or(err, failed)
		case !bytes.Equal(data, sent):
			sent, sentAt = data, time.Now()
			err = out.Send(remote.Event{ID: strconv.Itoa(f.events), Type: "run", Data: secrets.InJSON(data, v.masker.Mask)})
		case time.Since(sentAt) >= heartbeat:
			sentAt, err = time.Now(), out.Send()
		}
		if err != nil || !run.Held || wait.For(ctx, tick/2) != nil {
			return err
		}
		if _, err := v.signedIn(r); err != nil {
			return err
		}
		if run, err = v.store.Run(ctx, v.member.ID, run.AgentID); err != nil {
			return err
		}
	}
}
