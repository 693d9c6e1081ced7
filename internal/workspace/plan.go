package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The modes of git's that are not a plain file's.
const (
	linkKind       = "120000"
	executableKind = "100755"
)

// tree holds a checkpoint's files by their paths, each as the step that would write it.
type tree map[string]Step

func (w *Workspace) treeOf(ctx context.Context, id string, n notes) (tree, error) {
	out, err := outputOf(w.git(ctx, "ls-tree", "-r", "-z", id))
	return parseTree(out, n), err
}

func parseTree(out string, n notes) tree {
	files := tree{}
	for _, entry := range splitNul(out) {
		about, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			files[name] = Step{Path: name, kind: fields[0], blob: fields[2], mode: n.Modes[name]}
		}
	}
	return files
}

func (r *Rollback) plan(ctx context.Context, id string, then notes, now snapshot) error {
	target, err := r.w.treeOf(ctx, id, then)
	if err != nil {
		return ErrNoCheckpoint
	}
	present, err := r.w.treeOf(ctx, now.id, now.notes)
	if err != nil {
		return err
	}
	added := slices.DeleteFunc(slices.Collect(maps.Keys(present)), func(name string) bool { return target[name].blob != "" })
	ignored, err := r.w.ignoredUnder(ctx, target, added)
	if err != nil {
		return err
	}
	g := ground{r.w.dir, map[string][]string{}}
	for _, name := range added {
		switch {
		case then.LeftOut[name]:
			r.Kept = append(r.Kept, Kept{name, "it was there then, but not in the checkpoint"})
		case ignored[name]:
			r.Kept = append(r.Kept, Kept{name, "it is ignored"})
		default:
			r.Steps = append(r.Steps, Step{Path: name, Action: Delete})
			g.deleted[strings.ToLower(name)] = append(g.deleted[strings.ToLower(name)], name)
		}
	}
	r.planWrites(g, target, present)
	slices.SortFunc(r.Steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(r.Kept, func(a, b Kept) int { return strings.Compare(a.Path, b.Path) })
	// Nothing is deleted on the strength of a checkpoint that cannot be read to its end.
	if r.w.eachBlob(ctx, r.Steps, func(Step, io.Reader) error { return nil }) != nil {
		return ErrNoCheckpoint
	}
	return nil
}

// ground is the workspace as the deletions will leave it.
type ground struct {
	dir     string
	deleted map[string][]string // by the name in lower case
}

func (r *Rollback) planWrites(g ground, target, present tree) {
	for name, step := range target {
		was, recorded := present[name]
		if was == step {
			continue
		}
		if step.Action = Create; recorded {
			step.Action = Restore
		}
		switch obstacle := g.obstacle(name); {
		case recorded || obstacle == "":
			r.Steps = append(r.Steps, step)
		case obstacle == name:
			r.Kept = append(r.Kept, Kept{name, "it is now ignored, too large or unreadable"})
		default:
			r.Kept = append(r.Kept, Kept{name, "it cannot come back, as " + obstacle + " is in the way"})
		}
	}
}

// obstacle returns a file that must stay, and that creating name would destroy or write through.
func (g ground) obstacle(name string) (found string) {
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		switch info, err := os.Lstat(filepath.Join(g.dir, at)); {
		case errors.Is(err, fs.ErrNotExist):
			return ""
		case err == nil && info.IsDir():
		case err == nil && g.goes(at):
			return ""
		default:
			return at
		}
	}
	_ = filepath.WalkDir(filepath.Join(g.dir, name), func(full string, entry fs.DirEntry, err error) error {
		inner, _ := filepath.Rel(g.dir, full) // it lies within
		if inner = filepath.ToSlash(inner); err != nil || !entry.IsDir() && !g.goes(inner) {
			found = inner
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// goes reports whether a deletion removes name, perhaps as spelt otherwise on a disk that ignores case.
func (g ground) goes(name string) bool {
	return slices.ContainsFunc(g.deleted[strings.ToLower(name)], func(deleted string) bool {
		a, errA := os.Lstat(filepath.Join(g.dir, name))
		b, errB := os.Lstat(filepath.Join(g.dir, deleted))
		return errA == nil && errB == nil && os.SameFile(a, b)
	})
}

// ignoredUnder returns those of names that are ignored by target's rules, or that
// only being tracked keeps from being ignored. They may well be older than target.
func (w *Workspace) ignoredUnder(ctx context.Context, target tree, names []string) (map[string]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	scratch, err := os.MkdirTemp(w.store, "rules")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	var rules []Step
	for name, step := range target {
		if path.Base(name) == ".gitignore" && step.kind != linkKind {
			rules = append(rules, step)
		}
	}
	ours, top := filepath.Join(scratch, "ours"), filepath.Join(scratch, "top")
	if err := errors.Join(os.Mkdir(top, 0o700), os.WriteFile(ours, []byte(strings.Join(byProducts, "\n")), 0o600), w.writeAll(ctx, top, rules)); err != nil {
		return nil, err
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = "./" + name // else a name that starts with a colon is read as an option
	}
	check := gitCommand(ctx, top, []string{"GIT_DIR=" + w.store, "GIT_WORK_TREE=" + top}, "-c", "core.excludesFile="+ours, "check-ignore", "--no-index", "-z", "--stdin")
	byTarget, err := outputOf(withPaths(check, paths))
	if err != nil && check.ProcessState.ExitCode() != 1 { // which means that none is ignored
		return nil, err
	}
	forced, _ := outputOf(gitCommand(ctx, w.dir, nil, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")) // there may be no repository
	ignored := map[string]bool{}
	for _, name := range splitNul(byTarget + forced) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored, nil
}
