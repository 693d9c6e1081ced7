package regions

import (
	"errors"
	"fmt"
	"image"

	"github.com/autocursor/autocursor/internal/pixels"
)

// ErrNotFound means that the picture shows no composer.
var ErrNotFound = errors.New("no Cursor chat is in view")

// Find returns the regions of the Cursor window in img. Chat and Input are always
// set; Terminal and Timestamp are set if the window shows them.
func Find(img image.Image) (Set, error) {
	if img == nil {
		return Set{}, ErrNotFound
	}
	if pixels.TooLarge(img.Bounds()) {
		return Set{}, fmt.Errorf("the picture is over the limit of %d megapixels; crop it to the Cursor window", pixels.MaxPixels/1_000_000)
	}
	scene := pixels.Survey(img, image.Rectangle{})
	defer scene.Release()
	if scene.Composer.Box.Empty() {
		return Set{}, ErrNotFound
	}
	chat := scene.Pane()
	return Set{
		Chat:      FromBounds(chat),
		Input:     FromBounds(scene.Composer.Box),
		Terminal:  FromBounds(terminal(scene, chat)),
		Timestamp: FromBounds(timestamp(scene, chat)),
	}, nil
}
