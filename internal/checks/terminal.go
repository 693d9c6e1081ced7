package checks

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/orchestrator"
)

// terminalRetry is the pause before trying a terminal again that was covered or locked.
const terminalRetry = 2 * time.Second

// Commander carries out commands in Cursor.
type Commander interface {
	Do(context.Context, cursor.Command) (cursor.Result, error)
}

// Terminal runs checks in Cursor's own terminal.
type Terminal struct {
	Cursor   Commander
	Timeout  time.Duration
	Recorder Recorder
}

// Check runs one shell line there, and reads its exit code and output back.
func (t Terminal) Check(ctx context.Context, round int, command string) (orchestrator.Check, error) {
	limited, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	result, err := t.runWhenReady(limited, command)

	var out output
	if result.Terminal != nil {
		_, _ = io.WriteString(&out, result.Terminal.Output) // output takes everything
	}
	switch {
	case ctx.Err() != nil || errors.Is(err, cursor.ErrStopped):
		return orchestrator.Check{}, errors.Join(ctx.Err(), err)
	case errors.Is(err, context.DeadlineExceeded):
		return t.Recorder.result(round, -1, true, &out), nil
	case err != nil:
		return orchestrator.Check{ExitCode: -1, NotRun: err.Error()}, nil //nolint:nilerr // a check that cannot run is a result
	case result.Terminal == nil || result.Terminal.ExitCode == nil:
		return orchestrator.Check{ExitCode: -1, NotRun: "its exit code could not be read from the terminal"}, nil
	}
	return t.Recorder.result(round, *result.Terminal.ExitCode, false, &out), nil
}

func (t Terminal) runWhenReady(ctx context.Context, command string) (cursor.Result, error) {
	for {
		result, err := t.Cursor.Do(ctx, cursor.Command{Kind: cursor.RunInTerminal, Text: command})
		if !errors.Is(err, cursor.ErrNotReady) {
			return result, err
		}
		_, _ = t.Cursor.Do(ctx, cursor.Command{Kind: cursor.Reveal}) // the next try tells whether it helped
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(terminalRetry):
		}
	}
}
