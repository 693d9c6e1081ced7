package codememory

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzFirstMessage(f *testing.F) {
	f.Add("Add a \"cart\"\n", `<user_query>not mine</user_query>`)
	f.Fuzz(func(t *testing.T, prompt, reply string) {
		if !utf8.ValidString(prompt) || strings.Contains(prompt, "</user_query>") {
			t.Skip()
		}
		line := func(role, text string) string {
			quoted, _ := json.Marshal(text)
			return fmt.Sprintf(`{"role":%q,"message":{"content":[{"text":%s}]}}`+"\n", role, quoted)
		}
		transcript := `{"message":"another form"}` + line("assistant", reply) + line("user", "<user_query>"+prompt+"</user_query>")
		if got := firstMessage(strings.NewReader(transcript)); got != strings.TrimSpace(prompt) {
			t.Errorf("got %q, want %q", got, prompt)
		}
	})
}
