package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/checks"
	"github.com/autocursor/autocursor/internal/cloud/checkout"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/policy"
	"github.com/autocursor/autocursor/internal/workspace"
	"github.com/autocursor/autocursor/orchestrator"
)

// The entries of a cloud run's setup. Only such a run has a repository.
const (
	setupRepo    = "repository"
	setupBranch  = "branch"
	setupPR      = "pullRequest"
	setupRetryOf = "retryOf"
)

func addCloudFlags(cmd *cobra.Command, o *link.CloudOptions) {
	cmd.Flags().StringVar(&o.Repo, "repo", "", "a cloud agent's repository, as a `URL` or OWNER/NAME (default: the workspace's remote)")
	cmd.Flags().StringVar(&o.Branch, "branch", "", "the `BRANCH` that a cloud agent starts from (default: the workspace's)")
	cmd.Flags().BoolVar(&o.PR, "pr", false, "have a cloud agent open a pull request")
}

func (s *session) addCloudSetup(setup map[string]string) {
	if c := s.link.Cloud; c != nil {
		setup[setupRepo], setup[setupBranch], setup[setupPR] = c.Origin.Repo.String(), c.Origin.Branch, strconv.FormatBool(s.flags.cloud.PR)
		if s.flags.cloud.RetryOf != "" {
			setup[setupRetryOf] = s.flags.cloud.RetryOf
		}
	}
}

// cloudOptionsIn reads back what addCloudSetup wrote.
func cloudOptionsIn(setup map[string]string) link.CloudOptions {
	if setup[setupRepo] == "" {
		return link.CloudOptions{}
	}
	return link.CloudOptions{
		Repo: "https://" + setup[setupRepo], Branch: setup[setupBranch], PR: setup[setupPR] == "true",
		RetryOf: setup[setupRetryOf], Queue: setup[setupPlan] != "",
	}
}

// recallCloud keeps a resumed run where its work is: in the cloud, or here.
func (f *sessionFlags) recallCloud(setup map[string]string) error {
	f.cloud = cloudOptionsIn(setup)
	switch inCloud := f.cloud.Repo != ""; {
	case inCloud && cmp.Or(f.channel, "cloud") == "cloud":
		f.channel = "cloud"
	case inCloud || f.channel == "cloud":
		return badInputf("a run cannot move to or from the cloud, because its work would stay behind: leave --channel out")
	}
	return nil
}

// settleInCloud refuses a wrong model, where other runs go on without it: a launch costs money.
func (s *session) settleInCloud(ctx context.Context) (err error) {
	for _, w := range s.link.Cloud.Warnings {
		s.warning(w)
	}
	if s.place.dir, err = workspace.Resolve(cmp.Or(s.flags.workspace, ".")); err != nil || s.flags.model == "" || s.flags.cloud.Like != nil {
		return badInput(err)
	}
	if err := s.setModel(ctx); err != nil {
		return badInputf("--model %s: %w, with --channel cloud", s.flags.model, err)
	}
	return nil
}

// checkCaps refuses a run that could not launch, before it has a log. The launch itself checks them again.
func (s *session) checkCaps(ctx context.Context) error {
	if s.link.Cloud == nil || s.flags.cloud.Queue {
		return nil
	}
	capacity, err := s.link.Cloud.Service.Capacity(ctx)
	return badInput(cmp.Or(err, capacity.Err()))
}

// equipForCloud moves the loop's checks and surveys to a clone of the run's own. The run calls leave at its end.
func (s *session) equipForCloud(ctx context.Context, loop *orchestrator.Loop, opts workspace.Options, log string) (leave func(orchestrator.End), err error) {
	agent := s.link.Cloud
	pullChecker, err := s.pullChecker(opts.Run)
	if err != nil {
		return nil, err
	}
	unlock, err := s.runs.Lock("run", log, fmt.Sprintf("process %d", os.Getpid()))
	if err != nil {
		return nil, err
	}
	clone, err := checkout.Open(ctx, checkout.Options{
		Origin: agent.Origin, Log: log, Pause: agent.Service.API.Pause(), Warn: s.warning, Workspace: opts,
		Branch: func() string {
			_, branch, _ := agent.Work()
			return branch
		},
	})
	if err == nil {
		loop.Policy, err = policy.New(clone.Dir(), policy.Rules{Allow: s.cfg.Policy.Allow, Ask: s.cfg.Policy.Ask, Deny: s.cfg.Policy.Deny})
	}
	if err != nil {
		unlock()
		return nil, err
	}
	checker := s.processChecker(checks.Recorder{Dir: opts.FilesDir, Mask: opts.Mask})
	checker.Dir = clone.Dir()
	pullChecker.Shell = checker
	loop.Checker, loop.Workspace = pullChecker, clone
	agent.BelongTo(opts.Run, log)
	return func(end orchestrator.End) {
		defer unlock()
		if _ = agent.Close(); end.Outcome != orchestrator.Done {
			return
		}
		if err := clone.Shelve(); err != nil {
			s.warn("The run's clone stays until `autocursor runs prune`: " + err.Error())
		}
	}, nil
}
