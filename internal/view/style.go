package view

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/autocursor/autocursor/internal/prose"
	"golang.org/x/term"
)

// The terminal's own palette, so that they suit a light theme and a dark one.
var (
	plain  = lipgloss.NewStyle()
	strong = plain.Bold(true)
	faint  = plain.Faint(true)
	good   = plain.Foreground(lipgloss.Green)
	bad    = plain.Foreground(lipgloss.Red)
	warn   = plain.Foreground(lipgloss.Yellow)
	accent = plain.Foreground(lipgloss.Cyan)
)

// Screen is a stream, and what it can show.
type Screen struct {
	out    io.Writer
	fd     int // -1 unless it is a terminal
	colour bool
}

// On returns the Screen of a stream. Anything but a terminal gets plain lines.
func On(out io.Writer) Screen {
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		lipgloss.EnableLegacyWindowsANSI(f)
		return Screen{out, int(f.Fd()), os.Getenv("NO_COLOR") == ""}
	}
	return Screen{out: out, fd: -1}
}

// Interactive reports whether the stream is a terminal.
func (s Screen) Interactive() bool { return s.fd >= 0 }

// width returns 0 if lines may be of any length.
func (s Screen) width() int {
	if !s.Interactive() {
		return 0
	}
	if w, _, err := term.GetSize(s.fd); err == nil && w > 0 {
		return w
	}
	return 80
}

// paint is the only way that text reaches a stream, and so where it is made harmless.
func (s Screen) paint(style lipgloss.Style, text string) string {
	if text = Harmless(text); !s.colour || text == "" {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return strings.Join(lines, "\n")
}

// hang writes text after a prefix, and indents its further lines to match.
func (s Screen) hang(prefix string, style lipgloss.Style, text string) {
	indent := lipgloss.Width(prefix)
	text = Harmless(text)
	if room := s.width() - indent - 1; room >= 20 {
		// A hyphen is no place to break a command or a path, so it is hidden meanwhile.
		text = strings.ReplaceAll(lipgloss.Wrap(strings.ReplaceAll(text, "-", "\u2011"), room, ""), "\u2011", "-")
	}
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(s.out, strings.TrimRight(prefix+s.paint(style, strings.TrimRight(line, " ")), " "))
		prefix = strings.Repeat(" ", indent)
	}
}

// Field writes one labelled line. An empty value writes nothing.
func (s Screen) Field(label, value string) {
	if value != "" {
		s.hang(s.label(label), plain, value)
	}
}

func (s Screen) label(text string) string {
	return "  " + s.paint(faint, fmt.Sprintf("%-10s", text)) + " "
}

// path is Field for what must stay in one piece to be copied.
func (s Screen) path(label, value string) {
	if value != "" {
		fmt.Fprintln(s.out, s.label(label)+s.paint(plain, value))
	}
}

// Harmless replaces whatever would steer a terminal, or reorder what it shows.
func Harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
		case r == '\t':
			return ' '
		case prose.Steers(r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// HarmlessJSON escapes the same characters in compact JSON, which keeps its meaning.
func HarmlessJSON(data []byte) string {
	var text strings.Builder
	for _, r := range string(data) {
		if prose.Steers(r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// oneLine flattens text to at most limit characters.
func oneLine(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}

// Clock writes a duration as 4:05 or 1:04:05.
func Clock(d time.Duration) string {
	s := max(0, int(d.Seconds()))
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size writes a number of bytes as 12 kB or 3.4 MB.
func Size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%d kB", (bytes+999)/1000)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// some joins the first few of total items.
func some(items []string, most, total int) string {
	shown := min(most, len(items))
	text := strings.Join(items[:shown], ", ")
	if total > shown {
		text += fmt.Sprintf(" and %d more", total-shown)
	}
	return text
}

// OneOf writes choices as "a, b or c".
func OneOf(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
