package main

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

// asker passes what the user types to the approval that a run has asked about.
type asker struct{ open atomic.Pointer[string] }

// listenForAnswers returns nil if nobody is there. It reads all the time, so
// that a line typed before a question is never taken for its answer.
func (s *session) listenForAnswers() *asker {
	if !s.canAsk() || s.flags.crew != nil { // a crew listens for all its tasks
		return nil
	}
	a := &asker{}
	stayAliveInBackground()
	go func() {
		for lines := bufio.NewScanner(s.in); lines.Scan(); {
			id, line := a.open.Load(), strings.ToLower(strings.TrimSpace(lines.Text()))
			if id == nil || !isYes(line) && line != "n" && line != "no" {
				continue
			}
			if err := s.loop.Load().Answer(orchestrator.Answer{ID: *id, Allow: isYes(line), By: "terminal"}); err != nil {
				s.warning("Your answer came too late: " + err.Error())
			}
		}
	}()
	return a
}

func (a *asker) see(body orchestrator.Body) {
	if alert, ok := body.(orchestrator.Alert); ok && a != nil && alert.Kind == orchestrator.DecisionAlert {
		a.open.Store(&alert.ID)
	}
}

// ask returns the line that the user types, or "".
func (a *app) ask(ctx context.Context, question string) string {
	fmt.Fprint(a.err, view.Harmless(question), " ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n') // no line is no answer
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		return ""
	}
}

// confirm asks a question whose answer is no unless the user says yes.
func (a *app) confirm(ctx context.Context, question string) bool {
	return isYes(a.ask(ctx, question+" [y/N]"))
}

func isYes(line string) bool { return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes") }
