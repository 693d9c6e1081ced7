package view

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Progress is a last line that shows how far some work has got. Anything but a terminal gets nothing.
type Progress struct {
	screen Screen
	line   string // as it is drawn now
}

// NewProgress returns one that has drawn nothing yet.
func NewProgress(screen Screen) *Progress { return &Progress{screen: screen} }

// Show draws a bar, and a text after it. total must be above 0.
func (p *Progress) Show(done, total int64, text string) {
	const cells = 20
	s := p.screen
	if !s.Interactive() {
		return
	}
	percent := int(min(done, total) * 100 / total)
	filled := percent * cells / 100
	line := "  " + s.paint(accent, strings.Repeat("█", filled)) + s.paint(faint, strings.Repeat("░", cells-filled)) +
		s.paint(plain, fmt.Sprintf(" %3d%%  %s", percent, text))
	if line != p.line {
		p.line = line
		fmt.Fprint(s.out, "\r"+ansi.Truncate(line, s.width()-1, "…")+ansi.EraseLineRight)
	}
}

// Clear takes the line away.
func (p *Progress) Clear() {
	if p.line != "" {
		p.line = ""
		fmt.Fprint(p.screen.out, "\r"+ansi.EraseLineRight)
	}
}
