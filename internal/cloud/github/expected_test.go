package github

import (
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/testing/standin/githubapi"
	"github.com/autocursor/autocursor/orchestrator"
)

type repo = *githubapi.Repo

var roundOne = orchestrator.CheckRequest{Round: 1, Command: orchestrator.PullRequestChecks}

// hasTests gives main the workflow tests.yml.
func hasTests(r repo, on string) { r.Commits["m1"].Files[".github/workflows/tests.yml"] = "on: " + on }

// ran adds a run of NAME.yml with one job of that name.
func ran(r repo, name, event, commit, conclusion string) {
	job := githubapi.Check{ID: len(r.Runs) + 1, Name: name, Conclusion: conclusion, Step: "Run " + name, Log: "want 42, got 41"}
	r.Runs = append(r.Runs, githubapi.Run{File: name + ".yml", Event: event, Commit: commit, Branch: agentBranch, Conclusion: conclusion, Jobs: []githubapi.Check{job}})
}

// pushed gives the agent's branch a second commit, which lint passes.
func pushed(r repo, file string) {
	r.Branches[agentBranch], r.Commits["c2"] = "c2", githubapi.Commit{Parent: "c1", By: "agent", Files: map[string]string{file: "2"}}
	ran(r, "lint", onPull, "c2", "success")
}

func reported(r repo, commit, state string) {
	r.Statuses[commit] = []githubapi.Status{{Context: "circle", State: state}}
}

func mergedWithCircle(r repo, commits ...string) {
	for i, commit := range []string{"p1", "p2"} {
		r.Pulls[i+2] = &githubapi.Pull{Base: "main", Merged: true, Commit: commit}
	}
	for _, commit := range commits {
		reported(r, commit, "success")
	}
}

type scene struct {
	// want is part of the result. The check passes only if that starts with "passed".
	want    string
	arrange func(repo)
}

// play starts from a pull request whose lint has passed.
func (s scene) play(t *testing.T, token string, faults ...githubapi.Fault) {
	server, _ := newGitHub(t)
	server.Fail(githubapi.GraphQL, faults...)
	server.With(func(r repo) {
		ran(r, "lint", onPull, "c1", "success")
		s.arrange(r)
	})
	checker := checkerOf(clientOf(t, server, token), work)
	checker.Poll, checker.Optional = time.Microsecond, []string{"nightly.yml", "bot"}
	check, err := checker.Check(t.Context(), roundOne)
	wantIn(t, check.Result()+"\n"+check.Output, strings.Split(s.want, " … ")...)
	if err != nil || check.Passed() != strings.HasPrefix(s.want, "passed") {
		t.Errorf("%+v, %v", check, err)
	}
}

