package pixels

import (
	"image"
	"slices"
)

// Scene is what the search for the composer saw.
type Scene struct {
	*Plane
	Rules    []Rule
	Boxes    []image.Rectangle
	Composer Composer // its Box is empty if there is none
}

// Survey looks at the column of img that chat is in, or at all of img if chat
// is empty. The scene must be released.
func Survey(img image.Image, chat image.Rectangle) Scene {
	area := img.Bounds()
	if !chat.Empty() {
		// A chat that was measured by hand may cut through the composer's sides.
		margin := max(48, chat.Dx()/8)
		area.Min.X, area.Max.X = max(area.Min.X, chat.Min.X-margin), min(area.Max.X, chat.Max.X+margin)
	}
	s := Gray(img, area).scene()
	if chat.Empty() && s.Composer.Box.Empty() {
		// A cutting may have been pasted on a plain sheet, which would pass for its ground.
		if inner := s.unframed(); inner != s.Rect {
			defer s.Release()
			return s.Crop(inner).scene()
		}
	}
	return s
}

// Outlines returns the plane's rules and boxes, and looks for no composer.
func (p *Plane) Outlines() Scene {
	rules := p.Rules()
	return Scene{Plane: p, Rules: rules, Boxes: p.Boxes(rules)}
}

func (p *Plane) scene() Scene {
	s := p.Outlines()
	c, _ := p.Composer(s.Boxes)
	s.Composer = c
	if c.Glyph != NoGlyph && (c.Infinity || !c.Pill.Empty()) && c.Box.Dy() < c.Unit.Times(12) {
		return s
	}
	other, _ := p.Composer(p.standingOn(s.Rules))
	isPane := c.Box.Dy() > max(2*other.Box.Dy(), c.Unit.Times(12))
	if other.Glyph != NoGlyph && other.tools && other.beats(c) && (isPane || !other.Button.Overlaps(c.Button)) {
		s.Composer = other
	}
	return s
}

// standingOn finds composers from below, for when their top is lost: a bar of the
// same fill may sit on it, or a shadow may blur it.
func (p *Plane) standingOn(rules []Rule) []image.Rectangle {
	const mostTried = 150
	var boxes []image.Rectangle
	for i := len(rules) - 1; i >= max(0, len(rules)-mostTried); i-- {
		r := rules[i]
		_, corner := footing(image.Rect(r.X0, r.Y-90, r.X1+12, r.Y+1))
		disc := p.disc(corner, p.Background(corner))
		if disc.Empty() {
			continue
		}
		d, y := disc.Dy(), disc.Min.Y
		side := func(from, direction int) (int, bool) {
			for x := from; Abs(x-from) < 3*d/2; x += direction {
				if p.UprightBetween(x, y-d, y+d/2) {
					return x + direction, true
				}
			}
			return 0, false
		}
		left, hasLeft := side(r.X0+2, -1)
		right, hasRight := side(max(disc.Max.X+2, r.X1-3), 1)
		if !hasLeft || !hasRight {
			continue
		}
		top := max(p.reach(left, y, -1, 2), p.reach(right, y, -1, 2))
		if box := image.Rect(left, top-2, right+1, r.Y+2); box.In(p.Rect) {
			boxes = append(boxes, box)
		}
	}
	slices.Reverse(boxes)
	return boxes
}
