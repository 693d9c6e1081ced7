package orchestrator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
)

// PullRequestChecks stands among a run's checks for those of its pull request, which have neither a command nor an exit code.
const PullRequestChecks = "the pull request's checks"

// CheckName writes a check's command for use in a sentence.
func CheckName(command string) string {
	if command == PullRequestChecks {
		return command
	}
	return "`" + command + "`"
}

// Check is the result of one check. Round 0 is before the first prompt.
type Check struct {
	Round    int     `json:"round"`
	Command  string  `json:"command"`
	ExitCode int     `json:"exitCode"`
	Took     Seconds `json:"seconds"`
	// TimedOut means that it was ended because it did not end.
	TimedOut bool `json:"timedOut,omitempty"`
	// NotRun says why it could not be run at all, such as a missing program.
	NotRun string `json:"notRun,omitempty"`
	// Outdated comes with NotRun if the work has changed since it was surveyed. The round is then surveyed and checked anew.
	Outdated bool `json:"outdated,omitempty"`
	// Output is the end of what it printed. Highlights are earlier lines that tell of a failure.
	Output     string   `json:"output"`
	Highlights []string `json:"highlights,omitempty"`
	// File holds more of the output, within the run's folder.
	File string `json:"file,omitempty"`
	// Tests is nil unless the output is that of a known test runner.
	Tests *Tests `json:"tests,omitempty"`
	// Page means that this is the loading of the user's page. Output then lists its faults, and Picture shows it.
	Page    bool            `json:"page,omitempty"`
	Picture *cursor.Picture `json:"picture,omitempty"`
}

// Type returns "check".
func (Check) Type() string { return "check" }

// Passed reports whether the check ran to its end and found no fault.
func (c Check) Passed() bool { return c.finished() && !c.foundFailure() }

// foundFailure believes the runner's own count over an exit code that a pipe or `|| true` has hidden.
func (c Check) foundFailure() bool {
	return c.ExitCode != 0 || c.Tests != nil && (c.Tests.Failed > 0 || c.Tests.Broken)
}

func (c Check) finished() bool { return !c.TimedOut && c.NotRun == "" }

func (c Check) ranNoTest() bool {
	return c.Tests != nil && c.Tests.ran() == 0 && !c.Tests.Broken
}

// failures names what failed: the tests, or else the whole check.
func (c Check) failures() []string {
	switch {
	case c.Passed() || c.NotRun != "" || c.ranNoTest():
		return nil
	case c.Tests != nil && c.Tests.Failed > 0 && c.Tests.namesFailures():
		return c.Tests.Failing
	}
	return []string{c.name()}
}

func (c Check) name() string { return CheckName(c.Command) }

// mendedSince returns the earlier check's failures that are known not to fail in c.
func (c Check) mendedSince(earlier Check) []string {
	switch failed := earlier.failures(); {
	case c.ranNoTest() || !c.finished():
		return nil
	case c.Passed():
		return failed
	case slices.Contains(failed, c.name()) || slices.Contains(c.failures(), c.name()):
		return nil
	default:
		return without(failed, c.failures())
	}
}

var (
	testLikeCommand = regexp.MustCompile(`(?i)test|spec|check|verif`)
	reportsPassing  = regexp.MustCompile(`(?i)(?:\b|_)(?:pass(?:ed|es|ing)?|ok|success\w*|succeeded)\b|[✓✔✅]|通过`)
)

// looksLikeTests is for a home-made runner, whose output gives no count.
func (c Check) looksLikeTests() bool {
	return testLikeCommand.MatchString(c.Command) && reportsPassing.MatchString(c.Output)
}

// Result says in a few words how the check went.
func (c Check) Result() string {
	switch {
	case c.NotRun != "":
		return "could not run: " + c.NotRun
	case c.TimedOut:
		return "did not end within " + formatDuration(c.Took.Duration())
	case c.Page && c.ExitCode != 0:
		fault, _, _ := strings.Cut(c.Output, "\n")
		return "failed: " + clip(fault, 300)
	}
	result := "passed"
	switch {
	case !c.foundFailure():
	case c.Command == PullRequestChecks:
		result = "failed"
	case c.ExitCode != 0:
		result = fmt.Sprintf("failed with exit code %d", c.ExitCode)
	default:
		result = "failed, though its exit code is 0"
	}
	if c.Tests != nil {
		result += " (" + c.Tests.String() + ")"
	}
	return result
}

// Tests is what a test runner counted.
type Tests struct {
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`
	Skipped int      `json:"skipped,omitempty"`
	Failing []string `json:"failing,omitempty"`
	// Broken means that some tests could not be built or loaded, so the counts fall short.
	Broken bool `json:"broken,omitempty"`
	// Partial means that the counts are not those of all tests, as when Go names only the packages that pass.
	Partial bool `json:"partial,omitempty"`
	// Stopped means that the failures have kept other tests from running.
	Stopped bool `json:"stopped,omitempty"`
	// Passing and Skipping name the other tests, if the runner does. After round 0 the loop keeps only how they differ.
	Passing  []string `json:"passing,omitempty"`
	Skipping []string `json:"skipping,omitempty"`
	// Followed means that every test was named, both now and before round 1. Gone then names those that ran then and do not now.
	Followed bool     `json:"followed,omitempty"`
	Gone     []string `json:"gone,omitempty"`
}

func (t Tests) ran() int { return t.Passed + t.Failed }

func (t Tests) namesFailures() bool { return !t.Broken && len(t.Failing) >= t.Failed }

func (t Tests) namesAll() bool {
	return !t.Partial && len(t.Passing) >= t.Passed && len(t.Failing) >= t.Failed
}

// since replaces the names of all tests by those that have stopped running, so that a round's event stays small.
func (t *Tests) since(before *Tests) *Tests {
	if t == nil {
		return nil
	}
	short := *t
	short.Passing, short.Skipping = nil, nil
	if short.Followed = before != nil && before.namesAll() && t.namesAll(); !short.Followed {
		return &short
	}
	failed := before.Failing
	if before.Broken { // a file that did not load has no result of its own now, unless it is skipped
		failed = among(failed, t.Skipping)
	}
	running := map[string]int{} // two tests may have one name
	for _, name := range slices.Concat(t.Passing, t.Failing) {
		running[name]++
	}
	for _, name := range slices.Concat(failed, before.Passing) {
		if running[name]--; running[name] == -1 {
			short.Gone = append(short.Gone, name)
		}
	}
	short.Skipping = among(short.Gone, t.Skipping)
	return &short
}

// among returns the names that others has too.
func among(names, others []string) []string { return without(names, without(names, others)) }

// without returns the names that others lacks.
func without(names, others []string) (rest []string) {
	known := make(map[string]bool, len(others))
	for _, name := range others {
		known[name] = true
	}
	for _, name := range names {
		if !known[name] {
			rest, known[name] = append(rest, name), true
		}
	}
	return rest
}

// String gives the counts in words.
func (t Tests) String() string {
	var parts []string
	for _, p := range []struct {
		n    int
		word string
	}{{t.Failed, "failed"}, {t.Passed, "passed"}, {t.Skipped, "skipped"}} {
		if p.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", p.n, p.word))
		}
	}
	if t.Broken {
		parts = append(parts, "some could not be loaded")
	}
	if parts == nil {
		return "no test ran"
	}
	return strings.Join(parts, ", ")
}
