package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/checks"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/testguard"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	maxListedFiles = 200
	maxDiffBytes   = 512 << 10
)

// Survey makes a checkpoint and compares it with the earlier ones.
func (w *Workspace) Survey(ctx context.Context, req orchestrator.SurveyRequest) (orchestrator.Survey, error) {
	id, files, err := w.checkpoint(ctx)
	survey := orchestrator.Survey{Checkpoint: id}
	if err != nil || req.AfterChecks {
		return survey, err
	}
	survey.TestCommand = checks.UsualCommand(w.dir, files)
	survey.HasTests = slices.ContainsFunc(files, testguard.IsTestFile)
	if req.Start == "" {
		return survey, nil
	}

	written, err := w.writtenByChecks(ctx, req)
	if err != nil {
		return survey, err
	}
	if req, err = w.withoutOthersWork(ctx, req); err != nil {
		return survey, err
	}
	latest, err := w.entries(ctx, req.Previous, id)
	if err != nil {
		return survey, err
	}
	overall, err := w.entries(ctx, req.Start, id)
	if err != nil {
		return survey, err
	}
	survey.Changes, survey.Overall = w.listed(latest), w.listed(overall)
	if survey.Diff, err = w.diff(ctx, req.Previous, id); err != nil {
		return survey, err
	}
	survey.File = w.saveDiff(req.Round, id, survey.Diff)
	err = w.guard(ctx, req, files, written, &survey)
	survey.HasTests = survey.HasTests || survey.TestsAdded > 0
	return survey, err
}

func (w *Workspace) listed(entries []treeEntry) (changes orchestrator.Changes) {
	notWork, _ := filepath.EvalSymlinks(w.opts.NotWork) // one that has gone has changed like any other
	for _, e := range entries {
		if filepath.Join(w.dir, e.path) == notWork {
			continue
		}
		if changes.Count++; changes.Count <= maxListedFiles {
			changes.Files = append(changes.Files, orchestrator.FileChange{Path: e.path, Status: e.status, Added: e.added, Removed: e.removed})
		}
	}
	return changes
}

// diff returns the start of a unified diff, of the given paths or of all.
func (w *Workspace) diff(ctx context.Context, from, to string, paths ...string) (string, error) {
	if from == to {
		return "", nil
	}
	args := []string{"diff-tree", "-r", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", "--end-of-options", from, to, "--"}
	diff, err := startOf(w.git(ctx, append(args, paths...)...), maxDiffBytes)
	return withoutSecretFiles(diff), err
}

// withoutSecretFiles drops the contents of files such as .env, whose keys no mask would know.
func withoutSecretFiles(diff string) string {
	var b strings.Builder
	secret := false
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "diff --git ") {
			names := strings.Split(strings.ReplaceAll(strings.TrimSpace(line), `"`, ""), " b/") // before and after a renaming
			secret = slices.ContainsFunc(names, secrets.InFile)
		} else if secret {
			continue
		}
		b.WriteString(line)
	}
	return b.String()
}

// saveDiff returns the file's name, or "": the log's excerpt serves without it.
func (w *Workspace) saveDiff(round int, id, diff string) string {
	if w.opts.FilesDir == "" || diff == "" || !journal.HasRoomForText(w.opts.FilesDir) {
		return ""
	}
	if w.opts.Mask != nil {
		diff = w.opts.Mask(diff)
	}
	name := fmt.Sprintf("round%d-%.8s.diff", round, id)
	if os.WriteFile(filepath.Join(w.opts.FilesDir, name), []byte(diff), 0o600) != nil {
		return ""
	}
	return name
}
