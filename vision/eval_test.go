//go:build eval

package vision_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"sync"
	"testing"

	"golang.org/x/image/draw"

	"github.com/autocursor/autocursor/regions"
	"github.com/autocursor/autocursor/vision"
)

// A transformation returns the changed picture and where the composer is in it.
type transformation func(t *testing.T, img *image.RGBA, c capture) (image.Image, regions.Rect)

var transformations = []struct {
	name  string
	apply transformation
}{
	{"original", rescale(1)},
	{"scale 0.75", rescale(0.75)},
	{"scale 1.25", rescale(1.25)},
	{"scale 2", rescale(2)},
	{"recoloured", recolour(func(r, g, b int) (int, int, int) { return 8 + b*3/4, 30 + r*4/5, 48 + g*3/4 })},
	{"inverted", recolour(func(r, g, b int) (int, int, int) { return 255 - r, 255 - g, 255 - b })},
	{"cropped", cropToChat},
	{"JPEG 70", compress},
}

func rescale(by float64) transformation {
	return func(_ *testing.T, img *image.RGBA, c capture) (image.Image, regions.Rect) {
		if by == 1 {
			return img, rect(c.Input)
		}
		scaled := func(n int) int { return int(float64(n) * by) }
		out := image.NewRGBA(image.Rect(0, 0, scaled(img.Rect.Dx()), scaled(img.Rect.Dy())))
		draw.BiLinear.Scale(out, out.Rect, img, img.Rect, draw.Src, nil)
		for i, n := range c.Input {
			c.Input[i] = scaled(n)
		}
		return out, rect(c.Input)
	}
}

func recolour(change func(r, g, b int) (int, int, int)) transformation {
	return func(_ *testing.T, img *image.RGBA, c capture) (image.Image, regions.Rect) {
		for p := img.Pix; len(p) > 0; p = p[4:] {
			r, g, b := change(int(p[0]), int(p[1]), int(p[2]))
			p[0], p[1], p[2] = uint8(r), uint8(g), uint8(b)
		}
		return img, rect(c.Input)
	}
}

// cropToChat keeps the right half of a picture that has no chat.
func cropToChat(_ *testing.T, img *image.RGBA, c capture) (image.Image, regions.Rect) {
	area := rect(c.Chat).Bounds()
	if area.Empty() {
		area = image.Rect(img.Rect.Dx()/2, 0, img.Rect.Dx(), img.Rect.Dy())
	}
	return img.SubImage(area), rect(c.Input)
}

func compress(t *testing.T, img *image.RGBA, c capture) (image.Image, regions.Rect) {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 70}); err != nil {
		t.Fatal(err)
	}
	out, err := vision.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	return out, rect(c.Input)
}

type tally struct{ pictures, right, falseIdle, composers, found int }

func (a *tally) add(status, want string, composer, wantComposer regions.Rect) {
	a.pictures++
	switch status {
	case want:
		a.right++
	case "idle":
		a.falseIdle++
	}
	if !wantComposer.Empty() {
		a.composers++
		if composer.Overlap(wantComposer) >= 0.7 {
			a.found++
		}
	}
}

func (a *tally) String() string {
	if a == nil {
		return "- | - | -"
	}
	return fmt.Sprintf("%d/%d | %d | %d/%d", a.right, a.pictures, a.falseIdle, a.found, a.composers)
}

// TestEval reads every capture under every transformation, with no regions given and no model.
func TestEval(t *testing.T) {
	const all = "**all**"
	var mu sync.Mutex
	tallies := map[string]map[string]*tally{"tuned": {}, "held": {}}
	list := captures(t)
	t.Run("read", func(t *testing.T) {
		for _, c := range list {
			set := "tuned"
			if c.heldBack() {
				set = "held"
			}
			for _, change := range transformations {
				t.Run(set+"/"+c.File[:2]+"/"+change.name, func(t *testing.T) {
					t.Parallel()
					img, composer := change.apply(t, c.image(t), c)
					r, err := englishOCR(t).Read(t.Context(), vision.Frame{Image: img})
					if err != nil {
						t.Fatal(err)
					}
					mu.Lock()
					defer mu.Unlock()
					if label(r.Status) != c.Status || !composer.Empty() && r.Glance.Composer.Overlap(composer) < 0.7 {
						fmt.Printf("missed %s, %s: %s %s, composer %v\n", c.File, change.name, r.Status, r.Why, r.Glance.Composer)
					}
					for _, name := range []string{change.name, all} {
						if tallies[set][name] == nil {
							tallies[set][name] = &tally{}
						}
						tallies[set][name].add(label(r.Status), c.Status, r.Glance.Composer, composer)
					}
				})
			}
		}
	})

	fmt.Println("\n| Pictures | Status right | False idle | Composer found | Held back: status right | False idle | Composer found |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, change := range transformations {
		fmt.Printf("| %s | %v | %v |\n", change.name, tallies["tuned"][change.name], tallies["held"][change.name])
	}
	fmt.Printf("| %s | %v | %v |\n", all, tallies["tuned"][all], tallies["held"][all])
	for set, rows := range tallies {
		if a := rows[all]; a != nil && (10*a.right < 9*a.pictures || a.falseIdle > 0 || 10*a.found < 9*a.composers) {
			t.Errorf("the %s captures miss a target (90%% right, no false idle, 90%% found): %v", set, a)
		}
	}
}

// englishOCR keeps the figures the same whichever languages are installed.
func englishOCR(t *testing.T) *vision.OCR {
	ocr, err := vision.NewOCR(vision.OCROptions{Languages: "eng"})
	if err != nil {
		t.Fatal(err)
	}
	return ocr
}
