package main

import (
	"fmt"
	"time"

	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

const frameTime = 200 * time.Millisecond

// output is a run's journal. It passes each event on to the user once the log has it.
type output struct {
	*session
	log    orchestrator.Journal
	screen view.Screen
	view   *view.Run
	json   bool
}

func (s *session) newOutput() *output {
	screen := view.On(s.forPeople(s.flags.json))
	out := &output{session: s, screen: screen, view: view.NewRun(screen), json: s.flags.json}
	out.view.Hint, out.view.Next, out.view.CanAnswer = s.link.HowToStop(), nextSteps, s.asker != nil
	return out
}

// Append shows the end even if the log cannot take it, since that is how the user learns why.
func (o *output) Append(e orchestrator.Event) error {
	err := o.log.Append(e)
	if _, isEnd := e.Body.(orchestrator.End); err != nil && !isEnd {
		return err
	}
	o.view.Show(e)
	o.asker.see(e.Body)
	o.call(e.Body)
	if o.json {
		_ = o.printJSON(e) // a reader that has gone ends no run
	}
	return err
}

// nextSteps gives the commands that a user may want after a run.
func nextSteps(end orchestrator.End) (steps [][2]string) {
	name := journal.NameOf(end.Log)
	resume := "autocursor resume " + name
	switch end.Outcome {
	case orchestrator.Done:
		return nil
	case orchestrator.MaxRounds, orchestrator.Unverified, orchestrator.Stuck:
		resume += fmt.Sprintf(" --max-rounds %d", end.Rounds+orchestrator.DefaultMaxRounds)
	case orchestrator.MaxTime:
		resume += fmt.Sprintf(" --max-time %dh", int(end.Took.Duration().Hours())+2)
	case orchestrator.MaxTokens:
		resume += fmt.Sprintf(" --max-tokens %d", 2*end.Usage.Total())
	case orchestrator.TestsChanged:
		steps = append(steps, [2]string{"to accept", resume + " --allow-test-changes"})
	}
	if end.BetterRound != nil {
		steps = append(steps, [2]string{"to go back", "autocursor rollback " + name + " --round best"})
	}
	return append(steps, [2]string{"to go on", resume})
}

// animate keeps the status line going until the returned function is called.
func (o *output) animate() (stop func()) {
	if !o.screen.Interactive() {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(frameTime)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				o.view.Tick(now)
			case <-done:
				return
			}
		}
	}()
	return func() {
		close(done)
		o.view.Close()
	}
}
