package screen

import (
	"testing"

	"github.com/autocursor/autocursor/cursor"
)

func TestPageOf(t *testing.T) {
	want := cursor.Marker{Run: 483921, Round: 2, Attempt: 1}
	const prompt = "[run 483921 round 2 try 1] Fix it.\nEnd with one test command."
	human := func(text string) cursor.Message { return cursor.Message{Type: cursor.HumanMessage, Text: text} }
	agent := func(text string) cursor.Message { return cursor.Message{Type: cursor.AssistantMessage, Text: text} }
	for name, c := range map[string]struct {
		messages []cursor.Message
		text     string
		follows  whose
	}{
		"after the last turn":  {[]cursor.Message{agent("old"), human(prompt), agent("new")}, "new", ourPrompt},
		"an older marker":      {[]cursor.Message{human("[run 483921 round 1 try 1]"), agent("old")}, "old", otherPrompt},
		"a later prompt":       {[]cursor.Message{human(prompt), agent("new"), human("[run 483921 round 3 try 1]"), agent("later")}, "new", ourPrompt},
		"one digit misread":    {[]cursor.Message{human("[run 488921 round 2 try 1]"), agent("new")}, "new", ourPrompt},
		"the agent quotes one": {[]cursor.Message{human(prompt), agent("See [run 483921 round 1 try 1]")}, "See [run 483921 round 1 try 1]", ourPrompt},
		"a prompt with no box": {[]cursor.Message{agent("old\n" + prompt + "\nnew")}, "new", ourPrompt},
		"no prompt is in view": {[]cursor.Message{agent("the end")}, "the end", noPrompt},
	} {
		if got := pageOf(c.messages, want, prompt); got.text != c.text || got.follows != c.follows {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestStitch(t *testing.T) {
	for _, c := range [][3]string{
		{"first\nthis line is on both pages\nIasl Iin", "nrsl\nthis line is on both pages\nlast line", "first\nthis line is on both pages\nlast line"},
		{"nothing in common with", "the page below it", "nothing in common with\nthe page below it"},
		{"", "only below", "only below"},
	} {
		if got := stitch(c[0], c[1]); got != c[2] {
			t.Errorf("stitch(%q, %q) = %q", c[0], c[1], got)
		}
	}
}
