package cloud

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/autocursor/autocursor/cursor"
	api "github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

const stateFile = "cloud.json"

// savedState is what a resumed run needs, so as to send nothing twice.
type savedState struct {
	AgentID string `json:"agentId"`
	Branch  string `json:"branch,omitempty"`
	PR      string `json:"pullRequest,omitempty"`
	Turns   []turn `json:"turns,omitempty"`
	// Pending is written before a prompt is sent, and stays until it is known what became of it.
	Pending *pending `json:"pending,omitempty"`
}

type pending struct {
	Marker cursor.Marker `json:"marker"`
	// After is the agent's latest run before the prompt, and "" for a launch.
	After string `json:"after,omitempty"`
}

// turn is a prompt that arrived, and its run.
type turn struct {
	Marker cursor.Marker `json:"marker"`
	RunID  string        `json:"runId"`
	Status string        `json:"status"`
	// Reply and Failure are not saved: they may hold secrets, and a resumed run asks for both again.
	Reply   string        `json:"-"`
	Failure *cursor.Error `json:"-"`
	// Stopped means that we cancelled it, and FailureReported that its failure has been shown to the run.
	Stopped         bool `json:"stopped,omitempty"`
	FailureReported bool `json:"told,omitempty"`
}

func (t turn) running() bool { return t.RunID != "" && !api.Ended(t.Status) && t.Failure == nil }

func (k savedState) last() turn {
	if len(k.Turns) == 0 {
		return turn{}
	}
	return k.Turns[len(k.Turns)-1]
}

func (k savedState) turn(m cursor.Marker) (turn, bool) {
	if i := slices.IndexFunc(k.Turns, func(t turn) bool { return t.Marker == m }); i >= 0 {
		return k.Turns[i], true
	}
	return turn{}, false
}

func (c *Channel) state() savedState {
	c.mu.Lock()
	defer c.mu.Unlock()
	k := c.saved
	k.Turns = slices.Clone(k.Turns)
	return k
}

// save changes the state, and stores it.
func (c *Channel) save(change func(*savedState)) (err error) {
	c.change(func() {
		change(&c.saved)
		if c.store != nil {
			err = c.store.Save(c.saved)
		}
	})
	return err
}

// SetRun names the run and its log, for the ledger. It comes before SetRunDir.
func (c *Channel) SetRun(run, log string) { c.run, c.log = run, log }

// SetRunDir starts empty in a run's folder, and attaches to the agent that is recorded there, if any.
func (c *Channel) SetRunDir(dir string) { c.Attach(fileStore(filepath.Join(dir, stateFile))) }

// Store keeps a run's record of its agent, as JSON. Load gives [fs.ErrNotExist] before the first Save.
type Store interface {
	Load(into any) error
	Save(value any) error
}

type fileStore string

func (f fileStore) Load(into any) error  { return textfile.ReadJSON(string(f), into) }
func (f fileStore) Save(value any) error { return textfile.SaveJSON(string(f), value) }

// Attach is [Channel.SetRunDir] for a run that keeps its record elsewhere.
func (c *Channel) Attach(store Store) {
	_ = c.Close() // it cannot fail
	k, err := c.load(store)
	if err == nil && len(k.Turns) > 0 {
		err = c.hold(k.AgentID)
	}
	c.broken = err
	if err != nil {
		k = savedState{}
	}
	c.change(func() { c.store, c.saved, c.chat = store, k, transcript{} })
	c.pendingSince = time.Now()
	if len(k.Turns) > 0 {
		c.note(cursor.NoteInfo, "Attached again to the cloud agent %s.", k.AgentID)
		c.follow(k.last().Status)
	}
}

func (c *Channel) load(store Store) (k savedState, err error) {
	err = store.Load(&k)
	if errors.Is(err, fs.ErrNotExist) {
		launches, failure := c.opts.Ledger.Launches()
		if c.log == "" || !slices.ContainsFunc(launches, func(l api.Launch) bool { return l.Log == c.log }) {
			return k, failure
		}
	}
	if err != nil {
		return k, fmt.Errorf("the record of this run's agent is lost (%w), so there is no telling what it was sent: start a new run", err)
	}
	return k, nil
}

func (c *Channel) hold(agentID string) (err error) {
	c.release()
	c.release, err = c.opts.Ledger.Hold(agentID)
	return err
}