func TestAPartOfTheChecksNeverPasses(t *testing.T) {
	for name, s := range map[string]scene{
		"a workflow never starts": {"tests.yml has not started, though it runs on pull_request … optional_checks", func(r repo) { hasTests(r, "pull_request") }},
		"it starts late, and fails": {"tests: failure … want 42, got 41", func(r repo) {
			hasTests(r, "[push]")
			r.Before = atLook(15, func(r repo) { ran(r, "tests", onPush, "c1", "failure") })
		}},
		"it starts late, and passes": {"passed (2 passed)", func(r repo) {
			hasTests(r, "{pull_request: {branches: [main], paths: ['src/**']}}")
			r.Before = atLook(15, func(r repo) { ran(r, "tests", onPull, "c1", "success") })
		}},
		"its next job is not listed yet": {"1 failed", func(r repo) {
			r.Runs[0].Conclusion = ""
			r.Before = atLook(30, func(r repo) { r.Runs[0].Conclusion, r.Runs[0].Jobs = "failure", jobs("success", "failure") })
		}},
		"it waits for approval": {"could not run … tests.yml waits for somebody to approve", func(r repo) {
			r.Runs = append(r.Runs, githubapi.Run{File: "tests.yml", Commit: "c1", Conclusion: "action_required"})
		}},
		"its file is broken": {"could not run … tests.yml is broken", func(r repo) {
			hasTests(r, "[")
			r.Runs = append(r.Runs, githubapi.Run{File: "tests.yml", Event: onPush, Commit: "c1", Conclusion: "failure"})
		}},
		"the branch adds it": {"new.yml has not started", func(r repo) { r.Commits["c1"].Files[".github/workflows/new.yml"] = "on: pull_request" }},
		"the base has got it since": {"new.yml has not started", func(r repo) {
			r.Branches["main"], r.Commits["m2"] = "m2", githubapi.Commit{Parent: "m1", Files: map[string]string{".github/workflows/new.yml": "on: pull_request"}}
		}},
		"it skips drafts": {"ready for review", func(r repo) {
			hasTests(r, "pull_request\njobs: {tests: {if: '!github.event.pull_request.draft'}}")
			r.Pulls[1].Draft = true
			ran(r, "tests", onPull, "c1", "skipped")
		}},
		"it waits for the end of the draft": {"ready for review", func(r repo) {
			hasTests(r, "{pull_request: {types: [ready_for_review]}}")
			r.Pulls[1].Draft = true
		}},
		"it failed, and the next push did not start it": {"tests (on commit c1): failure … want 42", func(r repo) {
			hasTests(r, "{push: {paths: ['src/**']}}")
			ran(r, "tests", onPush, "c1", "failure")
			pushed(r, "README.md")
		}},
		"it passed before its files changed again": {"tests.yml has not started", func(r repo) {
			hasTests(r, "{push: {paths: ['src/**']}}")
			ran(r, "tests", onPush, "c1", "success")
			pushed(r, "src/cart.go")
		}},
		"it ran only once, and failed": {"tests.yml has not started", func(r repo) {
			hasTests(r, "{pull_request: {types: opened}}")
			ran(r, "tests", onPull, "c1", "failure")
			pushed(r, "README.md")
		}},
		"a skipped run does not hide a failed one": {"tests: failure", func(r repo) {
			ran(r, "tests", onPull, "c1", "failure")
			ran(r, "tests", onPull, "c1", "skipped")
		}},
		"protection requires it": {"could not run … circle … is required", func(r repo) { r.Required = []string{"lint", "circle"} }},
		"a ruleset requires it":  {"could not run … circle … is required", func(r repo) { r.RequiredByRule = []string{"circle"} }},
		"it ran on an earlier commit": {"circle has not started, though it ran on commit c1", func(r repo) {
			reported(r, "c1", "failure")
			pushed(r, "README.md")
		}},
		"it ran on every merged pull request": {"circle has not started", func(r repo) { mergedWithCircle(r, "p1", "p2") }},
		"it ran on the base, and starts late": {"circle: failure", func(r repo) {
			reported(r, "m1", "success")
			r.Before = atLook(15, func(r repo) { reported(r, "c1", "failure") })
		}},
	} {
		for kind, token := range map[string]string{"classic": githubapi.ClassicToken, "fine-grained": githubapi.Token} {
			t.Run(name+", "+kind, func(t *testing.T) { s.play(t, token) })
		}
	}
}

func TestWhatRightlyDoesNotRunIsNotWaitedFor(t *testing.T) {
	scenes := map[string]scene{
		"disabled": {"passed", func(r repo) { hasTests(r, "push"); r.Disabled = []string{"tests.yml"} }},
		"named optional": {"passed", func(r repo) {
			r.Commits["m1"].Files[".github/workflows/nightly.yml"], r.Required = "on: push", []string{"bot"}
		}},
		"required, and there": {"passed", func(r repo) { r.Required, r.Checks["c1"] = []string{"lint", "job-success"}, jobs("success") }},
		"it passed, and its files are the same": {"passed … tests (on commit c1)", func(r repo) {
			hasTests(r, "{push: {paths-ignore: ['**.md']}}")
			ran(r, "tests", onPush, "c1", "success")
			pushed(r, "README.md")
		}},
		"a later run replaces a cancelled one": {"passed (2 passed)", func(r repo) {
			ran(r, "tests", onPull, "c1", "cancelled")
			ran(r, "tests", onPull, "c1", "success")
		}},
		"it ran on some pull requests": {"passed … not known to be needed here: circle", func(r repo) { mergedWithCircle(r, "p2") }},
	}
	for _, on := range []string{
		"{pull_request: {paths: ['docs/**']}}", "{pull_request: {paths-ignore: ['src/*.go']}}", "{pull_request: {paths: ['**', '!src/**']}}",
		"{pull_request: {branches: ['release/*']}}", "{pull_request: {types: [closed]}}", "{push: {branches: main}}", "{push: {tags: ['v*']}}",
		"{push: {branches-ignore: ['cursor/**']}}", "{push: {paths: ['docs/**']}}", "[workflow_dispatch, merge_group]", "{schedule: [{cron: '0 0 * * *'}]}",
	} {
		scenes[on] = scene{"passed (1 passed)", func(r repo) { hasTests(r, on) }}
	}
	for name, s := range scenes {
		t.Run(name, func(t *testing.T) { s.play(t, githubapi.ClassicToken) })
	}
}

