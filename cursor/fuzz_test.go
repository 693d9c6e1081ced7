package cursor

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzFindMarkers(f *testing.F) {
	f.Add("(run 48O9l5 round I2 try l] Build", uint32(480915), uint16(12), uint8(1))
	f.Add("1 more: [run 111111 round 1 try 1]", uint32(7), uint16(1100), uint8(200))
	f.Fuzz(func(t *testing.T, text string, run uint32, round uint16, attempt uint8) {
		found := FindMarkers(text)
		for _, m := range found {
			if again := FindMarkers(m.String()); !slices.Equal(again, []Marker{m}) {
				t.Errorf("%s was found, and reads back as %v", m, again)
			}
		}
		own := Marker{Run: int(run % 1_000_000), Round: int(round % 10_000), Attempt: int(attempt)}
		prompt := own.String() + "\n" + text
		if got := FindMarkers(prompt); !slices.Equal(got, append([]Marker{own}, found...)) || !own.Starts(prompt) || !own.Owns(prompt) {
			t.Errorf("%q reads as %v", prompt, got)
		}
	})
}

func FuzzParseReply(f *testing.F) {
	for _, seed := range []string{
		"## Summary\nDone.\n## Test command\n```bash\ncd app &&\nnpm test \\\n  --ci\n```",
		"I ran `go test ./...` and it passes.", "总结：好了\n测试命令：cargo test", "Test command\npython3S -m pytest a/\ntest_c.py …",
		"Summary\nDone.\nTest command\n./check.sh", "Test command: `a\rb`",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := ParseReply(text)
		switch {
		case r.Matched || r != ParseReply(r.Text):
			t.Errorf("%+v does not read back alike", r)
		case utf8.RuneCountInString(r.Summary) > maxSummaryRunes+1:
			t.Errorf("the summary has %d bytes", len(r.Summary))
		case strings.ContainsAny(r.TestCommand, "\r\n…"):
			t.Errorf("the command %q is not one whole line", r.TestCommand)
		case utf8.ValidString(text) && !utf8.ValidString(r.Summary+r.TestCommand):
			t.Errorf("a character was cut in %+v", r)
		}
		if windows := ParseReply(strings.ReplaceAll(text, "\n", "\r\n")); !strings.Contains(text, "\r") && windows != r {
			t.Errorf("CRLF makes %q of %q", []string{windows.Summary, windows.TestCommand}, []string{r.Summary, r.TestCommand})
		}
	})
}

func FuzzClassifyError(f *testing.F) {
	for _, seed := range []string{"You've hit your usage limit. It resets in 2 hours.", "Connection failed", "Please sign in", "The prompt is too long"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message string) {
		kind := ClassifyError(message)
		if wrapped := ClassifyError("\t" + strings.ReplaceAll(message, " ", " \r\n")); wrapped != kind {
			t.Errorf("it is %s on one line, and %s on several", kind, wrapped)
		}
		if kind != OtherError && ClassifyError("Error: "+message+" (Request ID 7)") == OtherError {
			t.Errorf("a heading and a footer hide that it is %s", kind)
		}
	})
}
