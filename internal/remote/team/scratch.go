package team

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/autocursor/autocursor/internal/workspace"
)

// scratch is this server's own folder for clones. Nothing in it is needed after a restart.
type scratch struct {
	dir  string
	lock *flock.Flock
}

// openScratch also removes the folders of servers that have died.
func openScratch(parent string) (scratch, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return scratch{}, err
	}
	parent, err := workspace.Resolve(parent)
	if err != nil {
		return scratch{}, err
	}
	others, _ := os.ReadDir(parent) // then they stay
	for _, other := range others {
		left := scratchAt(filepath.Join(parent, strings.TrimSuffix(other.Name(), ".lock")))
		if free, _ := left.lock.TryLock(); free {
			left.remove()
		}
	}
	own := scratchAt(filepath.Join(parent, randomName()))
	return own, own.lock.Lock()
}

func (s scratch) newFolder() (string, error) {
	dir := filepath.Join(s.dir, randomName())
	return dir, os.MkdirAll(dir, 0o700)
}

func randomName() string { return strings.ToLower(rand.Text()[:12]) }

func scratchAt(dir string) scratch { return scratch{dir, flock.New(dir + ".lock")} }

// remove leaves what it cannot remove to the next start.
func (s scratch) remove() {
	_ = workspace.RemoveAll(s.dir)
	_ = s.lock.Close()
	_ = os.Remove(s.lock.Path())
}
