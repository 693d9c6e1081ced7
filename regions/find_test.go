package regions_test

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	"github.com/autocursor/autocursor/regions"
)

// plan is a window in blocks of grey, since finding the regions reads no text.
type plan struct{ *image.Gray }

func box(x, y, w, h int) regions.Rect { return regions.Rect{X: x, Y: y, Width: w, Height: h} }

func (p plan) fill(r regions.Rect, shade uint8) {
	draw.Draw(p, r.Bounds(), image.NewUniform(color.Gray{Y: shade}), image.Point{}, draw.Src)
}

// words draws a line of words of the given widths, with a stroke for each letter.
func (p plan) words(x, y int, widths ...int) {
	for _, width := range widths {
		for at := 0; at < width; at += 6 {
			p.fill(box(x+at, y, min(3, width-at), 9), 170)
		}
		x += width + 18
	}
}

func (p plan) composer(r regions.Rect) {
	p.fill(r, 40)
	p.words(r.X+12, r.Y+r.Height-25, 24)
	cx, cy := r.X+r.Width-20, r.Y+r.Height-20
	for y := -11; y <= 11; y++ {
		for x := -11; x <= 11; x++ {
			if x*x+y*y <= 125 {
				p.SetGray(cx+x, cy+y, color.Gray{Y: 210})
			}
		}
	}
	p.fill(box(cx-4, cy-4, 9, 9), 24)
	p.words(cx-32, cy-4, 12)
}

var (
	chat      = box(201, 31, 399, 547)
	input     = box(212, 490, 376, 76)
	panelTabs = []int{57, 40, 93, 51}
)

// window has a sidebar, the chat and an editor, from left to right.
func window() plan {
	p := plan{image.NewGray(image.Rect(0, 0, 1100, 600))}
	p.fill(box(0, 0, 1100, 600), 24)
	for _, line := range []regions.Rect{box(0, 30, 1100, 1), box(0, 578, 1100, 1), box(200, 30, 1, 548), box(600, 30, 1, 548)} {
		p.fill(line, 50)
	}
	p.composer(input)
	return p
}

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		draw                func(plan)
		terminal, timestamp regions.Rect
	}{
		"the chat alone": {draw: func(plan) {}},
		"a terminal under the editor": {terminal: box(601, 401, 499, 177), draw: func(p plan) {
			p.fill(box(600, 400, 500, 1), 50)
			p.words(616, 413, panelTabs...)
		}},
		"a terminal of full height": {terminal: box(601, 31, 499, 547), draw: func(p plan) { p.words(616, 43, panelTabs...) }},
		"an editor's tabs":          {draw: func(p plan) { p.words(616, 43, 51, 75, 63) }},
		"an age in the sidebar": {timestamp: box(151, 101, 41, 21), draw: func(p plan) {
			p.fill(box(8, 98, 184, 28), 44)
			p.words(16, 107, 63)
			p.words(165, 107, 21)
		}},
		"a bar of the composer's own fill": {draw: func(p plan) { p.fill(box(222, 462, 356, 28), 40) }},
		"a popup across the dividers":      {draw: func(p plan) { p.fill(box(150, 250, 500, 110), 70) }},
	} {
		t.Run(name, func(t *testing.T) {
			p := window()
			c.draw(p)
			set, err := regions.Find(p)
			for _, pair := range [][2]regions.Rect{{set.Input, input}, {set.Chat, chat}, {set.Terminal, c.terminal}, {set.Timestamp, c.timestamp}} {
				if err != nil || pair[0] != pair[1] && pair[0].Overlap(pair[1]) < 0.85 {
					t.Errorf("found %v, %v; want %v", pair[0], err, pair[1])
				}
			}
		})
	}
}

func TestFindTakesAnyKindOfImage(t *testing.T) {
	p := window()
	var greys color.Palette
	for v := range 256 {
		greys = append(greys, color.Gray{Y: uint8(v)})
	}
	at := p.Rect.Add(image.Pt(-3000, 70))
	for _, img := range []draw.Image{image.NewRGBA(at), image.NewNRGBA(at), image.NewRGBA64(at), image.NewGray16(at), image.NewPaletted(at, greys)} {
		draw.Draw(img, at, p, image.Point{}, draw.Src)
		if set, err := regions.Find(img); err != nil || set.Input.Overlap(regions.FromBounds(input.Bounds().Add(at.Min))) < 0.9 {
			t.Errorf("%T: %+v, %v", img, set, err)
		}
	}
}

func TestFindRefusals(t *testing.T) {
	for _, img := range []image.Image{nil, &image.RGBA{}, image.NewGray(image.Rect(0, 0, 1, 1)), window().SubImage(image.Rect(0, 0, 1100, 480))} {
		if _, err := regions.Find(img); !errors.Is(err, regions.ErrNotFound) {
			t.Errorf("%T: error = %v", img, err)
		}
	}
	if _, err := regions.Find(image.Black); err == nil || !strings.Contains(err.Error(), "megapixels") {
		t.Errorf("an endless picture: error = %v", err)
	}
}

func TestOverlap(t *testing.T) {
	for other, want := range map[regions.Rect]float64{box(0, 0, 10, 10): 1, box(0, 0, 10, 5): 0.5, box(10, 0, 5, 5): 0, box(5, 5, -3, -3): 0, {}: 0} {
		if got := box(0, 0, 10, 10).Overlap(other); got != want {
			t.Errorf("overlap with %v = %v, want %v", other, got, want)
		}
	}
}
