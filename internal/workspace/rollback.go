package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/lazy"
)

// savedRun owns the checkpoints that rollbacks make of the files that they replace.
const savedRun = "rollbacks"

var (
	// ErrNoCheckpoint means that a checkpoint is not in the store, or not all of it.
	ErrNoCheckpoint = errors.New("the checkpoint is missing or damaged")
	// ErrNothingToUndo means that every rollback has been undone.
	ErrNothingToUndo = errors.New("there is no rollback to undo")

	checkpointID = lazy.MustCompile(`^[0-9a-f]{7,64}$`)
)

// Checkpoint names a record of the files. The start of an ID will do.
type Checkpoint struct{ Run, ID string }

// Saved names the checkpoint that [Rollback.Apply] returned.
func Saved(id string) Checkpoint { return Checkpoint{savedRun, id} }

// Action is what a rollback does to a file.
type Action string

// The actions.
const (
	Create  Action = "create"
	Restore Action = "restore"
	Delete  Action = "delete"
)

// Step is one change that a rollback makes.
type Step struct {
	Path   string `json:"path"`
	Action Action `json:"action"`

	blob, kind string      // git's id and mode
	mode       fs.FileMode // 0 for the usual permissions
}

// Kept is a file that differs from the checkpoint and is left alone.
type Kept struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Rollback is a plan. No file of the workspace changes until it is applied.
// The caller must hold the workspace's lock throughout.
type Rollback struct {
	Steps []Step
	Kept  []Kept

	w       *Workspace
	from    string
	undoing bool
}

// PlanUndo plans the way back from the latest rollback that has not been undone.
func (w *Workspace) PlanUndo(ctx context.Context) (*Rollback, error) {
	ids, err := w.undoStack()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, ErrNothingToUndo
	}
	r, err := w.PlanRollback(ctx, Saved(ids[len(ids)-1]))
	if err == nil {
		r.undoing = true
	}
	return r, err
}

// PlanRollback works out how to bring the files back to a checkpoint.
func (w *Workspace) PlanRollback(ctx context.Context, to Checkpoint) (*Rollback, error) {
	if !checkpointID.MatchString(to.ID) {
		return nil, ErrNoCheckpoint
	}
	id, err := outputOf(w.git(ctx, "rev-parse", "--verify", to.ID+"^{tree}"))
	if err != nil {
		return nil, ErrNoCheckpoint
	}
	to.ID = strings.TrimSpace(id)
	then, err := w.notesOf(to)
	if err != nil {
		return nil, ErrNoCheckpoint
	}
	now, err := w.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	r := &Rollback{w: w, from: now.id}
	return r, r.plan(ctx, to.ID, then, now)
}

// Apply saves the files as they are, carries out the steps, and returns the id of what it saved.
// With an error, an id means that some steps may have been taken.
func (r *Rollback) Apply(ctx context.Context) (saved string, err error) {
	w := r.w
	undo, err := w.undoStack()
	if err != nil {
		return "", err
	}
	if len(r.Steps) > 0 {
		now, err := w.snapshot(ctx)
		if err == nil && now.id != r.from {
			err = errors.New("files have changed in the meantime: try again")
		}
		if err == nil {
			err = w.keep(savedRun, now)
		}
		if err == nil && !r.undoing {
			err = w.setUndoStack(append(undo, now.id))
		}
		if err != nil {
			return "", err
		}
		saved = now.id
		if err := w.restore(context.WithoutCancel(ctx), r.Steps); err != nil { // half a rollback serves nobody
			return saved, err
		}
	}
	if r.undoing && len(undo) > 0 {
		err = w.setUndoStack(undo[:len(undo)-1])
	}
	return saved, err
}

func (w *Workspace) undoStack() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(w.store, "undo"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.Clip(strings.Fields(string(data))), err
}

func (w *Workspace) setUndoStack(ids []string) error {
	if err := replaceFile(filepath.Join(w.store, "undo"), []byte(strings.Join(ids, "\n"))); err != nil {
		return fmt.Errorf("recording the rollback: %w", err)
	}
	return nil
}
