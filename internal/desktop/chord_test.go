package desktop

import "testing"

func TestParseChord(t *testing.T) {
	for text, want := range map[string]Chord{
		"Ctrl + Shift + V": {Ctrl: true, Shift: true, Key: "v"},
		"cmd+return":       {Super: true, Key: "enter"},
		"f5":               {Key: "f5"},
		"":                 {},
		"ctrl+":            {},
		"ctlr+n":           {},
		"ctrl+nn":          {},
	} {
		if got, err := ParseChord(text); got != want || (err != nil) != (want == Chord{}) {
			t.Errorf("ParseChord(%q) = %+v, %v", text, got, err)
		}
	}
}
