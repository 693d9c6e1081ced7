package vision

import (
	"context"
	"errors"
	"image"

	"github.com/autocursor/autocursor/regions"
)

// ErrNoTesseract means that the tesseract program is not installed.
var ErrNoTesseract = errors.New("tesseract is not installed")

// OCROptions sets up an [OCR].
type OCROptions struct{ Languages string }

// OCR reads frames with tesseract.
type OCR struct{}

// Line is one line of text.
type Line struct {
	Text       string
	Box        regions.Rect
	Confidence float64 // 0 to 100
}

// NewOCR finds tesseract.
func NewOCR(opts OCROptions) (*OCR, error) { return nil, ErrNoTesseract }

// Lines reads the text in an area.
func (o *OCR) Lines(ctx context.Context, img image.Image, area regions.Rect) ([]Line, error) {
	return nil, errors.ErrUnsupported
}

// Read reads a frame.
func (o *OCR) Read(ctx context.Context, f Frame) (Reading, error) {
	return Reading{}, errors.ErrUnsupported
}
