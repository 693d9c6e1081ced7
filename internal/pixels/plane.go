// Package pixels finds the shapes that Cursor is drawn with: straight edges,
// rounded boxes, filled buttons and the composer. It works on differences of
// brightness only, so the theme does not matter.
//
// It is the workings that regions and vision share, and may change with them.
package pixels

import (
	"image"
	"image/color"
	"slices"
	"sync"
)

// Plane is the brightness of a part of a picture, in the picture's coordinates.
type Plane struct {
	Rect image.Rectangle
	Pix  []uint8
}

// planes spares the collector a megabyte or two at every poll.
var planes = sync.Pool{New: func() any { return new(Plane) }}

// NewPlane returns a plane whose pixels are not yet set.
func NewPlane(r image.Rectangle) *Plane {
	p, _ := planes.Get().(*Plane)
	n := r.Dx() * r.Dy()
	if cap(p.Pix) < n {
		p.Pix = make([]uint8, n)
	}
	p.Rect, p.Pix = r, p.Pix[:n]
	return p
}

// Release hands p back for reuse. It must not be used afterwards.
func (p *Plane) Release() { planes.Put(p) }

// MaxPixels is the most that a plane holds.
const MaxPixels = 200_000_000

// TooLarge reports whether r has more than [MaxPixels].
func TooLarge(r image.Rectangle) bool { return float64(r.Dx())*float64(r.Dy()) > MaxPixels }

// Gray returns the brightness of the part of img within area. The plane is empty
// if that part is [TooLarge].
func Gray(img image.Image, area image.Rectangle) *Plane {
	if area = area.Intersect(img.Bounds()); TooLarge(area) {
		area = image.Rectangle{}
	}
	p := NewPlane(area)
	rgba, fast := img.(*image.RGBA)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := p.Row(y)
		if fast {
			src := rgba.Pix[rgba.PixOffset(area.Min.X, y):]
			for i := range row {
				s := src[4*i : 4*i+3 : 4*i+3]
				row[i] = uint8((77*uint32(s[0]) + 150*uint32(s[1]) + 29*uint32(s[2])) >> 8)
			}
			continue
		}
		for i := range row {
			gray, _ := color.GrayModel.Convert(img.At(area.Min.X+i, y)).(color.Gray)
			row[i] = gray.Y
		}
	}
	return p
}

// Row returns the pixels of row y, which must be in the plane.
func (p *Plane) Row(y int) []uint8 {
	w := p.Rect.Dx()
	return p.Pix[(y-p.Rect.Min.Y)*w:][:w]
}

// Span returns the pixels of row y between the sides of r, which must be in the plane.
func (p *Plane) Span(r image.Rectangle, y int) []uint8 {
	return p.Row(y)[r.Min.X-p.Rect.Min.X : r.Max.X-p.Rect.Min.X]
}

// At returns the brightness at a point, or at the nearest point of the plane.
func (p *Plane) At(x, y int) int {
	r := &p.Rect
	x = min(max(x, r.Min.X), r.Max.X-1) - r.Min.X
	y = min(max(y, r.Min.Y), r.Max.Y-1) - r.Min.Y
	return int(p.Pix[y*(r.Max.X-r.Min.X)+x])
}

// Fill sets every pixel of r.
func (p *Plane) Fill(r image.Rectangle, v uint8) {
	r = r.Intersect(p.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := p.Span(r, y)
		for i := range row {
			row[i] = v
		}
	}
}

// Image returns a picture that shares p's pixels.
func (p *Plane) Image() *image.Gray {
	return &image.Gray{Pix: p.Pix, Stride: p.Rect.Dx(), Rect: p.Rect}
}

// Background returns the median brightness of r: the ground that its text is on.
func (p *Plane) Background(r image.Rectangle) int {
	r = r.Intersect(p.Rect)
	var counts [256]int
	total := 0
	for y := r.Min.Y; y < r.Max.Y; y += 1 + r.Dy()/64 {
		row := p.Span(r, y)
		for i := 0; i < len(row); i += 1 + len(row)/64 {
			counts[row[i]]++
			total++
		}
	}
	seen := 0
	for v, n := range counts {
		if seen += n; 2*seen > total {
			return v
		}
	}
	return 0
}

// Blank reports whether the plane is all of one shade, give or take noise.
func (p *Plane) Blank() bool {
	for _, v := range p.Pix {
		if Abs(int(v)-int(p.Pix[0])) > 6 {
			return false
		}
	}
	return true
}

// unframed returns the plane less a plain margin that is not the ground of what it surrounds.
func (p *Plane) unframed() image.Rectangle {
	var inner image.Rectangle
	for y := p.Rect.Min.Y; y < p.Rect.Max.Y; y++ {
		row, differs := p.Row(y), func(v uint8) bool { return Abs(int(v)-int(p.Pix[0])) > 4 }
		if first := slices.IndexFunc(row, differs); first >= 0 {
			last := len(row) - 1
			for !differs(row[last]) {
				last--
			}
			inner = inner.Union(image.Rect(p.Rect.Min.X+first, y, p.Rect.Min.X+last+1, y+1))
		}
	}
	if inner.Empty() || Abs(p.Background(inner)-int(p.Pix[0])) < 12 {
		return p.Rect
	}
	return inner
}

// Abs returns the size of n.
func Abs(n int) int { return max(n, -n) }

// Unit is the diameter of the composer's round button, about 20 pixels at a
// scale of 1. Cursor's other sizes are measured in it, so scale does not matter.
type Unit float64

// Times returns so many units in pixels.
func (u Unit) Times(n float64) int { return int(float64(u)*n + 0.5) }
