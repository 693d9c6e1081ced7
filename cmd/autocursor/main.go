// Command autocursor gives Cursor a task, and goes round until the tests really pass.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) int {
	ctx, stop := untilSignal()
	defer stop()
	if isHook(args) {
		runHook(ctx, os.Stdin, os.Stdout)
		return 0
	}
	if os.Getenv("GOGC") == "" { // most of the heap is pictures, which cost a collection nothing to scan
		debug.SetGCPercent(30)
	}
	root := newRoot(&app{in: os.Stdin, out: os.Stdout, err: os.Stderr})
	root.SetArgs(args)
	return report(ctx, os.Stderr, root.ExecuteContext(ctx))
}

// untilSignal returns a context that ends on Ctrl+C, a termination or a closed terminal.
func untilSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that goes away ends no run
	go func() {
		switch <-signals {
		case os.Interrupt:
			signal.Reset(os.Interrupt) // a second one does not wait for the tidying up
			cancel(errors.New("stopped with Ctrl+C"))
		case syscall.SIGHUP:
			cancel(errors.New("the terminal was closed"))
		default:
			cancel(errors.New("stopped by the system"))
		}
	}()
	return ctx, func() { cancel(nil) }
}

// The exit codes that are no outcome's.
const (
	exitError    = 1
	exitBadInput = 2
)

var exitCodes = map[orchestrator.Outcome]int{
	orchestrator.Done: 0, orchestrator.Errored: exitError,
	orchestrator.MaxRounds: 3, orchestrator.MaxTime: 3, orchestrator.MaxTokens: 3,
	orchestrator.Stuck: 4, orchestrator.NeedsHuman: 5, orchestrator.TestsChanged: 5,
	orchestrator.Unverified: 6, orchestrator.Interrupted: 130,
}

// exitStatus ends the program with a code, when all has been said already.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// badInputError is a fault in flags or configuration, found before anything was sent.
type badInputError struct{ error }

func (e badInputError) Unwrap() error { return e.error }

// badInput marks err, which may be nil, as the user's to mend.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return badInputError{err}
}

func badInputf(format string, args ...any) error { return badInput(fmt.Errorf(format, args...)) }

// report is the one place where an error becomes a message and an exit code.
func report(ctx context.Context, stderr io.Writer, err error) int {
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case ctx.Err() != nil:
		return exitCodes[orchestrator.Interrupted]
	}
	fmt.Fprintln(stderr, "autocursor:", view.Harmless(err.Error()))
	if errors.As(err, new(badInputError)) {
		return exitBadInput
	}
	return exitError
}
