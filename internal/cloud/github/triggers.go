package github

import (
	"context"
	"maps"
	"net/http"
	"path"
	"slices"

	"github.com/google/go-github/v93/github"

	"github.com/autocursor/autocursor/internal/cloud"
)

// maxComparedFiles is where GitHub cuts the list of a comparison's files.
const maxComparedFiles = 300

// byTriggers returns the workflows whose files say that they run on the pull request.
func (c *Client) byTriggers(ctx context.Context, repo cloud.Repo, pull Pull) (all []expectation, err error) {
	byEvent, changed, err := c.workflowsFor(ctx, repo, pull)
	if err != nil {
		return nil, err
	}
	for _, event := range []string{onPull, onPullTarget, onPush} {
		branch := pull.Base
		if event == onPush {
			branch = pull.Branch
		}
		for _, file := range slices.Sorted(maps.Keys(byEvent[event])) {
			w := byEvent[event][file]
			t, listens := w.triggers[event]
			if !listens || !t.takes("branches", branch) || !t.takes("paths", changed...) {
				continue
			}
			e := expectation{name: w.name, file: file, event: event, because: "runs on " + event, sure: true, skipsDrafts: w.skipsDrafts && event != onPush}
			switch opened, pushed := t.hasType("opened"), t.hasType("synchronize"); {
			case event == onPush && t.filters("paths"): // these are judged by each push alone
				e.lastRun, err = c.lastRunIfUntouched(ctx, repo, pull, e, t)
			case event == onPush || opened && pushed:
			case opened: // it runs once, so a failure cannot be fixed and a pass says nothing of this commit
				var last run
				last, err = c.lastRun(ctx, repo, pull, e)
				e.sure = last.commit == "" || last.Result == Failed
			case t.hasType("ready_for_review") && pull.Draft:
				e.skipsDrafts = true
			case pushed: // but not when the pull request is opened
				e.sure = false
			default:
				continue
			}
			if err != nil {
				return nil, err
			}
			all = append(all, e)
		}
	}
	return all, nil
}

// workflowsFor returns by event and file the workflows that GitHub goes by, and the files that the pull request changes.
func (c *Client) workflowsFor(ctx context.Context, repo cloud.Repo, pull Pull) (byEvent map[string]map[string]workflow, changed []string, err error) {
	usual, err := c.DefaultBranch(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	disabled, err := c.disabledWorkflows(ctx, repo)
	if err != nil {
		return nil, nil, err
	}
	files, err := readAll(ctx, c, c.api.PullRequests.ListFilesIter(ctx, repo.Owner, repo.Name, pull.Number, new(pageSize())))
	if err != nil {
		return nil, nil, err
	}
	byEvent, changed = map[string]map[string]workflow{}, namesOf(files)
	parsed := map[[2]string]workflow{}
	for event, ref := range map[string]string{onPush: pull.Commit, onPull: pull.Base, onPullTarget: usual} {
		if byEvent[event], err = c.workflowsAt(ctx, repo, ref, parsed); err != nil {
			return nil, nil, err
		}
		maps.DeleteFunc(byEvent[event], func(file string, _ workflow) bool { return disabled[file] })
	}
	for _, file := range changed { // a pull request's own event goes by the merge of its two branches
		delete(byEvent[onPull], file)
		if w, ok := byEvent[onPush][file]; ok {
			byEvent[onPull][file] = w
		}
	}
	return byEvent, changed, nil
}

func namesOf(files []*github.CommitFile) (names []string) {
	for _, f := range files {
		names = append(names, f.GetFilename())
		if former := f.GetPreviousFilename(); former != "" {
			names = append(names, former)
		}
	}
	return names
}

func (c *Client) disabledWorkflows(ctx context.Context, repo cloud.Repo) (map[string]bool, error) {
	listed, err := readAll(ctx, c, c.api.Actions.ListWorkflowsIter(ctx, repo.Owner, repo.Name, new(pageSize())))
	if HasStatus(err, http.StatusNotFound) {
		return nil, nil
	}
	disabled := map[string]bool{}
	for _, w := range listed {
		disabled[w.GetPath()] = w.GetState() != "active" && w.GetState() != "deleted" // a pull request may bring a deleted one back
	}
	return disabled, err
}

// workflowsAt returns a commit's or a branch's workflows by file. It reads none that parsed holds, by file and blob.
func (c *Client) workflowsAt(ctx context.Context, repo cloud.Repo, ref string, parsed map[[2]string]workflow) (map[string]workflow, error) {
	opts := &github.RepositoryContentGetOptions{Ref: ref}
	entries, err := read(ctx, c, func() ([]*github.RepositoryContent, *github.Response, error) {
		_, folder, resp, err := c.api.Repositories.GetContents(ctx, repo.Owner, repo.Name, WorkflowFolder, opts)
		return folder, resp, err
	})
	if err != nil && !HasStatus(err, http.StatusNotFound) {
		return nil, err
	}
	workflows := map[string]workflow{}
	for _, entry := range entries {
		file, key := entry.GetPath(), [2]string{entry.GetPath(), entry.GetSHA()}
		if entry.GetType() != "file" || path.Ext(file) != ".yml" && path.Ext(file) != ".yaml" {
			continue
		}
		if _, known := parsed[key]; !known {
			content, err := read(ctx, c, func() (*github.RepositoryContent, *github.Response, error) {
				content, _, resp, err := c.api.Repositories.GetContents(ctx, repo.Owner, repo.Name, file, opts)
				return content, resp, err
			})
			if err != nil {
				return nil, err
			}
			text, _ := content.GetContent() // one over 1 MB has none, and is too large for GitHub to run
			parsed[key] = parseWorkflow(file, text)
		}
		workflows[file] = parsed[key]
	}
	return workflows, nil
}

// lastRun returns a workflow's latest run on an earlier commit of the branch, or the zero run.
func (c *Client) lastRun(ctx context.Context, repo cloud.Repo, pull Pull, e expectation) (run, error) {
	runs, err := c.runs(ctx, repo, github.ListWorkflowRunsOptions{Branch: pull.Branch, Event: e.event})
	if i := slices.IndexFunc(runs, func(r run) bool { return e.isMetBy(r) && r.commit != pull.Commit }); i >= 0 {
		return runs[i], nil
	}
	return run{}, err
}

// lastRunIfUntouched returns the commit of a workflow's last run, unless a file that it watches has changed since.
func (c *Client) lastRunIfUntouched(ctx context.Context, repo cloud.Repo, pull Pull, e expectation, t trigger) (string, error) {
	last, err := c.lastRun(ctx, repo, pull, e)
	if err != nil || last.commit == "" {
		return "", err
	}
	since, err := c.compare(ctx, repo, last.commit, pull.Commit)
	if err != nil || since.GetStatus() != "ahead" || len(since.Files) >= maxComparedFiles || t.takes("paths", namesOf(since.Files)...) {
		return "", err
	}
	return last.commit, nil
}
