package telegram

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/standin/botapi"
)

// stream has the agent add ten lines a second.
func (r *rig) stream(count int) {
	reply := ""
	for i := range count {
		reply += fmt.Sprintf("line %d 😀 <&>\n", i)
		if i%10 == 9 {
			r.hub.change(func(s *remote.Snapshot) { s.AgentStatus, s.Messages = cursor.Generating, turn("1", "Count", reply) })
			time.Sleep(time.Second)
		}
	}
}

func TestALongReplyStreamsWithinTheLimitsAndAnApprovalOvertakesIt(t *testing.T) {
	for _, home := range []int64{owner, forum} {
		pairedIn(t, home, func(r *rig) {
			const count = 700
			r.stream(count)
			asked := time.Now()
			r.change(func(s *remote.Snapshot) { s.AgentStatus, s.PendingApprovals = cursor.WaitingApproval, approval("x") })
			if took := r.want("rm <x>").At.Sub(asked); took > 2*time.Second {
				t.Errorf("the approval took %s", took)
			}
			all, first := r.everything(), r.want("line 0 ")
			for i := range count {
				r.equal(fmt.Sprint("copies of line ", i), strings.Count(all, fmt.Sprintf("line %d 😀 <&>", i)), 1)
			}
			typing := slices.ContainsFunc(r.Calls(), func(c botapi.Call) bool { return c.Method == "sendChatAction" && c.Thread == first.Thread })
			if first.Edits < 3 || !typing || r.warnings() != "" {
				t.Errorf("%d edits, typing %v, warnings %q", first.Edits, typing, r.warnings())
			}
		})
	}
}

func TestHistoryIsNotSentAgain(t *testing.T) {
	pairedIn(t, owner, func(r *rig) {
		first, second := turn("1", "[run 123456 round 1 try 1]\nOne", "first"), turn("2", "Two", "second")
		r.change(func(s *remote.Snapshot) { s.Messages = first })
		r.change(func(s *remote.Snapshot) { s.Messages = slices.Concat(first, second) })
		r.equal("the turn", r.want("first").Text, "👤 One\n\nfirst")
		r.change(func(s *remote.Snapshot) { s.Messages = first }) // scrolled up
		r.change(func(s *remote.Snapshot) {                       // the prompt has left the snapshot
			s.Messages = append(slices.Clone(second[1:]), cursor.Message{Type: cursor.CommandMessage, ID: "3", Command: "ls"})
		})
		r.equal("the turn", r.want("second").Text, "👤 Two\n\nsecond\n\n$ ls")
		r.restart()
		r.equal("messages", len(r.Messages()), 3)
		r.write(0, "/history 1")
		r.equal("the history", r.want("ls").Text, "$ ls")
	})
}

func TestByScreenATurnIsShownOnceItIsOver(t *testing.T) {
	withRig(t, func(r *rig) {
		see := func(status cursor.Status, words string) {
			r.change(func(s *remote.Snapshot) {
				s.Channel, s.AgentStatus, s.Messages = "screen", status, turn("seen-0", "Go", words)
			})
		}
		r.home = owner
		see(cursor.Idle, "old")
		r.write(0, "/pair "+r.code())
		see(cursor.Generating, "ha1f")
		see(cursor.Idle, "half and whole")
		see(cursor.Idle, "ha1f and who1e")
		r.want("half and whole")
		r.equal("messages", len(r.Messages()), 2)
		r.write(0, "/picture")
		r.want("cursor.jpg")
	})
}

func TestTelegramsErrorsLoseNothing(t *testing.T) {
	pairedIn(t, owner, func(r *rig) {
		r.flood = true
		r.Fail("sendMessage", botapi.Fault{Code: 429, Description: "Too Many Requests: retry after 40", RetryAfter: 40},
			botapi.Fault{Code: 502, Description: "Bad Gateway"}, botapi.Fault{Code: 400, Description: "Bad Request: can't parse entities"})
		began := time.Now()
		m := r.reply("a", "a<b")
		if m.At.Sub(began) < 40*time.Second || m.HTML != "👤 Go\n\na<b" {
			t.Errorf("after %s came %q", m.At.Sub(began), m.HTML)
		}
		r.Fail("editMessageText", botapi.Fault{Code: 400, Description: "Bad Request: message to edit not found"})
		r.change(func(s *remote.Snapshot) { s.Messages[1].Text = "rewritten" })
		r.want("rewritten")
	})
}

func TestWhatTelegramRefusesIsNotRepeatedUnchanged(t *testing.T) {
	pairedIn(t, owner, func(r *rig) {
		r.Fail("sendMessage", botapi.Fault{Code: 403, Description: "Forbidden: bot was blocked by the user"})
		r.change(func(s *remote.Snapshot) { s.Messages = turn("1", "Go", "blocked") })
		r.change(func(s *remote.Snapshot) { s.Clients++ })
		r.equal("messages", len(r.Messages()), 1)
		r.equal("the warning", strings.Contains(r.warnings(), "blocked by the user"), true)
		r.reply("a", "unblocked")
	})
}

func TestUnsyncKeepsApprovalsComing(t *testing.T) {
	pairedIn(t, owner, func(r *rig) {
		r.write(0, "/unsync")
		r.change(func(s *remote.Snapshot) { s.Messages, s.PendingApprovals = turn("1", "Go", "chatter"), approval("x") })
		r.want("rm <x>")
		r.equal("chatter", strings.Contains(r.everything(), "chatter"), false)
	})
}

func TestTheAgentsTextStaysText(t *testing.T) {
	for source, want := range map[string]string{
		`<a href="tg://x">hi</a> <script>`:     `&lt;a href="tg://x"&gt;hi&lt;/a&gt; &lt;script&gt;`,
		"[your bank](https://example.com/x)":   "your bank (https://example.com/x)",
		"Tap /purge or ask @admin, and/or not": "Tap <code>/purge</code> or ask <code>@admin</code>, and/or not",
		"# Done\nIt is **ok**, see `a<b`":      "<b>Done</b>\n\nIt is <b>ok</b>, see <code>a&lt;b</code>",
		"```go\nif a {\n\n\t</pre>\n}\n```":    "<pre>if a {\n\n\t&lt;/pre&gt;\n}</pre>",
		"3. one\n4. two\n   - inner\n\nAfter":  "3. one\n4. two\n  • inner\n\nAfter",
		"|a|b|\n|-|-|\n|1|2|":                  "<b>a</b> | <b>b</b>\n1 | 2",
		"a\u202eb\x1b":                         "a\ufffdb\ufffd",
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
