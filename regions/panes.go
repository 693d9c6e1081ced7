package regions

import (
	"image"
	"slices"

	"github.com/autocursor/autocursor/regions/pixels"
)

const textContrast = 28

// terminal finds the bottom panel: the lowest rule beside or under the chat with
// a row of tabs and tools just below it.
func terminal(s pixels.Scene, chat image.Rectangle) image.Rectangle {
	u := s.Composer.Unit
	for _, top := range slices.Backward(s.Rules) {
		pane := image.Rect(top.X0, top.Y+1, top.X1, s.Rect.Max.Y)
		if top.Y < chat.Max.Y-u.Times(0.5) {
			pane = beside(pane, chat)
		}
		if pane.Dx() < u.Times(11) || top.Y < chat.Min.Y+u.Times(4) || top.Y > chat.Max.Y+u.Times(0.5) {
			continue
		}
		for _, r := range s.Rules {
			if r.Y > top.Y+u.Times(2.5) && r.Y < pane.Max.Y && r.X0 <= pane.Min.X+u.Times(1) && r.X1 >= pane.Max.X-u.Times(1) {
				pane.Max.Y = r.Y + 1
			}
		}
		if pane.Dy() >= u.Times(3.5) && hasPanelTabs(s, pane) {
			return pane
		}
	}
	return image.Rectangle{}
}

// beside returns the wider part of r on either side of chat, down to chat's bottom.
func beside(r, chat image.Rectangle) image.Rectangle {
	r.Max.Y = chat.Max.Y
	if chat.Min.X-r.Min.X > r.Max.X-chat.Max.X {
		r.Max.X = min(r.Max.X, chat.Min.X)
	} else {
		r.Min.X = max(r.Min.X, chat.Max.X)
	}
	return r
}

// hasPanelTabs looks for words such as "Problems Output Terminal" at the top
// left of pane. A line of code has no such gaps, and a sidebar's section no tools.
func hasPanelTabs(s pixels.Scene, pane image.Rectangle) bool {
	u := s.Composer.Unit
	strip := image.Rect(pane.Min.X+4, pane.Min.Y+u.Times(0.3), pane.Max.X-4, pane.Min.Y+u.Times(1.3))
	ground := s.Background(strip)
	tabs := s.Clusters(strip, ground, textContrast, u.Times(0.62))
	words, tools := 0, 0
	for _, m := range tabs {
		if m.Dx() > u.Times(1.3) && m.Dx() < u.Times(7) && m.Min.X < pane.Min.X+u.Times(16) {
			words++
		}
	}
	for _, m := range s.Clusters(strip, ground, textContrast, u.Times(0.3)) {
		if m.Dx() <= u.Times(0.9) && m.Min.X > pane.Max.X-u.Times(8) {
			tools++
		}
	}
	return words > 0 && tabs[0].Min.X < pane.Min.X+u.Times(2) && (words >= 3 || tools >= 3)
}

// timestamp finds the age at the right end of the selected row of the agents
// sidebar, which is next to the chat.
func timestamp(s pixels.Scene, chat image.Rectangle) image.Rectangle {
	u := s.Composer.Unit
	for _, row := range s.Boxes {
		gap := max(chat.Min.X-row.Max.X, row.Min.X-chat.Max.X)
		if gap < 0 || gap > u.Times(1.5) || row.Dx() > u.Times(20) || row.Dy() > u.Times(3.2) || row.Min.Y < chat.Min.Y {
			continue
		}
		line := row.Inset(u.Times(0.2))
		line.Max.Y = min(line.Max.Y, row.Min.Y+u.Times(1.15))
		marks := s.Clusters(line, s.Background(line), textContrast, u.Times(0.5))
		if len(marks) < 2 {
			continue
		}
		age := marks[len(marks)-1]
		if row.Max.X-age.Max.X < u.Times(1) && age.Dx() < u.Times(2.5) && 10*age.Dx() > 12*age.Dy() {
			age.Min.X = min(age.Min.X, age.Max.X-u.Times(1.3)) // room for a longer age
			return age.Inset(-u.Times(0.25))
		}
	}
	return image.Rectangle{}
}
