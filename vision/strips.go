package vision

import (
	"hash/maphash"
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/autocursor/autocursor/internal/pixels"
)

const (
	faintestText = 17 // in levels of brightness; a placeholder can be as low as 30
	readingUnit  = 32 // smaller text is enlarged to this, and larger text is left alone
)

// strip is one row of text, redrawn black on white.
type strip struct {
	box     image.Rectangle // in the frame
	picture *image.Gray
	size    image.Point // at which tesseract gets it
	digest  uint64
	// contrast is how strongly the text stood out, and inked is the width that it covers.
	contrast, inked int
	unit            pixels.Unit
	// squareLetters means that the ink is spread from top to bottom, as in Chinese
	// but not in Latin letters, nor in a line that is half hidden.
	squareLetters bool
}

var stripSeed = maphash.MakeSeed()

// cutStrips cuts the text in area into rows. The boxes are borders to leave out.
func cutStrips(p *pixels.Plane, area image.Rectangle, u pixels.Unit, boxes, buttons []image.Rectangle) []strip {
	ink := textInk(p, area, u, boxes, buttons)
	defer ink.Release()
	scale := 1.0
	if u < readingUnit*0.85 {
		scale = readingUnit / float64(u)
	}
	var strips []strip
	for _, row := range textRows(ink, u) {
		strips = append(strips, newStrip(ink, row, u, scale))
	}
	return strips
}

// textInk returns the text in area without fills and borders. It must be released.
func textInk(p *pixels.Plane, area image.Rectangle, u pixels.Unit, boxes, buttons []image.Rectangle) *pixels.Plane {
	ink := p.Ink(area, u, buttons)
	for _, b := range boxes {
		if b.Overlaps(area) && b.Dy() > u.Times(1.15) {
			ink.EraseOutline(b, u)
		}
	}
	for _, frame := range p.Frames(area, u) {
		ink.EraseOutline(frame, u/2) // its corners are tighter than a card's
	}
	return ink
}

// textRows groups the marks that are big enough to be letters into rows.
func textRows(ink *pixels.Plane, u pixels.Unit) []image.Rectangle {
	var rows []image.Rectangle
	marks := ink.Blobs(ink.Rect, 0, faintestText, max(3, u.Times(0.2)))
	// By their tops, or a comma would start a second row that the letters with tails then join.
	slices.SortStableFunc(marks, func(a, b pixels.Blob) int { return a.Min.Y - b.Min.Y })
	for _, b := range marks {
		if b.Dy() > u.Times(2.4) && b.Solidity() < 0.2 {
			continue
		}
		if n := len(rows) - 1; n >= 0 && b.Min.Y < rows[n].Max.Y-u.Times(0.1) {
			rows[n] = rows[n].Union(b.Rectangle)
		} else {
			rows = append(rows, b.Rectangle)
		}
	}
	kept := rows[:0]
	for _, r := range rows {
		if r.Dy() >= u.Times(0.28) {
			kept = append(kept, padded(r, u).Intersect(ink.Rect))
		}
	}
	return kept
}

// padded takes in the dots, underscores and dashes round a row, which are too low to count as letters.
func padded(r image.Rectangle, u pixels.Unit) image.Rectangle {
	return image.Rect(r.Min.X-u.Times(1.2), r.Min.Y-u.Times(0.1), r.Max.X+u.Times(1.2), r.Max.Y+u.Times(0.16))
}

// newStrip stretches each word's contrast by itself, since one line may hold
// bright, grey and coloured words.
func newStrip(ink *pixels.Plane, box image.Rectangle, u pixels.Unit, scale float64) strip {
	text, peaks := ink.Crop(box), ink.Crop(box)
	defer text.Release()
	defer peaks.Release()
	peaks.Spread(u.Times(0.2), u.Times(1))

	s, total := strip{box: box, unit: u}, 0
	for _, peak := range peaks.Row(box.Min.Y + box.Dy()/2) {
		if peak > faintestText {
			s.inked++
			total += int(peak)
		}
	}
	s.contrast = total / max(1, s.inked)
	for i, v := range text.Pix {
		peak := max(int(peaks.Pix[i]), 2*faintestText, s.contrast/3)
		text.Pix[i] = uint8(255 - min(255, max(0, (int(v)-max(peak/8, 7))*310/peak)))
	}
	s.squareLetters = bodyHeight(text) >= u.Times(0.48)
	s.digest = maphash.Bytes(stripSeed, text.Pix) + uint64(box.Dx()) + math.Float64bits(scale)
	s.picture = &image.Gray{Pix: slices.Clone(text.Pix), Stride: text.Rect.Dx(), Rect: text.Rect}
	s.size = image.Pt(max(1, int(float64(box.Dx())*scale)), max(1, int(float64(box.Dy())*scale)))
	return s
}

// bodyHeight counts the rows of black-on-white text that hold a good share of its ink.
func bodyHeight(text *pixels.Plane) (height int) {
	sums, most := make([]int, text.Rect.Dy()), 0
	for i := range sums {
		for _, v := range text.Row(text.Rect.Min.Y + i) {
			sums[i] += 255 - int(v)
		}
		most = max(most, sums[i])
	}
	for _, sum := range sums {
		if 10*sum > 3*most {
			height++
		}
	}
	return height
}

// enlarged returns the pixels at the size for tesseract. It goes by way of RGBA, for which the scaler has fast paths.
func (s strip) enlarged() []uint8 {
	if s.size == s.picture.Rect.Size() {
		return s.picture.Pix
	}
	wide := image.NewRGBA(image.Rectangle{Max: s.size})
	draw.CatmullRom.Scale(wide, wide.Rect, s.picture, s.picture.Rect, draw.Src, nil)
	gray := wide.Pix[:s.size.X*s.size.Y]
	for i := range gray {
		gray[i] = wide.Pix[4*i]
	}
	return gray
}

// place turns a box in the enlarged strip into one in the frame.
func (s strip) place(r image.Rectangle) image.Rectangle {
	at := func(p image.Point) image.Point {
		return s.box.Min.Add(image.Pt(p.X*s.box.Dx()/s.size.X, p.Y*s.box.Dy()/s.size.Y))
	}
	return image.Rectangle{Min: at(r.Min), Max: at(r.Max)}.Intersect(s.box)
}