func TestAFineGrainedTokenPassesNothingThatItCannotSee(t *testing.T) {
	for name, s := range map[string]scene{
		"all pass":           {"passed (1 passed)", func(r repo) { r.Checks["c1"] = jobs("success") }},
		"a job fails":        {"tests: failure\nat the step Run tests\nwant 42, got 41", func(r repo) { ran(r, "tests", onPull, "c1", "failure") }},
		"a hidden one fails": {"could not run … another app's check has failed … classic token", func(r repo) { r.Checks["c1"] = jobs("failure") }},
		"a hidden one is slow": {"another app's check has failed", func(r repo) {
			r.Checks["c1"], r.Before = jobs(""), atLook(30, func(r repo) { r.Checks["c1"] = jobs("failure") })
		}},
		"a hidden one starts late": {"another app's check has failed", func(r repo) { r.Before = atLook(15, func(r repo) { r.Checks["c1"] = jobs("failure") }) }},
		"a hidden one is required": {"passed", func(r repo) { r.Required, r.Checks["c1"] = []string{"job-success"}, jobs("success") }},
		"all are hidden":           {"no checks that GITHUB_TOKEN can list", func(r repo) { r.Runs, r.Checks["c1"] = nil, jobs("neutral") }},
	} {
		t.Run(name, func(t *testing.T) { s.play(t, githubapi.Token) })
	}
	refusals := make([]githubapi.Fault, 50)
	for i := range refusals {
		refusals[i].Status = 403
	}
	scene{"passed", func(repo) {}}.play(t, githubapi.Token, refusals...)
	scene{"GITHUB_TOKEN cannot tell", func(r repo) { r.Checks["c1"] = jobs("failure") }}.play(t, githubapi.Token, refusals...)
}

func TestAFineGrainedTokensPanelAndPermissions(t *testing.T) {
	server, _ := newGitHub(t)
	c := clientOf(t, server, githubapi.Token)
	server.With(func(r repo) {
		ran(r, "lint", onPull, "c1", "success")
		r.Checks["c1"] = jobs("failure")
	})
	if p, err := c.PullDetails(t.Context(), pr1); err != nil || p.Result != Failed || len(p.Checks) != 2 || p.Checks[0].Name != "lint" {
		t.Errorf("%+v, %v", p, err)
	}
	if err := c.CanCheck(t.Context(), shop); err != nil {
		t.Error(err)
	}
	for permission, want := range map[string]string{"actions": "actions", "statuses": "commit statuses", "contents": "contents", "pull_requests": "pull requests"} {
		server.With(func(r repo) { r.Lacks = []string{permission} })
		wantIn(t, c.CanCheck(t.Context(), shop), "read on "+want)
	}
}

func TestALongWaitSparesTheRateLimit(t *testing.T) {
	server, _ := newGitHub(t)
	server.With(func(r repo) {
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			ran(r, name, onPull, "c1", "")
		}
		r.Before = atLook(30, func(r repo) {
			for i := range r.Runs {
				r.Runs[i].Conclusion, r.Runs[i].Jobs[0].Conclusion = "success", "success"
			}
		})
	})
	check, err := checkerOf(clientOf(t, server, githubapi.Token), work).Check(t.Context(), roundOne)
	wantIn(t, check.Result(), "passed (5 passed)")
	if err != nil || server.Charged() > 40 {
		t.Errorf("%d requests were counted: %v", server.Charged(), err)
	}
}

func TestFilterPatterns(t *testing.T) {
	for pattern, names := range map[string][2]string{ // what fits, and what does not
		"*":                   {"README.md", "docs/a.md"},
		"*.jsx?":              {"a.js a.jsx", "a.jsxx src/a.js"},
		"**.js":               {"a.js src/a/b.js", "a.json"},
		"docs/*":              {"docs/a", "docs/a/b docs"},
		"docs/**/*.md":        {"docs/a.md docs/a/b/c.md", "a/docs/a.md"},
		"**/README.md":        {"README.md a/README.md", "aREADME.md"},
		"**/*src/**":          {"a/src/b my-src/a/b", "src.go"},
		"v[12].[0-9]+":        {"v1.10", "v3.1 v1x1 v1."},
		`app/\[id\]/(a)|b`:    {"app/[id]/(a)|b", "app/i/a b"},
		"*.md !READ* README*": {"a.md README.md", "READY.md"},
	} {
		matches := matcher(strings.Fields(pattern))
		for i, list := range names {
			for _, name := range strings.Fields(list) {
				if matches(name) != (i == 0) {
					t.Errorf("%s on %s gives %t", pattern, name, matches(name))
				}
			}
		}
	}
}
