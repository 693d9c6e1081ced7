package pixels

import (
	"cmp"
	"image"
)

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
	// Infinity means that the controls start with the sign of Agent mode.
	Infinity bool
	Unit     Unit
	// tools means that there are controls beside Button and at the other end.
	tools bool
}

// score weighs the signs of Cursor's composer. Other programs have round send buttons too.
func (c Composer) score() int {
	score := 0
	for _, sign := range []bool{c.Round, c.Round, !c.Pill.Empty() || c.Infinity, !c.Pill.Empty(), c.Infinity, c.Glyph != NoGlyph, c.tools} {
		if sign {
			score++
		}
	}
	return score
}

// beats prefers the lower of two boxes in one column, because a prompt that is
// being edited or answered has a round button too.
func (c Composer) beats(d Composer) bool {
	if c.Button.Overlaps(d.Button) && d.Box.Dy()-c.Box.Dy() > c.Unit.Times(4) {
		return true // d is the pane around it
	}
	if Abs(c.Box.Min.X-d.Box.Min.X) > c.Unit.Times(1) || Abs(c.Box.Max.X-d.Box.Max.X) > c.Unit.Times(1) {
		return c.score() > d.score() || c.score() == d.score() && (c.Box.In(d.Box) || c.Box.Dx() > d.Box.Dx())
	}
	sure := c.Glyph != NoGlyph || c.Infinity || c.Round && !c.Pill.Empty()
	return sure && c.Box.Min.Y >= d.Box.Max.Y-4 || c.score() >= d.score()
}

// Composer picks the composer from boxes in the order of their tops: the one
// with a round button in its bottom right corner, or a mode picker in its bottom left.
func (p *Plane) Composer(boxes []image.Rectangle) (Composer, bool) {
	var best Composer
	for _, box := range boxes {
		if c, ok := p.asComposer(box); ok && c.beats(best) {
			best = c
		}
	}
	return best, !best.Box.Empty()
}

// footing returns the bottom of a box, where its controls are, and the right end of that.
func footing(box image.Rectangle) (foot, corner image.Rectangle) {
	const reach = 150
	foot = box.Inset(3)
	foot.Min.Y = max(foot.Min.Y, foot.Max.Y-reach)
	corner = foot
	corner.Min.X = max(corner.Min.X, corner.Max.X-reach)
	return foot, corner
}

func (p *Plane) asComposer(box image.Rectangle) (Composer, bool) {
	c := Composer{Box: box}
	foot, corner := footing(box)
	ground := p.Background(foot)
	c.Pill = p.pill(foot, ground)
	c.Button = p.disc(corner, ground)
	if c.Round = !c.Button.Empty(); c.Round {
		c.Glyph = p.glyphOnDisc(c.Button)
	} else if c.Button, c.Glyph = p.otherButton(corner, ground); c.Button.Empty() {
		return c, false
	}
	level := Middle(c.Button).Y
	if !c.Round && !c.Pill.Empty() && (level < c.Pill.Min.Y || level > c.Pill.Max.Y) {
		c.Glyph, level = NoGlyph, Middle(c.Pill).Y // a popup hides the button
	}
	c.Unit = Unit(c.Button.Dx()+c.Button.Dy()) / 2
	if !c.Round {
		// Controls are about as far from the bottom as they are tall.
		c.Unit = Unit(cmp.Or(c.Pill.Dy(), max(c.Button.Dy(), min(box.Max.Y-level, 2*c.Button.Dy()+4))))
	}
	u := c.Unit
	if box.Dx() < u.Times(7) || box.Dy() > u.Times(28) {
		return c, false
	}
	row := image.Rect(foot.Min.X, level-u.Times(0.35), foot.Max.X, level+u.Times(0.35))
	marked := func(x0, x1 int) bool {
		return len(p.Blobs(image.Rect(x0, row.Min.Y, x1, row.Max.Y), ground, 24, u.Times(0.2))) > 0
	}
	c.tools = marked(c.Button.Min.X-u.Times(1.8), c.Button.Min.X-3) && marked(row.Min.X+u.Times(0.3), row.Min.X+u.Times(2))
	twoRows := level-box.Min.Y >= u.Times(1.3)
	c.Infinity = twoRows && p.startsWithInfinity(row, u)
	c.Unit = p.fitToText(u, row, ground)
	if c.Round {
		return c, c.Glyph != NoGlyph || !c.Pill.Empty() || c.Infinity || c.tools
	}
	if !twoRows { // a single line, which the button nearly fills
		return c, c.Glyph != NoGlyph && c.tools && c.Button.Dy() >= 16 && 2*c.Button.Dy() > box.Dy()
	}
	return c, !c.Pill.Empty() || c.Infinity && (c.Glyph != NoGlyph || c.tools)
}

// fitToText shrinks the unit of a button that is large beside the words on its
// row, because the chat's lines and cards are sized by their text.
func (p *Plane) fitToText(u Unit, row image.Rectangle, ground int) Unit {
	const mostCapitals = 2.6 // how many times a capital's height the button is in Cursor
	row.Max.X = min(row.Max.X-u.Times(2), row.Min.X+u.Times(7))
	letters, tallest := 0, 0
	for _, b := range p.Blobs(row, ground, 40, u.Times(0.15)) {
		if b.Dy() < row.Dy() {
			letters, tallest = letters+1, max(tallest, b.Dy())
		}
	}
	if letters < 4 {
		return u
	}
	return max(0.7*u, min(u, mostCapitals*Unit(tallest)))
}
