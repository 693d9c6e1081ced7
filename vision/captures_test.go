package vision_test

import (
	"encoding/json"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/regions"
	"github.com/autocursor/autocursor/vision"
)

const capturesDir = "../../shared/captures/screens"

// capture is a real screenshot with its labels.
type capture struct {
	File, Status          string
	Chat, Input, Terminal [4]int
	Phrases               []string
}

func rect(b [4]int) regions.Rect { return regions.Rect{X: b[0], Y: b[1], Width: b[2], Height: b[3]} }

// heldBack reports whether the capture was kept out of sight while the rules were written.
func (c capture) heldBack() bool {
	return slices.Contains([]string{"05", "11", "13", "18", "21", "24"}, c.File[:2])
}

func (c capture) image(t testing.TB) *image.RGBA {
	t.Helper()
	img, err := vision.DecodeFile(filepath.Join(capturesDir, c.File))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func captures(t testing.TB) []capture {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(capturesDir, "labels.json"))
	if errors.Is(err, os.ErrNotExist) {
		t.Skip("the real captures are not in ../shared")
	}
	var list []capture
	if err := errors.Join(err, json.Unmarshal(data, &list)); err != nil {
		t.Fatal(err)
	}
	return list
}

// label names a status as the captures' labels do.
func label(s cursor.Status) string {
	switch {
	case s.Busy():
		return "busy"
	case s == cursor.Unknown:
		return "none"
	}
	return string(s)
}

func newOCR(t testing.TB) *vision.OCR {
	t.Helper()
	ocr, err := vision.NewOCR(vision.OCROptions{})
	if errors.Is(err, vision.ErrNoTesseract) {
		t.Skip("tesseract is not installed")
	} else if err != nil {
		t.Fatal(err)
	}
	return ocr
}

func TestRealCaptures(t *testing.T) {
	ocr := newOCR(t)
	for _, c := range captures(t) {
		if c.heldBack() {
			continue // they are for the evaluation alone
		}
		t.Run(c.File, func(t *testing.T) {
			t.Parallel()
			img := c.image(t)
			if found, _ := regions.Find(img); c.Input[2] > 0 {
				for name, pair := range map[string][2]regions.Rect{
					"input": {found.Input, rect(c.Input)}, "chat": {found.Chat, rect(c.Chat)}, "terminal": {found.Terminal, rect(c.Terminal)},
				} {
					if pair[0] != pair[1] && pair[0].Overlap(pair[1]) < 0.9 {
						t.Errorf("%s = %v, want %v", name, pair[0], pair[1])
					}
				}
			}
			r, err := ocr.Read(t.Context(), vision.Frame{Image: img})
			if err != nil || label(r.Status) != c.Status {
				t.Fatalf("status = %s (%s), %v; want %s", r.Status, r.Why, err, c.Status)
			}
			text := ""
			for _, m := range r.Messages {
				text += m.Text
			}
			if _, err := vision.NewOCR(vision.OCROptions{Languages: "chi_sim"}); err != nil {
				c.Phrases = slices.DeleteFunc(c.Phrases, func(p string) bool { return p[0] > 127 })
			}
			if len(c.Phrases) > 0 && !slices.ContainsFunc(c.Phrases, func(p string) bool { return strings.Contains(text, p) }) {
				t.Errorf("none of %q is in %q", c.Phrases, text)
			}
		})
	}
}
