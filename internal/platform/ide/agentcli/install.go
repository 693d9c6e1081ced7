package agentcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The folder holds a build under its version, a link to that build's launcher, and what an install is working on.
const (
	folder   = "agent"
	launcher = "cursor-agent"
	partial  = "partial"
)

// Launcher returns the path that starts the copy in a state folder, whichever build that is.
// It is a link, because the script looks for the rest of the agent beside its real path.
func Launcher(stateDir string) string { return filepath.Join(stateDir, folder, launcher) }

// Installer puts a build into a state folder.
type Installer struct {
	StateDir string
	Build    Build
	// Stall is how long the server may send nothing.
	Stall time.Duration
	// Try returns an error unless the launcher at path works on this computer.
	Try func(ctx context.Context, path string) error
	// Progress is told how many bytes of the archive a step has got through.
	Progress func(step Step, done int64)
}

// Install reports whether it had anything to do. If it fails, it leaves nothing of its own, and an earlier copy stays.
func (in Installer) Install(ctx context.Context) (installed bool, err error) {
	unlock, err := in.lock(ctx)
	if err != nil {
		return false, in.withNextStep(err)
	}
	defer unlock()
	if err := in.tidy(); err != nil { // after an install that was killed
		return false, in.withNextStep(err)
	}
	if in.linkedVersion() == in.Build.Version && in.Try(ctx, Launcher(in.StateDir)) == nil {
		return false, nil
	}
	err = in.install(ctx)
	return err == nil, errors.Join(in.withNextStep(err), in.tidy())
}

func (in Installer) path(names ...string) string {
	return filepath.Join(in.StateDir, folder, filepath.Join(names...))
}

// lock takes the state folder itself, since a lock's file could never be removed safely.
func (in Installer) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(in.StateDir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(in.StateDir, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if !locked && err == nil {
		in.Progress(Waiting, 0)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}

// linkedVersion returns the build that is in use, or "".
func (in Installer) linkedVersion() string {
	target, err := os.Readlink(Launcher(in.StateDir))
	if err != nil {
		return ""
	}
	return filepath.Dir(target)
}

// tidy removes all but the build that is in use.
func (in Installer) tidy() error {
	version := in.linkedVersion()
	if version == "" {
		return os.RemoveAll(in.path())
	}
	entries, err := os.ReadDir(in.path())
	for _, entry := range entries {
		if entry.Name() != launcher && entry.Name() != version {
			err = errors.Join(err, os.RemoveAll(in.path(entry.Name())))
		}
	}
	return err
}

func (in Installer) install(ctx context.Context) error {
	files := in.path(partial, "files")
	if err := os.MkdirAll(files, 0o700); err != nil {
		return err
	}
	archive, err := os.Create(in.path(partial, "archive.tar.gz"))
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := in.download(ctx, archive); err != nil {
		return err
	}
	if err := unpack(in.metered(ctx, Unpacking, io.NewSectionReader(archive, 0, in.Build.Size)), files); err != nil {
		return fmt.Errorf("the archive cannot be unpacked: %w", err)
	}
	if err := in.Try(ctx, filepath.Join(files, launcher)); err != nil {
		return fmt.Errorf("the agent does not start on this computer: %w", err)
	}
	return in.use(files)
}

// use moves a whole build into place. The link comes last, so it never leads to a part of one.
func (in Installer) use(files string) error {
	version, link := in.Build.Version, in.path(partial, launcher)
	if err := os.Symlink(filepath.Join(version, launcher), link); err != nil {
		return err
	}
	if err := os.Rename(in.path(version), in.path(partial, "damaged")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := os.Rename(files, in.path(version)); err != nil {
		return err
	}
	return os.Rename(link, Launcher(in.StateDir))
}
