// Command autocursor gives Cursor a task, and goes round until the tests really pass.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/hook"
)

func main() { os.Exit(execute(os.Args[1:])) }

func execute(args []string) int {
	ctx, stop := untilSignal()
	defer stop()
	if isHook(args) {
		hook.Answer(ctx, os.Stdin, os.Stdout)
		return 0
	}
	if os.Getenv("GOGC") == "" { // most of the heap is pictures, which cost a collection nothing to scan
		debug.SetGCPercent(30)
	}
	root := newRoot(&cli.App{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	root.SetArgs(args)
	return cli.Report(ctx, os.Stderr, root.ExecuteContext(ctx))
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
