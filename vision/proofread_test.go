package vision

import (
	"strings"
	"testing"
)

func TestConsensus(t *testing.T) {
	for _, c := range []struct {
		readings []string
		want     string
		agreed   bool
	}{
		{[]string{"$ 1s", "$ Is", "$ 1s"}, "$ ls", true},
		{[]string{"cd a && python3S x", "cd a && pythons x", "cd a && python3 x"}, "cd a && python3 x", true},
		{[]string{"sleep 1s", "sleep 1s", "sleep ls"}, "sleep 1s", true},
		{[]string{"pm a", "rm a", "rm a"}, "rm a", false},
		{[]string{"rm . /a", "rm ./a", "rm ./a"}, "rm ./a", false},
		{[]string{"a | b", "a l b", "a l b"}, "a l b", false},
	} {
		rows := make([]row, len(c.readings))
		for i, text := range c.readings {
			for w := range strings.FieldsSeq(text) {
				rows[i].words = append(rows[i].words, word{text: w, confidence: 90})
			}
		}
		if got, agreed := consensus(rows); got.text() != c.want || agreed != c.agreed {
			t.Errorf("%q gives %q, agreed %v", c.readings, got.text(), agreed)
		}
	}
}
