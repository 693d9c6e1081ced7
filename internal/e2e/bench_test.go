//go:build linux

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/standin"
	"github.com/autocursor/autocursor/orchestrator"
)

const benchRounds = 8

// runOfRounds plays a run whose check fails until the last round. Each reply fits one screen.
func runOfRounds(b *testing.B, prepare func(*user)) (*user, *process) {
	var s standin.Scenario
	for round := 1; round <= benchRounds; round++ {
		s.Turns = append(s.Turns, standin.Turn{Steps: []standin.Step{
			{Think: time.Second}, {Write: "count", Content: strconv.Itoa(round)},
			{Say: fmt.Sprintf("### Summary\n\nI raised the count to %d and tidied the file. All tests pass.\n\n### Test command\n\n```bash\nmake test\n```", round), For: 2 * time.Second},
		}})
	}
	u := besideCursor(b, s)
	prepare(u)
	p := u.startRun("Raise the count", "-r", strconv.Itoa(benchRounds), "--check", fmt.Sprintf("grep -x %d count", benchRounds))
	return u, p
}

// reportLoss reports the time from the end of each turn to the next prompt, by the stand-in's clock, less the check.
func reportLoss(b *testing.B, u *user, p *process) {
	peak := 0.0
	u.until("the last round", func() bool { peak = max(peak, peakMB(p)); return len(u.cursor.Prompts()) == benchRounds })
	p.ends(0, orchestrator.Done, benchRounds)
	turns, prompts, checks := u.cursor.Turns(), u.cursor.Prompts(), eventsOf[orchestrator.Check](p)
	var lost []float64
	for i := 1; i < benchRounds; i++ {
		lost = append(lost, prompts[i].Time.Sub(turns[i-1].End).Seconds()-float64(checks[i].Took))
	}
	slices.Sort(lost)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(lost[len(lost)/2], "median-s-lost")
	b.ReportMetric(lost[len(lost)-1], "worst-s-lost")
	b.ReportMetric(peak, "peak-MB")
}

func BenchmarkRoundByScreenWithOCR(b *testing.B) {
	for b.Loop() {
		u, p := runOfRounds(b, func(*user) {})
		reportLoss(b, u, p)
	}
}

func BenchmarkRoundByScreenWithAModel(b *testing.B) {
	for b.Loop() {
		_, p := runOfRounds(b, func(u *user) { withModel(u) })
		p.ends(0, orchestrator.Done, benchRounds)
		calls := slices.DeleteFunc(eventsOf[orchestrator.Noted](p), func(n orchestrator.Noted) bool { return n.Kind != cursor.NoteUsage })
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(len(calls))/benchRounds, "vision-calls/round")
	}
}

// BenchmarkWaitingByScreen measures while the agent thinks behind a shimmer, and while it streams text.
func BenchmarkWaitingByScreen(b *testing.B) {
	const span = 30 * time.Second
	for name, step := range map[string]standin.Step{
		"spinner":   {Stall: standin.Spinner},
		"streaming": {Say: strings.Repeat("The agent goes on explaining what it is doing, at length.\n\n", 60), For: 2 * span},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				u := besideCursor(b, turns(standin.Turn{Steps: []standin.Step{step}}))
				p := u.startRun("Take your time", "--check", "false")
				p.untilSays("Cursor is")
				before := cpuSeconds(p)
				time.Sleep(span)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(100*(cpuSeconds(p)-before)/span.Seconds(), "%-of-a-core")
				b.ReportMetric(peakMB(p), "peak-MB")
				u.must(p.cmd.Process.Signal(os.Interrupt))
				p.exits(130)
			}
		})
	}
}

// cpuSeconds includes the children that have ended, such as tesseract.
func cpuSeconds(p *process) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.cmd.Process.Pid))
	p.u.must(err)
	total := 0.0
	for _, field := range strings.Fields(string(stat))[13:17] {
		ticks, _ := strconv.ParseFloat(field, 64)
		total += ticks / 100
	}
	return total
}

// peakMB is the most memory that the process has had resident.
func peakMB(p *process) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, _ = fmt.Sscan(rest, &kB)
	return kB / 1024
}
