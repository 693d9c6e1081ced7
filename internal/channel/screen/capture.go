package screen

import (
	"cmp"
	"image"
	"image/draw"

	"github.com/autocursor/autocursor/internal/desktop"
	"github.com/autocursor/autocursor/internal/pixels"
)

// captureOwn captures an area with other programs' windows painted out, so
// that they reach neither a model nor the disk.
func (c *Channel) captureOwn(area image.Rectangle, reuse *image.RGBA) (*image.RGBA, error) {
	img, err := c.desk.Capture(area, reuse)
	if err != nil {
		return nil, err
	}
	return img, c.paintOutOthers(img)
}

// captureWindow is captureOwn for the whole window, which is too large to hold
// unpacked. It also returns a fingerprint.
func (c *Channel) captureWindow() (window *pixels.Packed, sum uint64, err error) {
	window = &pixels.Packed{}
	var painted error
	err = desktop.CaptureBands(c.desk, c.window.Bounds, func(band *image.RGBA) {
		painted = cmp.Or(painted, c.paintOutOthers(band))
		sum = sum*fingerprintPrime + fingerprint(band, band.Rect)
		window.Append(band)
	})
	return window, sum, cmp.Or(err, painted)
}

func (c *Channel) paintOutOthers(img *image.RGBA) error {
	above, err := c.desk.Above(c.window.ID)
	for _, w := range above {
		draw.Draw(img, w.Bounds, image.Black, image.Point{}, draw.Src)
	}
	return err
}
