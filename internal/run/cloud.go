package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel"
	"github.com/autocursor/autocursor/internal/check"
	"github.com/autocursor/autocursor/internal/check/page"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/checkout"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// cloudSite is the site of a cloud agent's run. It has no window and only reads the workspace, so it locks neither.
type cloudSite struct {
	opts    Options
	notes   *notes
	channel cursor.Channel
	agent   *channel.Cloud
}

// locate refuses a wrong model, where other runs go on without it: a launch costs money.
func (s *cloudSite) locate(ctx context.Context, _ cursor.State) (layout, error) {
	for _, w := range s.agent.Warnings {
		s.notes.warn(w)
	}
	dir, err := workspace.Resolve(cmp.Or(s.opts.Workspace, "."))
	if err != nil {
		return layout{}, BadInput(err)
	}
	if s.opts.Model != "" && s.opts.Cloud.Like == nil {
		if err := setModel(ctx, s.channel, s.opts, s.notes); err != nil {
			return layout{}, badInputf("--model %s: %w, with --channel cloud", s.opts.Model, err)
		}
	}
	if of := s.opts.Cloud.RetryOf; of != "" {
		s.notes.info("This is a retry of " + of + ". It has none of that agent's work.")
	}
	return layout{dir: dir, otherProject: !s.agent.Origin.IsHere()}, nil
}

// prepare finds out before any launch whether the pull request's checks could be read.
func (s *cloudSite) prepare(ctx context.Context, checks []string) error {
	if !slices.Contains(checks, orchestrator.PullRequestChecks) {
		return nil
	}
	token, baseURL := s.opts.Config.GitHubAPI()
	if token == "" { // without one, GitHub's rate limit lasts for a few minutes of waiting
		return badInputf("--pr-checks needs GITHUB_TOKEN: put a token that may read actions, commit statuses, contents and pull requests in the environment")
	}
	github, err := github.NewClient(token, baseURL)
	if err == nil {
		err = github.CanCheck(ctx, s.agent.Origin.Repo)
	}
	if err != nil {
		return badInputf("--pr-checks: %w", err)
	}
	return nil
}

// mayStart refuses a run that could not launch. The launch itself checks the caps again.
func (s *cloudSite) mayStart(ctx context.Context) error {
	if s.opts.Cloud.Queue {
		return nil
	}
	capacity, err := s.agent.Service.Capacity(ctx)
	return BadInput(cmp.Or(err, capacity.Err()))
}

// attach has the loop's checks and surveys work on a clone of the run's own.
func (s *cloudSite) attach(ctx context.Context, loop *orchestrator.Loop, log string, opts workspace.Options, load page.Loader) (detach func(orchestrator.End), err error) {
	agent := s.agent
	pullChecker, err := s.pullChecker(opts.Run, opts.Mask)
	if err != nil {
		return nil, err
	}
	unlock, err := s.opts.Runs.Lock("run", log, fmt.Sprintf("process %d", os.Getpid()))
	if err != nil {
		return nil, err
	}
	var variables []string
	clone, err := checkout.Open(ctx, s.cloneOptions(log, opts, pullChecker.GitHub))
	if err == nil {
		variables, err = clone.Variables()
	}
	if err == nil {
		loop.Policy, err = policyIn(s.opts.Config, clone.Dir())
	}
	if err != nil {
		unlock()
		return nil, err
	}
	shell := processChecker(s.opts.Config, clone.Dir(), check.Recorder{Dir: opts.FilesDir, Mask: opts.Mask})
	shell.ExtraEnv = append(shell.ExtraEnv, variables...)
	pullChecker.Shell, pullChecker.Surveyed = shell, clone.Work
	loop.Checker, loop.Workspace, loop.Examiner = load.Beside(pullChecker, shell), clone, examiner{Workspace: clone.Files(), shell: shell}
	agent.SetRun(opts.Run, log)
	return func(end orchestrator.End) {
		defer unlock()
		s.updateLaunch(func(l *cloud.Launch) {
			if end.Outcome == orchestrator.Done {
				l.DoneAt = time.Now().UTC()
			} else if end.Outcome != "" {
				l.DoneAt = time.Time{}
			}
		})
		_ = agent.Close()
		if end.Outcome != orchestrator.Done {
			return
		}
		if err := clone.RemoveClone(); err != nil {
			s.opts.UI.Warn("The run's clone stays until `autocursor runs prune`: " + err.Error())
		}
	}, nil
}

func (s *cloudSite) cloneOptions(log string, files workspace.Options, pulls *github.Client) checkout.Options {
	opts := checkout.Options{
		Origin: s.agent.Origin, Log: log, Pause: s.agent.Service.API.Pause(), Warn: s.notes.warn, Workspace: files,
		Branch: func() string {
			_, branch, _ := s.agent.Work()
			return branch
		},
		Merged: func(ctx context.Context) string {
			_, branch, pr := s.agent.Work()
			return pulls.MergedCommit(ctx, github.Work{Repo: s.agent.Origin.Repo, Branch: branch, PR: pr})
		},
		Launched: s.launchedAt,
		Fetched: func(branch, commit string, existed bool) {
			s.updateLaunch(func(l *cloud.Launch) {
				if l.Branch == branch {
					l.Commit, l.BranchExisted = commit, existed
				}
			})
		},
	}
	if slices.Contains(files.Checks, orchestrator.PullRequestChecks) {
		opts.Guarded = github.WorkflowFolder
	}
	return opts
}

func (s *cloudSite) launchedAt() time.Time {
	id, _, _ := s.agent.Work()
	launches, _ := s.agent.Service.Ledger.Launches() // the channel reports a ledger that fails
	if i := slices.IndexFunc(launches, func(l cloud.Launch) bool { return l.AgentID == id }); i >= 0 {
		return launches[i].At
	}
	return time.Time{}
}

func (s *cloudSite) updateLaunch(change func(*cloud.Launch)) {
	id, _, _ := s.agent.Work()
	if err := s.agent.Service.Ledger.Update(id, change); err != nil {
		s.opts.UI.Warn(err.Error())
	}
}

// pullChecker lacks only what comes from the clone.
func (s *cloudSite) pullChecker(run string, mask func(string) string) (github.Checker, error) {
	client, err := github.NewClient(s.opts.Config.GitHubAPI())
	if err != nil {
		return github.Checker{}, err
	}
	return github.Checker{
		GitHub: client, Poll: s.opts.Config.GitHub.Poll, Timeout: s.opts.Config.GitHub.ChecksTimeout, Optional: s.opts.Config.GitHub.OptionalChecks,
		Mask: mask,
		Work: func(ctx context.Context) (github.Work, error) {
			launch, err := s.agent.Service.LaunchOf(ctx, run)
			return github.WorkOf(launch), err
		},
	}, nil
}

func (s *cloudSite) describe(setup *orchestrator.Setup) {
	origin := s.agent.Origin
	setup.Repository, setup.Branch, setup.PullRequest, setup.RetryOf = origin.Repo.String(), origin.Branch, s.opts.Cloud.PR, s.opts.Cloud.RetryOf
}

func (*cloudSite) close() {}
