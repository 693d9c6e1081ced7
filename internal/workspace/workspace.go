// Package workspace records and compares a project's files.
//
// Checkpoints are git trees in a store of our own, in the user's state folder.
// The project's repository, if it has one, is only ever read.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/textfile"
	"github.com/autocursor/autocursor/internal/tools"
)

// ErrNoGit means that the git program is missing.
var ErrNoGit = errors.New("git is not installed, and it is needed to see what the agent changes: install it (" + tools.Git.HowToInstall() + ")")

// Options says where a [Workspace] is, and where it keeps things.
type Options struct {
	Dir      string
	StateDir string
	// Run names the run that its checkpoints belong to.
	Run string
	// FilesDir gets a file for each round's diff. "" keeps none.
	FilesDir string
	// NotWork is the path of a file whose changes are no progress, such as the list of tasks.
	NotWork string
	// Mask, if set, hides secrets in those files.
	Mask func(string) string
	// Protect holds patterns, as in .gitignore, of paths that must not change.
	Protect []string
	// Checks are the user's shell lines. The scripts by which they judge the work are guarded as tests.
	Checks []string
}

// Workspace is a project's folder.
type Workspace struct {
	opts       Options
	dir, store string
	ownFiles   []fs.FileInfo
	ownFolders []string // as patterns of ignoring
}

// Open makes the folder's store if it is not there yet.
func Open(ctx context.Context, opts Options) (*Workspace, error) {
	if _, err := tools.Git.Find(); err != nil {
		return nil, ErrNoGit
	}
	dir, err := Resolve(opts.Dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{opts: opts, dir: dir, store: storeOf(opts.StateDir, dir)}
	if err := w.createStore(ctx); err != nil {
		return nil, fmt.Errorf("making the store of checkpoints: %w", err)
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() {
			w.ownFiles = append(w.ownFiles, info)
		}
	}
	if state, err := Resolve(opts.StateDir); err == nil {
		if rel, err := filepath.Rel(dir, state); err == nil && filepath.IsLocal(rel) {
			w.ownFolders = []string{"/" + literalPattern(filepath.ToSlash(rel)) + "/"}
		}
	}
	return w, nil
}

func storeOf(stateDir, dir string) string {
	id := sha256.Sum256([]byte(dir))
	return filepath.Join(stateDir, "checkpoints", fmt.Sprintf("%x", id[:8]))
}

// Resolve returns the one true path of a folder, which must exist.
func Resolve(dir string) (string, error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the folder %s does not exist", dir)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a folder", dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func (w *Workspace) createStore(ctx context.Context) error {
	attributes := filepath.Join(w.store, "info", "attributes")
	if textfile.Taken(attributes) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(attributes), 0o700); err != nil {
		return err
	}
	if _, err := outputOf(gitCommand(ctx, w.store, nil, "init", "--quiet", "--bare", "--template=")); err != nil {
		return err
	}
	// Bytes go in and come out unchanged, whatever the project's .gitattributes says.
	return os.WriteFile(attributes, []byte("* -text -filter -ident -working-tree-encoding\n"), 0o600)
}

// checkpoint records the files as they are now, and returns the record's id and their paths.
func (w *Workspace) checkpoint(ctx context.Context) (id string, files []string, err error) {
	now, err := w.snapshot(ctx)
	if err != nil {
		return "", nil, err
	}
	return now.id, now.files, w.keep(ctx, w.opts.Run, now)
}

// snapshot is a record of the files. It lasts only if it is kept.
type snapshot struct {
	id    string
	files []string
	notes notes
}

func (w *Workspace) snapshot(ctx context.Context) (s snapshot, err error) {
	// A file may vanish between being listed and being read, so one failure is not final.
	for range 3 {
		s.notes = newNotes()
		if s.files, err = w.list(ctx, s.notes); err != nil {
			return s, err
		}
		if s.id, err = w.record(ctx, s.files, s.notes); err == nil || ctx.Err() != nil {
			return s, err
		}
		// Only one run uses a store at a time, so a lock here is a killed run's.
		_ = os.Remove(filepath.Join(w.store, "index.lock"))
		_ = os.Remove(filepath.Join(w.store, "index"))
	}
	return s, fmt.Errorf("saving a checkpoint in %s: %w", w.store, err)
}

func (w *Workspace) record(ctx context.Context, files []string, n notes) (string, error) {
	indexed, err := outputOf(w.git(ctx, "ls-files", "-z"))
	if err != nil {
		return "", err
	}
	known := splitNul(indexed)
	// A file that we may not read, such as a container's, is left out and stops nothing.
	files = slices.DeleteFunc(slices.Clone(files), func(f string) bool {
		if !contains(known, f) && !w.readable(f) {
			n.LeftOut[f] = true
		}
		return n.LeftOut[f]
	})
	gone := slices.DeleteFunc(known, func(f string) bool { return contains(files, f) })
	for _, update := range []struct {
		flag  string
		paths []string
	}{{"--force-remove", gone}, {"--add", files}} {
		if len(update.paths) == 0 {
			continue
		}
		cmd := w.git(ctx, "update-index", update.flag, "--replace", "-z", "--stdin")
		if _, err := outputOf(withPaths(cmd, update.paths)); err != nil {
			return "", err
		}
	}
	id, err := outputOf(w.git(ctx, "write-tree"))
	return strings.TrimSpace(id), err
}

func (w *Workspace) readable(name string) bool {
	full := filepath.Join(w.dir, name)
	if _, err := os.Readlink(full); err == nil {
		return true
	}
	file, err := os.Open(full)
	return err == nil && file.Close() == nil
}

func contains(sorted []string, s string) bool {
	_, found := slices.BinarySearch(sorted, s)
	return found
}
