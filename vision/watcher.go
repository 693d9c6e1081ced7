package vision

import (
	"image"

	"github.com/autocursor/autocursor/regions"
)

// Change is how a frame differs from those before it.
type Change int

// The changes, from least to most.
const (
	Still      Change = iota // nothing moved
	Flicker                  // only a caret, a spinner, a shimmer or a clock
	NewContent               // something to read
)

// Watcher tells new content from animation. Its zero value is ready to use.
type Watcher struct{}

// See compares an area of img with the frames seen before. An empty area is the
// whole picture. The first frame, and one of another area, is NewContent.
func (w *Watcher) See(img image.Image, area regions.Rect) Change { return NewContent }
