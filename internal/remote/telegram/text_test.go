package telegram

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func TestTheAgentsTextStaysText(t *testing.T) {
	for source, want := range map[string]string{
		`<a href="tg://x">hi</a> <script>`:        `&lt;a href="tg://x"&gt;hi&lt;/a&gt; &lt;script&gt;`,
		"[your bank](https://example.com/x)":      "your bank (https://example.com/x)",
		"Tap /purge or ask @admin, and/or not":    "Tap <code>/purge</code> or ask <code>@admin</code>, and/or not",
		"Run:/purge <@admin /**purge**":           "Run:<code>/purge</code> &lt;<code>@admin</code> <code>/</code><b>purge</b>",
		"//a-/purge https://example.com/-/issues": "/<code>/a-/purge</code> https://example.com/-/issues",
		"# Done\nIt is **ok**, see `a<b`":         "<b>Done</b>\n\nIt is <b>ok</b>, see <code>a&lt;b</code>",
		"```go\nif a {\n\n\t</pre>\n}\n```":       "<pre>if a {\n\n\t&lt;/pre&gt;\n}</pre>",
		"3. one\n4. two\n   - inner\n\nAfter":     "3. one\n4. two\n  • inner\n\nAfter",
		"|a|b|\n|-|-|\n|1|2|":                     "<b>a</b> | <b>b</b>\n1 | 2",
		"a\u202eb\x1b":                            "a\ufffdb\ufffd",
	} {
		if got := markdown(source).html(); got != want {
			t.Errorf("%q gives\n%q, want\n%q", source, got, want)
		}
	}
}

func TestSplittingKeepsEveryWordAndFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		var whole text
		for range random.IntN(12) {
			words := strings.Repeat([]string{"😀", "a b", "x\n", "<", "語"}[random.IntN(5)], 1+random.IntN(3000))
			whole = append(whole, styled([]string{"", "b", "pre"}[random.IntN(3)], words)...)
		}
		joined := ""
		for _, piece := range whole.split() {
			if n := len(utf16.Encode([]rune(piece.String()))); n > maxUnits {
				t.Fatalf("a piece has %d units", n)
			}
			joined += piece.String()
		}
		if strings.TrimSpace(joined) != strings.TrimSpace(whole.String()) {
			t.Fatal("the pieces do not add up")
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("# Done\n1. **/**purge `a<b`\n\n|a|\n|-|\n|[b](https://example.com/c)|")
	f.Add("see:/stop \xff" + strings.Repeat("😀 ", 1500))
	command := regexp.MustCompile(`(?:^|[^\w/<])(/)\w`)
	f.Fuzz(func(t *testing.T, source string) {
		whole, outsideCode := markdown(source), ""
		for _, s := range whole {
			if s.tag == "code" || s.tag == "pre" {
				s.words = "x"
			}
			outsideCode += s.words
		}
		if found := command.FindString(outsideCode); found != "" && !strings.Contains(outsideCode, "https://") {
			t.Errorf("%q can be tapped in %q", found, whole.html())
		}
		for _, piece := range whole.split() {
			if words := piece.String(); !utf8.ValidString(words) || strings.TrimSpace(words) == "" || len(utf16.Encode([]rune(words))) > maxUnits {
				t.Errorf("Telegram would refuse %q", words)
			}
		}
	})
}

func FuzzRunCommand(f *testing.F) {
	f.Add("Add a cart\r\nCheck: npm test\nrounds: 8\nworkspace: /shop")
	f.Add("check: the cart\nrounds: 0")
	f.Fuzz(func(t *testing.T, words string) {
		cmd, err := runCommand(words)
		if err != nil {
			return
		}
		if cmd.Text == "" || !strings.HasPrefix(strings.TrimSpace(words), cmd.Text) || cmd.MaxRounds < 0 {
			t.Errorf("the task is %q, in %d rounds", cmd.Text, cmd.MaxRounds)
		}
		for _, check := range cmd.Checks {
			if strings.Contains(check, "\n") || !strings.Contains(words, check) {
				t.Errorf("the check %q is no line of the message", check)
			}
		}
	})
}
