package screen_test

import (
	"context"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/standin"
)

// BenchmarkRound reports the time from the end of a turn to the next prompt, with OCR.
func BenchmarkRound(b *testing.B) {
	var replies []string
	for i := range 50 { // each differs, since OCR remembers the lines that it has read
		replies = append(replies, fmt.Sprintf("I made change %d.\n\nSummary: the parser takes input %d.\n\nTest command: `pytest -k case%d`", i, i, i))
	}
	r := newRig(b, says(replies...))
	r.send("begin")
	var lost time.Duration
	for b.Loop() {
		r.reply()
		r.send("go on")
		lost += r.Prompts()[r.round-1].Time.Sub(r.Turns()[r.round-2].End)
	}
	b.ReportMetric(lost.Seconds()/float64(b.N), "s-lost/round")
}

// BenchmarkWaiting reports this process's share of a core while a reply streams.
// The stand-in's agent runs in it too, so the figure is an upper bound.
func BenchmarkWaiting(b *testing.B) {
	r := newRig(b, does(standin.Step{Say: strings.Repeat("The agent has a good deal to say.\n\n", 60), For: patience}))
	r.send("take your time")
	used := func() time.Duration {
		var usage syscall.Rusage
		r.must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	for b.Loop() {
		ctx, cancel := context.WithTimeout(r.ctx, 5*time.Second)
		for r.channel.Wait(ctx) == nil {
			_, err := r.channel.Read(r.ctx)
			r.must(err)
		}
		cancel()
	}
	b.ReportMetric(100*(used()-before).Seconds()/b.Elapsed().Seconds(), "%core")
}
