package regions

import (
	"image"

	"github.com/autocursor/autocursor/internal/pixels"
)

// timestamp finds the age at the right end of the selected row of the agents
// sidebar, which is next to the chat.
func timestamp(s pixels.Scene, chat image.Rectangle) image.Rectangle {
	u := s.Composer.Unit
	for _, row := range s.Boxes {
		gap := max(chat.Min.X-row.Max.X, row.Min.X-chat.Max.X)
		if gap < 0 || row.Max.Y > chat.Max.Y-u.Times(2) || gap > u.Times(1.5) || row.Dx() > u.Times(20) || row.Dy() > u.Times(3.2) || row.Min.Y < chat.Min.Y+u.Times(1.5) {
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
