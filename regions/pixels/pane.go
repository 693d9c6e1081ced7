package pixels

import "image"

// Pane returns the pane that the composer is in: the space between the nearest
// dividers, which run past the composer and far beyond.
func (s Scene) Pane() image.Rectangle {
	c, pane := s.Composer, s.Rect
	for _, direction := range []int{-1, 1} {
		x, top, bottom, ok := s.divider(direction)
		if !ok {
			continue
		}
		if direction < 0 {
			pane.Min.X = x + 1
		} else {
			pane.Max.X = x + 1
		}
		pane.Min.Y, pane.Max.Y = max(pane.Min.Y, top), min(pane.Max.Y, bottom)
	}
	// The title bar and the status bar end in rules that cross the whole pane.
	// So may the tab strip, but that one goes no further.
	slack := c.Unit.Times(0.3)
	for _, r := range s.Rules {
		if r.X0 > pane.Min.X+slack || r.X1 < pane.Max.X-slack || r.X1-r.X0 < c.Box.Dx()+slack {
			continue
		}
		switch {
		case r.Y > c.Box.Max.Y:
			pane.Max.Y = min(pane.Max.Y, r.Y+1)
		case r.Y < min(c.Box.Min.Y-slack, pane.Min.Y+c.Unit.Times(2.2)) && r.X1-r.X0 > pane.Dx()+c.Unit.Times(2) &&
			pane.Min.Y <= s.Rect.Min.Y+slack:
			pane.Min.Y = r.Y + 1
		}
	}
	return pane.Union(c.Box)
}

func (s Scene) divider(direction int) (x, top, bottom int, ok bool) {
	box, u := s.Composer.Box, s.Composer.Unit
	x = box.Min.X - 4
	if direction > 0 {
		x = box.Max.X + 3
	}
	for ; x >= s.Rect.Min.X && x < s.Rect.Max.X; x += direction {
		// A popup may hide the divider beside the composer, but not below it too.
		beside := s.UprightBetween(x, box.Min.Y-u.Times(0.5), box.Max.Y+u.Times(0.2))
		if !beside && (box.Max.Y+u.Times(10) > s.Rect.Max.Y || !s.UprightBetween(x, box.Max.Y, box.Max.Y+u.Times(10))) {
			continue
		}
		top, bottom = s.reach(x, box.Min.Y, -1, u.Times(0.4)), s.reach(x, box.Max.Y, 1, 3)+1
		if bottom-top >= min(box.Dy()+u.Times(8), s.Rect.Dy()*9/10) {
			return x, top, bottom, true
		}
	}
	return 0, 0, 0, false
}

// reach follows a vertical edge up or down, over breaks of up to gap pixels.
func (p *Plane) reach(x, y, direction, gap int) int {
	last := y
	for ; y >= p.Rect.Min.Y && y < p.Rect.Max.Y && Abs(y-last) <= gap; y += direction {
		if p.Upright(x, y) || p.Upright(x-1, y) || p.Upright(x+1, y) {
			last = y
		}
	}
	return last
}
