package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/channel/hooks"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/hookevent"
	"github.com/autocursor/autocursor/internal/memory"
	"github.com/autocursor/autocursor/internal/registry"
)

// hookInputTime is how long a hook waits for its input.
const hookInputTime = 2 * time.Second

// newHook is there for the help. A call never gets as far as the parser of flags: see isHook.
func newHook(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "hook", Short: "Answer one of Cursor's hooks (Cursor runs this)", DisableFlagParsing: true,
		Run: func(cmd *cobra.Command, _ []string) { runHook(cmd.Context(), a.in, a.out) },
	}
}

// isHook looks past any flags, since Cursor takes a usage error's exit code for an order to block the user.
func isHook(args []string) bool {
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || args[i-1] != "--config") {
			return arg == "hook" && !slices.Contains(args[:i], "--help")
		}
	}
	return false
}

// runHook prints one valid answer, whatever happens.
func runHook(ctx context.Context, in io.Reader, out io.Writer) {
	event := guarded(ctx, hookInputTime, func(context.Context) hookevent.Event {
		event, err := hookevent.Read(in)
		if err != nil {
			fmt.Fprintln(os.Stderr, "autocursor: the hook's input was not understood:", err)
		}
		return event
	})
	var reply hookevent.Reply
	if stateDir, err := config.StateDir(); err == nil && event.Name != "" {
		reply = answerHook(ctx, stateDir, event)
	}
	_, _ = out.Write(reply.JSON()) // Cursor may have stopped listening
}

// answerHook merges the opinions on an event. Each is guarded, so that a fault in one costs no other.
func answerHook(ctx context.Context, stateDir string, event hookevent.Event) hookevent.Reply {
	remembered := guarded(ctx, hookInputTime, func(ctx context.Context) hookevent.Reply { return memory.OnHook(ctx, stateDir, event) })
	return guarded(ctx, hookevent.Timeout, func(ctx context.Context) hookevent.Reply {
		return hooks.Relay(ctx, registry.Registry{Dir: stateDir}, event)
	}).Merge(remembered)
}

// guarded returns what f does, or the zero value if f panics, takes longer than the limit, or ctx ends.
func guarded[T any](ctx context.Context, limit time.Duration, f func(context.Context) T) (zero T) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	done := make(chan T, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				fmt.Fprintln(os.Stderr, "autocursor: the hook failed:", fault)
				cancel()
			}
		}()
		done <- f(ctx)
	}()
	select {
	case result := <-done:
		return result
	case <-ctx.Done():
		return zero
	}
}
