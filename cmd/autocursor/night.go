package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/awake"
	"github.com/autocursor/autocursor/internal/notify"
	"github.com/autocursor/autocursor/internal/proctree"
	"github.com/autocursor/autocursor/internal/title"
	"github.com/autocursor/autocursor/orchestrator"
)

// claim keeps other runs away from this one's workspace and window.
func (s *session) claim(state cursor.State) error {
	if s.link.Cloud != nil || s.flags.crew != nil && s.flags.seat == nil { // it has no window, and only reads the workspace
		return nil
	}
	window := cmp.Or(title.Project(state.WindowTitle()), state.WindowTitle())
	for _, lock := range [][2]string{{"workspace", s.place.dir}, {"window", window}} {
		if lock[1] == "" {
			continue
		}
		unlock, err := s.runs.Lock(lock[0], lock[1], fmt.Sprintf("another run (process %d)", os.Getpid()))
		if err != nil {
			return badInput(err)
		}
		s.undo = append(s.undo, unlock)
	}
	proctree.EndOrphans(s.place.dir) // of a killed run
	return nil
}

// standWatch keeps the computer awake, and opens the ways of calling the user.
func (s *session) standWatch(ctx context.Context) (err error) {
	if s.notifier, err = notify.New(notify.Options{Desktop: s.cfg.Notify.Desktop, Webhooks: s.cfg.Notify.Webhooks, Warn: s.warnAnyTime}); err != nil {
		return badInput(err)
	}
	release, err := awake.Keep("autocursor is running a task")
	if s.undo = append(s.undo, s.notifier.Close, release); err != nil {
		s.note(cursor.Note{Kind: cursor.NoteInfo, Text: err.Error()})
	}
	if s.link.ScreenAlone() {
		if why := awake.WhyItMayLock(ctx); why != "" {
			s.warning("The screen may lock, because " + why + ". No other channel could carry on, so the run would wait until it is unlocked. " +
				"Turn the lock off for the night, or see `autocursor doctor` on opening Cursor's debugging port.")
		}
	}
	return nil
}

// warnAnyTime is warning for what may come after the run's end.
func (s *session) warnAnyTime(text string) {
	if s.driving.Load() {
		s.warning(text)
	} else {
		s.warn(text)
	}
}

// call tells the user of a decision, a call for help or the end. Of a plan, only the last end counts.
func (s *session) call(body orchestrator.Body) {
	switch b := body.(type) {
	case orchestrator.Alert:
		if what, ok := map[orchestrator.AlertKind]string{orchestrator.DecisionAlert: "needs a decision", orchestrator.HelpAlert: "needs you"}[b.Kind]; ok {
			s.notifier.Send(notify.Message{Title: s.callTitle(what), Body: b.Text, Urgent: true})
		}
	case orchestrator.End:
		if s.plan == nil && s.flags.crew == nil {
			s.callAtEnd(b)
		}
	}
}

func (s *session) callAtEnd(end orchestrator.End) {
	s.notifier.Send(notify.Message{Title: s.callTitle(string(end.Outcome)), Body: end.Reason, Urgent: end.Outcome == orchestrator.NeedsHuman})
}

func (s *session) callTitle(what string) string {
	if t := s.flags.seat; t != nil {
		what = fmt.Sprintf("task %d %s", t.turn.Number, what)
	}
	if s.place.dir == "" {
		return "autocursor: " + what
	}
	return fmt.Sprintf("autocursor in %s: %s", filepath.Base(s.place.dir), what)
}
