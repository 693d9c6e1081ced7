package remote

import (
	"strings"

	"github.com/autocursor/autocursor/internal/text/lazy"
)

// counterparts are what a client has in place of flags and commands.
var counterparts = strings.NewReplacer(
	"--workspace: ", "",
	"with --workspace DIR", "under “Folder”",
	"with --workspace", "under “Folder”",
	"correct --workspace", "correct “Folder”",
	"--repo: ", "the repository is wrong: ",
	"with --repo OWNER/NAME", "under “Repository”",
	"with --repo", "under “Repository”",
	"--model ", "the model ",
	"it is not among those that `autocursor models` lists", "Cursor does not offer it",
	", with --channel cloud", "",
	"--max-rounds", "the number of rounds",
	"a --check", "a check",
	`--check "`, `the check "`,
	"with --check", "under “Checks”",
	"stopped with `autocursor stop`", "it was stopped on the computer",
	"with `autocursor stop`", "under Runs",
	"with `autocursor cloud cancel`", "under Cloud",
	"see `autocursor cloud list`", "see the list under Cloud",
	"start a run with `autocursor run --channel cloud`", "start a new cloud run",
)

var (
	// quoted is somebody else's text, such as a check with flags of its own.
	quoted = lazy.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")
	// httpFacts follow what Cursor's API has said, and are in the run's log.
	httpFacts   = lazy.MustCompile(`" \(\d{3}\b[^()]*\)`)
	clauseEnd   = lazy.MustCompile(`[:;.,] `)
	forTerminal = lazy.MustCompile("`autocursor |(^|[ (])--[a-z]")
)

// WithoutTerminal words an error for somebody who has forms and buttons, but no terminal.
func WithoutTerminal(message string) string {
	message, cut := CutAdvice(counterparts.Replace(message))
	if cut {
		message += " More can be done about it on the computer"
	}
	return message
}

// CutAdvice cuts an error, which gives its cause first, where it turns to advice that only a terminal could follow.
func CutAdvice(message string) (_ string, cut bool) {
	lines := strings.Split(httpFacts.ReplaceAllString(message, `"`), "\n")
	for i, line := range lines {
		ours := quoted.ReplaceAllStringFunc(line, func(q string) string {
			if strings.HasPrefix(q, "`autocursor ") {
				return q
			}
			return strings.Repeat("_", len(q))
		})
		if advice := forTerminal.FindStringSubmatchIndex(ours); advice != nil {
			if ends := clauseEnd.FindAllStringIndex(ours[:advice[0]+1], -1); ends != nil {
				lines[i], cut = line[:ends[len(ends)-1][0]]+".", true
			}
		}
	}
	return strings.Join(lines, "\n"), cut
}
