package vision

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/autocursor/autocursor/cursor"
)

// Model is a vision model that answers in JSON of a given schema.
type Model interface {
	Complete(ctx context.Context, system, user string, pngs [][]byte, schema json.RawMessage) (json.RawMessage, cursor.Usage, error)
}

// ModelReader reads each frame with one call to a model.
type ModelReader struct{ model Model }

// NewModelReader returns a reader that asks m.
func NewModelReader(m Model) *ModelReader { return &ModelReader{m} }

// Read reads a frame.
func (m *ModelReader) Read(ctx context.Context, f Frame) (Reading, error) {
	return Reading{}, errors.ErrUnsupported
}
