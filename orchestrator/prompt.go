package orchestrator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
)

const nameUnrelated = "If a test failed from the start and has nothing to do with the task, leave it as it is and give its exact name in your summary."

// compose writes a prompt. Each one carries the task verbatim, so that it stands
// alone in a new chat or after Cursor has lost the old one.
func (r *run) compose(f FollowUp) Prompt {
	rd := r.round()
	marker := cursor.Marker{Run: r.Run, Round: rd.number, Attempt: rd.prompts + 1}
	if f.Purpose == First || f.Purpose == Refine {
		marker.Round, marker.Attempt = rd.number+1, 1
	}

	var parts []string
	switch f.Purpose {
	case Reviewing:
		return Prompt{Round: marker.Round, Marker: marker, Purpose: f.Purpose, Text: marker.String() + "\n" + r.reviewRequest(f)}
	case First:
		parts = []string{r.Task, r.briefing(), r.failingAlready()}
	case Refine:
		parts = []string{"The task is not finished yet. It is:", r.Task, withoutVerdict(paragraphs(r.handover(f), r.feedback(rd)))}
	case Correct:
		parts = []string{withoutVerdict(r.correction(f.Reason)), "The task is still:", r.Task}
	case Nudge:
		parts = []string{"Your last turn was cut short (" + f.Reason + "). Go on from where you were. The task is still:", r.Task}
	case Handover:
		parts = []string{"Go on with this task:", r.Task, withoutVerdict(paragraphs(r.handover(f), r.feedback(r.rounds[max(0, len(r.rounds)-2)])))}
	}
	if f.NewChat {
		parts = append(parts, r.Memory)
	}
	text := marker.String() + "\n" + paragraphs(append(parts, r.listRefusals(), listGuidance(r.guidance), r.instructions())...)
	return Prompt{Round: marker.Round, Marker: marker, Purpose: f.Purpose, Text: text}
}

func listGuidance(guidance []string) string {
	const most = 20
	if len(guidance) == 0 {
		return ""
	}
	return "The user has added this, the newest last:\n- " + strings.Join(guidance[max(0, len(guidance)-most):], "\n- ")
}

func (r *run) instructions() string {
	rules := []string{
		"How to work:",
		"- Work to the end without asking. Nobody is here to answer, so choose sensibly and go on.",
		"- If a command is skipped or rejected, a safety rule has refused it. Do not stop or repeat it: go on by other, harmless means.",
		"- Where the task changes behaviour, write automated tests for it and make them pass. Leave no server or watcher running.",
	}
	if !r.AllowTestChanges {
		rules = append(rules, "- Change or remove an existing test only where the task changes what it tests, and never to hide a failure.")
	}
	if len(r.Checks) > 0 {
		rules = append(rules, "- The work is checked with: `"+strings.Join(r.Checks, "` and `")+"`")
	}
	if others := r.otherChecks(r.baseline()); len(others) > 0 {
		rules = append(rules, "- Do not break `"+strings.Join(others, "` or `")+"`")
	}
	if r.Page != "" {
		rules = append(rules, "- The page `"+r.Page+"` must load in a browser, show something and throw no error.")
	}
	return strings.Join(append(rules,
		`- Begin your summary with the line "Status: complete". If any part of the task is not done, write "Status: incomplete" and say which.`,
		`- End with a short part headed "Summary", then one headed "Test command" that holds one shell command which runs the tests and exits.`), "\n")
}

func (r *run) briefing() string {
	if r.brief == nil || r.brief.Advice == "" {
		return ""
	}
	return "The same task spelt out (where the two differ, the words above count):\n" + r.brief.Advice
}

func (r *run) failingAlready() string {
	failing := r.baseline().tests().Failing
	switch {
	case len(failing) == 0:
		return ""
	case r.KnownFailures:
		return "These tests fail already and may be left as they are: " + listSome(failing, 20, ", ")
	case r.mayReview():
		return "These tests fail now: " + listSome(failing, 20, ", ") +
			"\nMake them pass. " + nameUnrelated
	}
	return "These tests fail now, and must pass in the end: " + listSome(failing, 20, ", ")
}

