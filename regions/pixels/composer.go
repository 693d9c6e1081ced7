package pixels

import "image"

// Composer is the box that takes the prompt.
type Composer struct {
	Box image.Rectangle
	// Button is at the bottom right, and Glyph is what it shows.
	Button image.Rectangle
	Glyph  Glyph
	// Round means that Button is a filled disc.
	Round bool
	// Pill is the mode picker at the bottom left, if there is one.
	Pill image.Rectangle
	Unit Unit
}

func (c Composer) score() int {
	score := 0
	if c.Round {
		score += 2
	}
	if c.Glyph != NoGlyph {
		score++
	}
	if !c.Pill.Empty() {
		score += 2
	}
	return score
}

// beats prefers the lower of two boxes in one column, because a prompt that is
// being edited or answered has a round button too.
func (c Composer) beats(d Composer) bool {
	if Abs(c.Box.Min.X-d.Box.Min.X) < c.Unit.Times(1) && Abs(c.Box.Max.X-d.Box.Max.X) < c.Unit.Times(1) &&
		c.Box.Min.Y >= d.Box.Max.Y-4 && c.score() >= 3 {
		return true
	}
	return c.score() >= d.score()
}

// Composer picks the composer from boxes in the order of their tops: the one
// with a round button in its bottom right corner, or a pill in its bottom left.
func (p *Plane) Composer(boxes []image.Rectangle) (Composer, bool) {
	var best Composer
	for _, box := range boxes {
		if c, ok := p.asComposer(box); ok && c.beats(best) {
			best = c
		}
	}
	return best, !best.Box.Empty()
}

func (p *Plane) asComposer(box image.Rectangle) (Composer, bool) {
	c := Composer{Box: box}
	inside := box.Inset(3)
	inside.Min.Y = max(inside.Min.Y, inside.Max.Y-150)
	corner := inside
	corner.Min.X = max(corner.Min.X, corner.Max.X-150)
	ground := p.Background(inside)

	c.Pill = p.pill(inside, ground)
	if c.Button = p.disc(corner, ground); !c.Button.Empty() {
		c.Round, c.Unit = true, Unit(c.Button.Dx()+c.Button.Dy())/2
		c.Glyph = p.glyphOnDisc(c.Button)
	} else if !c.Pill.Empty() && 10*box.Dy() >= 22*c.Pill.Dy() {
		c.Unit = Unit(c.Pill.Dy())
		row := image.Rect(corner.Min.X, c.Pill.Min.Y-2, corner.Max.X-2, c.Pill.Max.Y+2)
		marks := p.Clusters(row, ground, 24, 3)
		if len(marks) == 0 {
			return c, false
		}
		c.Button = marks[len(marks)-1]
		if Abs(c.Button.Min.Y+c.Button.Max.Y-c.Pill.Min.Y-c.Pill.Max.Y) < c.Unit.Times(0.3) {
			c.Glyph = p.glyph(c.Button.Inset(-2), ground, false)
		}
	}
	ok := c.score() >= 2 && c.Unit > 0 && box.Dx() >= c.Unit.Times(7) && box.Dy() <= c.Unit.Times(28)
	return c, ok && (c.Glyph != NoGlyph || !c.Pill.Empty())
}

// disc finds the filled circle that sits in the bottom right of corner.
func (p *Plane) disc(corner image.Rectangle, ground int) image.Rectangle {
	for _, contrast := range []int{70, 36, 18, 8} {
		for _, b := range p.Blobs(corner, ground, contrast, 11) {
			d := b.Dy()
			if Abs(b.Dx()-d) <= 1+d/10 && corner.Max.X-b.Max.X <= d && corner.Max.Y-b.Max.Y <= d &&
				p.isDisc(b.Rectangle, ground, contrast) {
				return b.Rectangle
			}
		}
	}
	return image.Rectangle{}
}

// pill finds the faintly filled, round-ended box in the bottom left of r.
func (p *Plane) pill(r image.Rectangle, ground int) image.Rectangle {
	r.Max.X = min(r.Max.X, r.Min.X+520)
	for _, contrast := range []int{4, 8, 16} {
		for _, b := range p.Blobs(r, ground, contrast, 12) {
			h := b.Dy()
			if 10*b.Dx() < 14*h || b.Dx() > 9*h || b.Solidity() < 0.78 || b.Min.X-r.Min.X > h || r.Max.Y-b.Max.Y > h ||
				b.Min.X == r.Min.X || b.Max.X == r.Max.X {
				continue
			}
			body, cut := p.At(b.Min.X+b.Dx()/2, b.Min.Y+2), 0
			for _, x := range []int{b.Min.X + h/16, b.Max.X - 1 - h/16} {
				for _, y := range []int{b.Min.Y + h/16, b.Max.Y - 1 - h/16} {
					if v := p.At(x, y); Abs(v-ground) < Abs(v-body) {
						cut++
					}
				}
			}
			if cut >= 3 {
				return b.Rectangle
			}
		}
	}
	return image.Rectangle{}
}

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
	s := Scene{Plane: Gray(img, area)}
	s.Rules = s.Plane.Rules()
	s.Boxes = s.Plane.Boxes(s.Rules)
	s.Composer, _ = s.Plane.Composer(s.Boxes)
	return s
}
