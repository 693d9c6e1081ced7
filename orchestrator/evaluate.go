package orchestrator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// evaluate examines the project after a turn, or before the first: files, then checks.
func (r *run) evaluate() step {
	rd := r.round()
	switch {
	case rd.verdict != nil:
		return r.conclude()
	case rd.review.reply != nil && rd.review.result == nil:
		return r.reviewIn(rd.review.reply.Text, rd.review.chat)
	case r.SeesFiles && (rd.survey == nil || rd.review.needsSurvey()):
		return runSurvey{r.surveyRequest(false)}
	case rd.plan == nil || r.usualCommandIsMissing():
		return r.planChecks()
	case len(rd.checks) < len(rd.plan.Commands):
		// A check may be typed into Cursor's terminal, so it waits for the countdown too.
		command := rd.plan.Commands[len(rd.checks)]
		return r.after(r.inputAt, runCheck{CheckRequest{Round: rd.number, Command: command}, r.checkBefore(command).Tests})
	case r.Page != "" && rd.page == nil && rd.missing() == "":
		return runCheck{CheckRequest: CheckRequest{Round: rd.number, Command: "load " + r.Page, Page: true}}
	case r.SeesFiles && len(rd.allChecks()) > 0 && !rd.recorded:
		return runSurvey{r.surveyRequest(true)}
	case rd.number == 0:
		return FollowUp{Purpose: First, NewChat: !r.Continue}
	case !r.state.fresh:
		return readState{} // the agent may have gone back to work in the meantime
	}
	return r.judge()
}

func (r *run) surveyRequest(afterChecks bool) SurveyRequest {
	req := SurveyRequest{Round: r.round().number, AfterChecks: afterChecks, AfterReview: r.round().review.needsSurvey(), Inherited: r.Inherited}
	if req.Round == 0 || r.baseline().survey == nil {
		return req
	}
	req.Start, req.Previous = r.baseline().survey.Checkpoint, r.checkpoint
	req.Checked, req.Edits = r.baseline().checkedCheckpoint, slices.Clone(r.edits)
	for _, rd := range r.rounds[1:] {
		if rd.verdict != nil && rd.verdict.Finding == Failing {
			req.Failures = append(req.Failures, rd.summary())
		}
	}
	return req
}

func (r *run) planChecks() step {
	rd := r.round()
	plan := CheckPlan{Round: rd.number}
	switch {
	case rd.missing() != "":
		plan.Problem = rd.missing()
		return plan
	case len(r.Checks) > 0:
		plan.Commands, plan.Source = r.Checks, FromUser
	case rd.plan == nil && rd.survey != nil && rd.survey.TestCommand != "":
		plan.Commands, plan.Source = splitChain(rd.survey.TestCommand), FromProject // a failure in one suite must not keep the next from running
	case rd.number == 0, r.proposed == "" && !r.needsTests():
	case r.proposed == "":
		plan.Problem = "the project has no evident test command, and the reply names none"
	case rd.ruling == nil:
		return ruleOnCheck{r.proposed}
	case rd.ruling.Permission == Allow:
		plan.Commands, plan.Source = []string{r.proposed}, FromAgent
	case r.needsTests():
		plan.Problem = fmt.Sprintf("the proposed test command `%s` was refused: %s", r.proposed, rd.ruling.Reason)
	}
	triedAlready := rd.plan != nil && plan.Problem != ""
	for _, former := range r.baselineCommands() {
		if plan.Source != FromUser && !triedAlready && !strings.Contains(strings.Join(plan.Commands, "\n"), former) {
			plan.Commands, plan.Source, plan.Problem = append(plan.Commands, former), cmp.Or(plan.Source, FromProject), ""
		}
	}
	return plan
}

// splitChain splits a chain of commands. Each part keeps a leading cd.
func splitChain(command string) []string {
	parts := strings.Split(command, " && ")
	if len(parts) == 1 || !strings.HasPrefix(command, "cd ") {
		return parts
	}
	for i := range parts[1:] {
		parts[i+1] = parts[0] + " && " + parts[i+1]
	}
	return parts[1:]
}

// baselineCommands are the project's commands that ran tests or failed before round 1. They stay
// among the checks, so that the agent cannot get past them by giving the project another.
func (r *run) baselineCommands() (commands []string) {
	for _, c := range r.baseline().checks {
		if r.baseline() != r.round() && c.finished() && !c.ranNoTest() {
			commands = append(commands, c.Command)
		}
	}
	return commands
}

// usualCommandIsMissing reports whether the project's own command could not run
// and the agent has proposed another that is worth a try.
func (r *run) usualCommandIsMissing() bool {
	rd := r.round()
	return rd.plan.Source == FromProject && len(rd.checks) == len(rd.plan.Commands) && len(rd.checks) > 0 && rd.checks[0].NotRun != "" &&
		r.proposed != "" && !slices.Contains(rd.plan.Commands, r.proposed)
}

// checkBefore returns how a command did before round 1. It is zero, which passes, if that did not run.
func (r *run) checkBefore(command string) Check {
	checks := r.baseline().allChecks()
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.Command == command }); i >= 0 {
		return checks[i]
	}
	return Check{}
}

// allChecks includes the page.
func (rd *round) allChecks() []Check {
	if rd.page == nil {
		return rd.checks
	}
	return append(slices.Clip(rd.checks), *rd.page)
}

// checked records a check, and what differs from its last result on the same files.
func (r *run) checked(b Check) {
	rd := r.round()
	r.state.fresh = false
	if b.Outdated && r.SeesFiles {
		rd.reopen()
		return
	}
	if b.Page {
		rd.page = &b
	} else {
		rd.checks = append(rd.checks, b)
	}
	last, known := r.results[b.Command]
	r.results[b.Command] = b
	if !known || !r.SeesFiles || !last.finished() || last.Tests != nil && last.Tests.Broken { // an install may have mended that
		return
	}
	rd.wavering = append(rd.wavering, b.mendedSince(last)...)
	r.flaky = without(slices.Concat(r.flaky, b.mendedSince(last), last.mendedSince(b)), nil)
}
