package cloud

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/autocursor/autocursor/internal/text/textfile"
)

// maxLaunches is how many the ledger keeps, besides those that a cap counts.
const maxLaunches = 2000

// Launch is one agent that was launched from here.
type Launch struct {
	AgentID string    `json:"agentId"`
	At      time.Time `json:"launchedAt"`
	// Run and Log are the name and the log of autocursor's run.
	Run     string `json:"run,omitempty"`
	Log     string `json:"log,omitempty"`
	Repo    Repo   `json:"repository"`
	Base    string `json:"startingBranch,omitempty"`
	Model   string `json:"model,omitempty"`
	WantsPR bool   `json:"wantsPullRequest,omitempty"`
	// RetryOf is the id of the agent that this one retries.
	RetryOf string `json:"retryOf,omitempty"`
	// DoneAt is set while the run's outcome is done.
	DoneAt time.Time `json:"doneAt,omitzero"`
	// Commit is the tip of Branch as the run last fetched it, and BranchExisted means that the branch was there before the launch.
	// Neither is set unless both are known.
	Commit        string `json:"commit,omitempty"`
	BranchExisted bool   `json:"branchExisted,omitempty"`

	// The rest is as Cursor last reported it, at SeenAt. RunID and Status are those of the agent's latest run.
	URL    string    `json:"url,omitempty"`
	RunID  string    `json:"runId,omitempty"`
	Status string    `json:"status"`
	Branch string    `json:"branch,omitempty"`
	PR     string    `json:"pullRequest,omitempty"`
	SeenAt time.Time `json:"seenAt,omitzero"`
	// Held means that a live process drives the agent, and may give it another round.
	Held bool `json:"held,omitempty"`
}

// Active reports whether the launch counts towards the cap on active agents.
func (l Launch) Active() bool { return l.Held || !Ended(l.Status) }

// Apply records what Cursor reports of the agent's latest run.
func (l *Launch) Apply(run Run) {
	l.RunID, l.Status, l.SeenAt = run.ID, run.Status, time.Now().UTC()
	if b := run.Git.In(l.Repo); b.Branch != "" && (b.Branch != l.Branch || b.PRURL != "") {
		if b.Branch != l.Branch {
			l.Commit, l.BranchExisted = "", false
		}
		l.Branch, l.PR = b.Branch, b.PRURL
	}
}

// Tries returns a launch and all that retries link it to, in either direction. Both lists are newest first.
func Tries(launches []Launch, agentID string) []Launch {
	original := map[string]string{}
	for _, l := range slices.Backward(launches) {
		original[l.AgentID] = l.AgentID
		if first, known := original[l.RetryOf]; known {
			original[l.AgentID] = first
		}
	}
	return slices.DeleteFunc(slices.Clone(launches), func(l Launch) bool { return original[l.AgentID] != original[agentID] })
}

// FileLedger is the [Ledger] that all of a user's processes share.
type FileLedger struct {
	dir  string
	caps Caps
	mu   sync.Mutex
}

// ledgerData is the ledger's file.
type ledgerData struct {
	Launches []Launch    `json:"launches"`
	Requests []time.Time `json:"requests,omitempty"`
}

// NewLedger keeps its files under the state folder.
func NewLedger(stateDir string, caps Caps) *FileLedger {
	return &FileLedger{dir: filepath.Join(stateDir, "cloud"), caps: caps}
}

// Launches returns them all, newest first.
func (l *FileLedger) Launches() (all []Launch, err error) {
	err = l.open(func(b *ledgerData) (bool, error) {
		all = b.Launches
		return false, nil
	})
	slices.Reverse(all)
	return all, err
}

// Update changes a launch, if the ledger has it.
func (l *FileLedger) Update(agentID string, change func(*Launch)) error {
	return l.open(func(b *ledgerData) (bool, error) {
		i := b.index(agentID)
		if i >= 0 {
			change(&b.Launches[i])
		}
		return i >= 0, nil
	})
}

// Remove removes a launch that Cursor refused, so that it counts towards no cap but that on requests.
func (l *FileLedger) Remove(agentID string) error {
	return l.open(func(b *ledgerData) (bool, error) {
		b.Launches = slices.DeleteFunc(b.Launches, func(x Launch) bool { return x.AgentID == agentID })
		return true, nil
	})
}

// Hold keeps an agent's place among the active ones between its rounds, until release or this process's end.
// After an error, release does nothing. It comes before [FileLedger.Admit]. An agent that has ended gets a place only if one is free: see [FileLedger.AdmitFollowUp].
func (l *FileLedger) Hold(agentID string) (release func(), err error) {
	lock := l.holdLock(agentID)
	err = l.open(func(b *ledgerData) (bool, error) {
		if locked, err := lock.TryLock(); !locked {
			return false, errors.Join(fmt.Errorf("the agent %s is in use by another run: end that with `autocursor stop`", agentID), err)
		}
		_ = b.reserve(agentID, l.caps) // it needs none until its next follow-up
		return true, nil               // saved in any case, or a killed run's mark would count again
	})
	if err != nil {
		return func() {}, errors.Join(err, lock.Unlock())
	}
	return func() {
		_ = l.open(func(*ledgerData) (bool, error) { return true, errors.Join(lock.Unlock(), os.Remove(lock.Path())) })
		_ = lock.Unlock() // also if the ledger could not be opened
	}, nil
}

func (l *FileLedger) holdLock(agentID string) *flock.Flock {
	id := sha256.Sum256([]byte(agentID))
	return flock.New(filepath.Join(l.dir, fmt.Sprintf("held-%x.lock", id[:8])))
}

func (l *FileLedger) isHeld(agentID string) bool {
	lock := l.holdLock(agentID)
	free, _ := lock.TryLock() // in doubt it is held, which spends no money
	if free {
		_ = errors.Join(lock.Unlock(), os.Remove(lock.Path()))
	}
	return !free
}

func (b *ledgerData) index(agentID string) int {
	return slices.IndexFunc(b.Launches, func(x Launch) bool { return x.AgentID == agentID })
}

// open calls use under the ledger's lock, and saves the data if use has changed it.
func (l *FileLedger) open(use func(*ledgerData) (changed bool, err error)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	path := filepath.Join(l.dir, "ledger.json")
	lock := flock.New(path + ".lock")
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return fmt.Errorf("the ledger of launches cannot be made: %w", err)
	}
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("the ledger of launches cannot be locked: %w", err)
	}
	defer lock.Close()
	var b ledgerData
	if err := textfile.ReadJSON(path, &b); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the ledger %s cannot be read (%w), so the caps cannot be kept: fix it, or delete it to count from zero", path, err)
	}
	for i, launch := range b.Launches {
		b.Launches[i].Held = launch.Held && l.isHeld(launch.AgentID)
	}
	if changed, err := use(&b); err != nil || !changed {
		return err
	}
	b.trim()
	return textfile.SaveJSON(path, b)
}

func (b *ledgerData) trim() {
	b.Requests = slices.DeleteFunc(b.Requests, func(at time.Time) bool { return time.Since(at) >= time.Minute })
	excess := len(b.Launches) - maxLaunches
	b.Launches = slices.DeleteFunc(b.Launches, func(x Launch) bool {
		excess--
		return excess >= 0 && !x.Active() && time.Since(x.At) >= day
	})
}
