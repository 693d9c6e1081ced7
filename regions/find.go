package regions

import (
	"errors"
	"image"
)

// ErrNotFound means that the picture shows no composer.
var ErrNotFound = errors.New("no Cursor chat is in view")

// Find returns the regions of the Cursor window in img.
func Find(img image.Image) (Set, error) { return Set{}, ErrNotFound }

// FindComposer looks for the composer in, above or below chat.
func FindComposer(img image.Image, chat Rect) (Rect, bool) { return Rect{}, false }