// feedback tells the agent what was wrong with a round.
func (r *run) feedback(rd *round) string {
	var parts []string
	failed := slices.Concat(r.failedChecks(rd), r.failedOtherChecks(rd))
	for _, c := range failed {
		parts = append(parts, quoteCheck(c))
	}
	if refused := r.refusedChanges(rd); len(refused) > 0 {
		parts = append(parts, restoreOrder(refused)+"\n"+fenced("diff", rd.survey.TestDiff))
	} else if open := r.openChanges(rd); len(open) > 0 && r.insists {
		parts = append(parts, "The user has not accepted these changes to tests. Restore those tests, and change the code so that they pass. "+
			"If the task cannot be done without one of the changes, keep that and say why.\n"+sideBySide(open[:min(len(open), 10)], nil))
	}
	parts = append(parts, rd.uncommitted())
	switch {
	case rd.verdict == nil, len(rd.ignoredSource) > 0:
	case rd.missing() != "":
		parts = append(parts, "Your work could not be checked: "+rd.missing()+". Commit it, and push it to a branch of its own.")
	case len(failed) > 0 && len(r.oldFailures(rd)) > 0 && r.mayReview():
		parts = append(parts, "Find the cause in the code and fix it. "+nameUnrelated)
	case len(failed) > 0:
		parts = append(parts, "Find the cause in the code and fix it.")
	case len(rd.review.undid) > 0:
		parts = append(parts, "Do this part again, because "+rd.verdict.Reason+".")
	case rd.verdict.Finding == Unproven:
		parts = append(parts, "Nothing proves that the task is done: "+rd.verdict.Reason+
			". Make the change that the task asks for. Every test must run and pass, and new behaviour needs a test that fails without it. "+
			"If your work is right as it stands, do not undo it or add a test for show: change nothing, and say why.")
	case rd.verdict.Finding == Incomplete && rd.reply.AdmitsIncomplete():
		parts = append(parts, "The tests pass, but you wrote that the task is not complete. Do what is left:\n"+fenced("", rd.reply.Summary))
	case r.objection != nil:
		parts = append(parts, "The tests pass, but this part of the task is missing: "+r.objection.missingPart())
	}
	if review := rd.review.result; review != nil && review.Verdict == NotComplete && len(failed) > 0 {
		parts = append(parts, "A reviewer finds this missing: "+review.missingPart())
	}
	if review := rd.review.result; review != nil && review.Words != "" && review.Verdict != "" {
		parts = append(parts, "The reviewer wrote:\n"+fenced("", review.Words))
	}
	if rd.opinion != nil {
		parts = append(parts, rd.opinion.Advice)
	}
	return paragraphs(parts...)
}

func restoreOrder(refused []TestChange) string {
	order := "A reviewer finds changes to tests that the task does not need. Restore those, keep any that it needs, and change the code so that the tests pass."
	if refused[0].Forbidden {
		order = "These changes are not allowed. Restore those files, and change the code so that the tests pass."
	}
	return order + " A change that you did not make is the user's: leave it, and say so.\n" + sideBySide(refused[:min(len(refused), 10)], nil)
}

// uncommitted tells the agent which of its files the checks ran without, and what to do about that.
func (rd *round) uncommitted() string {
	names := slices.Concat(rd.ignoredSource, rd.setAside)
	if len(names) == 0 {
		return ""
	}
	return "Your work is checked as it will be committed. The checks ran without these files, which git ignores or which may hold secrets: " +
		listSome(names, 20, ", ") + "\nIf one is part of the work, correct .gitignore or add it with `git add -f`. " +
		"Never add secrets or build output. Delete the source files among them that are not part of the work."
}

func (r *run) correction(problem string) string {
	parts := []string{"Your work could not be checked: " + problem + "."}
	for _, c := range r.round().allChecks() {
		if !c.finished() && strings.TrimSpace(c.Output) != "" {
			parts = append(parts, "The end of its output:\n"+fenced("", c.Output))
		}
	}
	parts = append(parts, r.round().uncommitted())
	remedy := "Give one plain command, such as `pytest` or `npm test`, that runs the tests from the project's root and then exits."
	if len(r.Checks) > 0 || r.Page != "" {
		remedy = "Make the check run to its end."
	}
	return paragraphs(append(parts, remedy+" Install what it needs inside the project (for Python, in .venv).")...)
}

// handover gives a new chat what the old one knew.
func (r *run) handover(f FollowUp) string {
	if !f.NewChat {
		return ""
	}
	lines := []string{"This is a new chat. The work so far is in the project's files."}
	if len(r.touched) > 0 {
		lines = append(lines, "Changed so far: "+listSome(slices.Sorted(maps.Keys(r.touched)), 30, ", "))
	}
	for _, rd := range r.rounds[max(1, len(r.rounds)-3):] {
		if rd.verdict != nil {
			lines = append(lines, fmt.Sprintf("In round %d you reported: %s (Result: %s.)",
				rd.number, cmp.Or(clip(strings.Join(strings.Fields(rd.reply.Summary), " "), 400), "nothing"), rd.verdict.Reason))
		}
	}
	return strings.Join(lines, "\n")
}

func quoteCheck(c Check) string {
	parts := []string{c.name() + " " + c.Result() + "."}
	if c.Tests != nil && len(c.Tests.Failing) > 0 {
		parts = append(parts, "Failing: "+listSome(c.Tests.Failing, 20, ", "))
	}
	if len(c.Highlights) > 0 {
		parts = append(parts, "Earlier lines that matter:\n"+fenced("", strings.Join(c.Highlights, "\n")))
	}
	if strings.TrimSpace(c.Output) != "" {
		parts = append(parts, "The end of its output:\n"+fenced("", c.Output))
	}
	return strings.Join(parts, "\n")
}

// fenced quotes text in a fence that nothing within it can close.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.Trim(text, "\n") + "\n" + fence
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "\n\n")
}
