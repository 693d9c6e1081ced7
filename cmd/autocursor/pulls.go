package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/cloud/fleet"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/pulls"
	"github.com/autocursor/autocursor/internal/registry"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

// shellLines leaves out the one check that is none.
func shellLines(checks []string) []string {
	return slices.DeleteFunc(slices.Clone(checks), func(line string) bool { return line == pulls.ChecksCommand })
}

// vetPullChecks finds out before any launch whether the pull request's checks could be read.
func (s *session) vetPullChecks(ctx context.Context) error {
	if !slices.Contains(s.checks, pulls.ChecksCommand) {
		return nil
	}
	token, baseURL := s.cfg.GitHubAPI()
	switch {
	case s.link.Cloud == nil:
		return badInputf("--pr-checks is for a cloud agent: add --channel cloud")
	case token == "": // without one, GitHub's rate limit lasts for a few minutes of waiting
		return badInputf("--pr-checks needs GITHUB_TOKEN: put a token that may read pull requests, checks and commit statuses in .env or the environment")
	}
	github, err := pulls.NewClient(token, baseURL)
	if err == nil {
		_, err = github.DefaultBranch(ctx, s.link.Cloud.Origin.Repo)
	}
	if err != nil {
		return badInputf("--pr-checks: %w", err)
	}
	return nil
}

// pullChecker lacks only its Shell, which runs all other checks.
func (s *session) pullChecker(run string) (pulls.Checker, error) {
	agents, err := fleet.Open(s.cfg)
	if err != nil {
		return pulls.Checker{}, err
	}
	return pulls.Checker{
		GitHub: agents.GitHub(), Poll: s.cfg.GitHub.Poll, Timeout: s.cfg.GitHub.ChecksTimeout, Mask: s.masker.Mask,
		Work: func(ctx context.Context) (pulls.Work, error) { return agents.Work(ctx, run) },
	}, nil
}

// resumeWithReviews takes up the one run, even if it is a task of a plan.
func (a *app) resumeWithReviews(ctx context.Context, p *past, f sessionFlags) error {
	if p.setup[setupRepo] == "" {
		return badInputf("--reviews is for a run in the cloud, and %s was not one", journal.NameOf(p.path))
	}
	if err := f.recallCloud(p.setup); err != nil {
		return err
	}
	a.setUpAs(p.history.Start().Workspace, p.setup, &f)
	if err := a.takeReviews(ctx, p, &f); err != nil || f.guidance == "" {
		return err
	}
	s, err := a.openSession(ctx, f, p.history.Start().Checks)
	if err != nil {
		return err
	}
	defer s.close()
	return exitWith(s.carryOn(ctx, p))
}

// setUpAs takes what is left open from an earlier cloud run, which needs none of its local files.
func (a *app) setUpAs(workspace string, setup map[string]string, f *sessionFlags) {
	if _, err := os.Stat(setup[setupConfig]); err == nil && a.configPath == "" {
		a.configPath = setup[setupConfig]
	}
	if _, err := os.Stat(workspace); err == nil {
		f.workspace = workspace
	}
	f.channel, f.model, f.cloud = "cloud", cmp.Or(f.model, setup[setupModel]), cloudOptionsIn(setup)
}

// takeReviews turns the new remarks on a run's pull request into its guidance, and gives it rounds for them.
// It leaves the guidance empty if there is none.
func (a *app) takeReviews(ctx context.Context, p *past, f *sessionFlags) error {
	rounds := len(p.history.Rounds()) - 1
	if f.maxRounds != 0 && f.maxRounds <= rounds {
		return badInputf("--max-rounds counts from the run's start, and it has had %s: give %d or more", view.Count(rounds, "round"), rounds+1)
	}
	feedback, err := a.readReviews(ctx, p)
	if err != nil {
		return badInputf("--reviews: %w", err)
	}
	if feedback.Strangers != nil {
		a.warn("Left out, because they have no say in the repository: " + strings.Join(feedback.Strangers, ", ") + ". github.reviewers in config.yaml gives them one.")
	}
	if feedback.Later > 0 {
		a.warn(fmt.Sprintf("One prompt has no room for %s. The next --reviews takes them.", view.Count(feedback.Later, "more remark")))
	}
	view.On(a.forPeople(f.json)).Remark(fmt.Sprintf("%s has %s.", feedback.URL, view.Count(feedback.Taken, "new remark")))
	if f.guidance = feedback.Guidance; f.guidance != "" {
		f.maxRounds = cmp.Or(f.maxRounds, max(p.history.Start().MaxRounds, rounds+roundsForReviews))
	} else if end, _ := p.history.End(); end.Outcome != orchestrator.Done {
		a.warn("The run is not done. Without --reviews, resume goes on with it, and with the remarks that it has had.")
	}
	return nil
}

const roundsForReviews = 3

func (a *app) readReviews(ctx context.Context, p *past) (pulls.Feedback, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return pulls.Feedback{}, err
	}
	agents, err := fleet.Open(cfg)
	if err != nil {
		return pulls.Feedback{}, err
	}
	work, err := agents.Work(ctx, journal.NameOf(p.path))
	if err != nil {
		return pulls.Feedback{}, err
	}
	return agents.GitHub().Feedback(ctx, work, pulls.Audience{Trusted: cfg.GitHub.Reviewers, Earlier: p.guidance, Mask: secrets.New(cfg.Secrets()).Mask})
}

// runAgain starts a run with the task, the checks and the budgets of an earlier one.
func (a *app) runAgain(ctx context.Context, again fleet.Retry, f sessionFlags) error {
	runs, err := a.registry()
	if err != nil {
		return err
	}
	// The ledger hears of a retry only at its launch, which comes after the first checks.
	unlock, err := runs.Lock("retry", again.Of.AgentID, fmt.Sprintf("process %d", os.Getpid()))
	if errors.As(err, new(*registry.BusyError)) {
		return badInputf("%s is being retried already: wait for that, or end it with `autocursor stop`", again.Of.AgentID)
	} else if err != nil {
		return err
	}
	defer unlock()
	first := again.Start
	a.setUpAs(first.Workspace, first.Setup, &f)
	f.cloud.RetryOf, f.cloud.Queue = again.Of.AgentID, false
	s, err := a.openSession(ctx, f, first.Checks)
	if err != nil {
		return err
	}
	defer s.close()
	return exitWith(s.start(ctx, first.Settings))
}
