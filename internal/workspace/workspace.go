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

	"github.com/autocursor/autocursor/internal/workspace/git"

	"github.com/autocursor/autocursor/internal/platform/process"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

// ErrNoGit means that the git program is missing.
var ErrNoGit = errors.New("git is not installed, and it is needed to see what the agent changes: install it (" + process.Git.HowToInstall() + ")")

// Options says where a [Workspace] is, and where it keeps things.
type Options struct {
	Dir      string
	StateDir string
	// Run names the run that its checkpoints belong to.
	Run string
	// FilesDir gets a file for each round's diff. "" keeps none.
	FilesDir string
	// IgnoreChangesTo is the path of a file whose changes are no progress, such as the list of tasks. No rollback touches it.
	IgnoreChangesTo string
	// Mask, if set, hides secrets in those files.
	Mask func(string) string
	// Protect holds patterns, as in .gitignore, of paths that must not change.
	Protect []string
	// Checks are the user's shell lines. The scripts by which they judge the work are guarded as tests.
	Checks []string
}

// Workspace is a project's folder. One goroutine surveys it or rolls it back at a time.
type Workspace struct {
	opts       Options
	dir, store string
	ownFiles   []fs.FileInfo
	// stateFolder is the path of ours, if it lies in the workspace.
	stateFolder string

	// first is the checkpoint that the latest survey has started from.
	first Checkpoint
	index indexState
	// inventoried is the latest inventory. It saves reading files again.
	inventoried map[string]item
	compared    []comparison // the one used last is last
	// withEdit and failed keep what has been worked out for earlier rounds, so that a late round costs no more than an early one.
	withEdit map[[3]string]string
	failed   failedTests
}

// Open makes the folder's store if it is not there yet.
func Open(ctx context.Context, opts Options) (*Workspace, error) {
	if _, err := process.Git.Find(); err != nil {
		return nil, ErrNoGit
	}
	dir, err := Resolve(opts.Dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{opts: opts, dir: dir, store: storeOf(opts.StateDir, dir), withEdit: map[[3]string]string{}}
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
			w.stateFolder = filepath.ToSlash(rel)
		}
	}
	return w, nil
}

// DropCaches frees the memory that grows with the project. The next survey is slower for it.
func (w *Workspace) DropCaches() { w.index, w.inventoried, w.compared = indexState{}, nil, nil }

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
	if textfile.NameExists(attributes) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(attributes), 0o700); err != nil {
		return err
	}
	if _, err := (git.Runner{Dir: w.store}).WithEnv("GIT_DEFAULT_REF_FORMAT=files").Run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	// Bytes go in and come out unchanged, whatever the project's .gitattributes says.
	return os.WriteFile(attributes, []byte("* -text -filter -ident -working-tree-encoding\n"), 0o600)
}
