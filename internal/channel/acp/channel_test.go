package acp

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/testing/standin/acpagent"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

func TestFailuresInReplyText(t *testing.T) {
	for chunk, want := range map[string]cursor.ErrorKind{
		"\n\nPlease sign in to continue": cursor.AuthError, "\n\nError: [unauthenticated] Bad key": cursor.AuthError,
		"\n\nUpgrade your plan to continue": cursor.CreditError, "\n\nAdd a payment method to continue": cursor.CreditError,
		"\n\nCheck your settings to continue": cursor.OtherError, "\n\nError: NonRetriableError: Agent Looping Detected": cursor.OtherError,
		"\n\nError: RetriableError: [resource_exhausted] Error": cursor.TransientError,
		"\n\nThe page now says: Please sign in to continue":     "", "Error: RetriableError: in the log": "",
	} {
		var chat transcript
		chat.stream(cursor.AssistantMessage, chunk)
		if got := chat.takeFailure(); (got == nil) != (want == "") || got != nil && got.Kind != want {
			t.Errorf("%q is %+v, want %q", chunk, got, want)
		}
	}
	r := prepare(t, turns(steps{{Fail: "Please sign in to continue"}, {Say: " is what the page says."}})).open()
	if state := r.prompt().rest(); state.AgentStatus != cursor.Idle {
		t.Errorf("words in mid-reply give %+v", state.Error)
	}
}

func TestABurstOfTokensArrivesWholeAndAlone(t *testing.T) {
	text := strings.Repeat("word ", 20000) + "end"
	r := prepare(t, turns(steps{{Say: text}})).open()
	r.prompt().rest()
	if got := r.do(cursor.Command{Kind: cursor.ReadReply, Marker: r.marker}).Reply.Text; got != text {
		t.Errorf("the reply has %d bytes, want %d", len(got), len(text))
	}
}

func TestQuestions(t *testing.T) {
	ask := acpagent.Step{Request: "cursor/ask_question", Params: json.RawMessage(`{"questions":[
		{"id":"db","prompt":"Which store?","options":[{"id":"pg","label":"Postgres"},{"id":"lite","label":"SQLite"}]},
		{"id":"os","prompt":"Which systems?","allowMultiple":true,"options":[{"id":"l","label":"Linux"},{"id":"w","label":"Windows"}]}]}`)}
	r := prepare(t, turns(steps{ask, ask})).open().prompt()
	both := cursor.Answer{Letters: []string{"A", "B"}}
	answer := func(first cursor.Answer) error {
		_, err := r.Do(r.ctx, cursor.Command{Kind: cursor.AnswerQuestions, ID: r.rest().Questionnaire.ID, Answers: []cursor.Answer{first, both}})
		return err
	}
	if asked := r.rest().Questionnaire.Questions; *asked[0].AllowMultiple || !*asked[1].AllowMultiple {
		t.Error("only the second question takes several options")
	}
	if err := answer(cursor.Answer{Letters: []string{"Z"}}); !errors.Is(err, cursor.ErrGone) {
		t.Errorf("an option that is not there gives %v", err)
	}
	r.must(answer(cursor.Answer{Letters: []string{"B"}}))
	r.must(answer(cursor.Answer{Letters: []string{"C"}, Text: "Redis"}))
	r.rest()
	got := r.home.Texts(acpagent.Answer)
	r.wantIn(got[0], `"answered"`, `"db","selectedOptionIds":["lite"]`, `["l","w"]`)
	r.wantIn(got[1], `"skipped"`, "Which store? Redis", "Linux; Windows")
}

func TestPlansTodosAndUnknownRequests(t *testing.T) {
	r := prepare(t, turns(steps{
		{Request: "cursor/levitate"},
		{Request: "cursor/update_todos", Params: json.RawMessage(`{"todos":[{"id":"1","content":"Dig","status":"pending"},{"id":"2","content":"Sow","status":"pending"}]}`)},
		{Request: "cursor/update_todos", Params: json.RawMessage(`{"merge":true,"todos":[{"id":"2","status":"completed"}]}`)},
		{Request: "cursor/create_plan", Params: json.RawMessage(`{"name":"Garden","plan":"# Dig first"}`)},
	})).open()
	state := r.prompt().rest()
	todos, plan := state.Messages[len(state.Messages)-2], state.Messages[len(state.Messages)-1]
	if !slices.Equal(todos.Todos, []cursor.Todo{{Text: "Dig", Status: "pending"}, {Text: "Sow", Status: "completed"}}) {
		t.Errorf("the list is %+v", todos.Todos)
	}
	if cards := state.PendingApprovals; len(cards) != 1 || !cards[0].Plan {
		t.Errorf("the cards are %+v, want the plan's", cards)
	}
	r.wantIn(r.do(cursor.Command{Kind: cursor.ReadPlan, ID: plan.ID}).Text, "# Dig first")
	if _, err := r.Do(r.ctx, cursor.Command{Kind: cursor.Send, Text: "More"}); !errors.Is(err, cursor.ErrNotReady) {
		t.Errorf("a prompt in mid-turn gives %v", err)
	}
	r.do(cursor.Command{Kind: cursor.Stop})
	got := r.home.Texts(acpagent.Answer)
	r.wantIn(got[0], "-32601")
	r.wantIn(got[3], "cancelled")
}

func TestWhatACardSays(t *testing.T) {
	for call, want := range map[string]cursor.Approval{
		`{"kind":"execute","title":"Tests","rawInput":{"command":["sh","-c","a b"]}}`:   {Command: "sh -c 'a b'"},
		`{"kind":"execute","rawInput":{"command":"rm -r *","workdir":"/etc"}}`:          {Command: "cd /etc && rm -r *"},
		`{"kind":"execute","title":"` + "`ls`" + `"}`:                                   {Command: "ls"},
		`{"kind":"execute","title":"ls (lists files)"}`:                                 {Command: "ls (lists files)", Partial: true},
		`{"kind":"edit","locations":[{"path":"/my shop/Makefile"},{"path":"/etc/rc"}]}`: {Description: "Edit ./Makefile /etc/rc"},
		`{"kind":"execute","rawInput":{"command":["kill",9]}}`:                          {Command: "kill 9", Partial: true},
		`{"kind":"other","title":"Search","rawInput":"a text"}`:                         {Description: "Use a tool: Search"},
		`{"kind":"other","title":"Accept the plan"}`:                                    {Description: "Use a tool: Accept the plan"},
	} {
		var u toolCall
		if err := json.Unmarshal([]byte(call), &u); err != nil {
			t.Fatal(err)
		}
		r, _ := new(transcript).useTool(u)
		got := r.tool.approval(filepath.FromSlash("/my shop"))
		if got.Command != want.Command || got.Partial != want.Partial || want.Command == "" && got.Description != want.Description {
			t.Errorf("%s gives %+v", call, got)
		}
	}
}

func TestOnlyNewsIsProgress(t *testing.T) {
	c := &Channel{changed: make(chan struct{}, 1)}
	for _, step := range []struct {
		update string
		isNews bool
	}{
		{`{"sessionUpdate":"tool_call","toolCallId":"1","status":"in_progress"}`, true},
		{`{"sessionUpdate":"tool_call_update","toolCallId":"1","status":"in_progress"}`, false},
		{`{"sessionUpdate":"tool_call_update","toolCallId":"1","rawOutput":"more"}`, true},
		{`{"sessionUpdate":"usage_update"}`, false},
		{`{"sessionUpdate":"agent_thought_chunk","content":{"text":"Hm"}}`, true},
	} {
		c.progressAt = time.Time{}
		c.update(json.RawMessage(`{"update":` + step.update + `}`))
		if c.progressAt.IsZero() == step.isNews {
			t.Errorf("%s: progress at %v", step.update, c.progressAt)
		}
	}
}

func TestEachDeathOfTheAgentIsAnErrorWithItsLastWords(t *testing.T) {
	r := prepare(t, turns(steps{{Spawn: true}, {Die: "out of memory"}})).open()
	for range 2 {
		failure := r.prompt().rest().Error
		if failure == nil || failure.Kind != cursor.OtherError {
			t.Fatalf("the error is %+v", failure)
		}
		r.wantIn(failure.Message, "exit status 3", "out of memory")
	}
}

func TestACallThatIsLeftOpenEndsTheTurnOnlyAfterItsLimit(t *testing.T) {
	r := prepare(t, turns(steps{{Subagent: time.Hour}, {Say: "Summary: it runs."}}))
	r.opts.Silence, r.opts.ToolSilence = 100*time.Millisecond, 300*time.Millisecond
	if state := r.open().prompt().rest(); state.AgentStatus != cursor.Idle || state.Summary != "it runs." {
		t.Errorf("the state is %+v", state)
	}
	r.wantIn(r.notes, "left a tool call open")
}

func TestAConversationIsTakenUpAgain(t *testing.T) {
	for _, forgetful := range []bool{false, true} {
		r, run := prepare(t, script{Forgetful: forgetful, Turns: []steps{{{Say: "Summary: done."}}}}).open(), t.TempDir()
		r.SetRunDir(run)
		r.prompt().rest()
		r.must(r.Close())
		r.open().SetRunDir(run)
		delivery, state := r.do(cursor.Command{Kind: cursor.Settle, Marker: r.marker}).Delivery, r.rest()
		if (delivery == cursor.NotSent) != forgetful || (state.Summary == "done.") == forgetful || state.AgentStatus != cursor.Idle {
			t.Errorf("forgetful %v: %s, and %+v", forgetful, delivery, state)
		}
		if forgetful {
			r.wantIn(r.notes, "new conversation", "not found")
		}
	}
}

func TestModesAndModels(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		r := prepare(t, script{Legacy: legacy}).open()
		model := r.do(cursor.Command{Kind: cursor.ListModels}).Choices[1]
		r.do(cursor.Command{Kind: cursor.SetModel, ID: model.ID})
		r.do(cursor.Command{Kind: cursor.NewChat})
		r.do(cursor.Command{Kind: cursor.SetMode, ID: "plan"})
		if state := r.rest(); state.Model.Current != "composer-2.5" || state.Mode.Current != "plan" {
			t.Errorf("the model is %+v, and the mode %+v", state.Model, state.Mode)
		}
		r.must(r.Close())
		if got := r.home.Texts(acpagent.Model); !slices.Equal(got, []string{model.ID, model.ID, "default[]"}) {
			t.Errorf("the agent was set to %q", got)
		}
	}
}

func TestChannelsSideBySide(t *testing.T) {
	first := prepare(t, turns(steps{{Spawn: true}, {Ask: "ls"}})).open()
	second := prepare(t, turns(steps{{Ask: "ls"}, {Write: "mine"}, {Say: "Done."}})).open()
	stranger, own := first.prompt().rest().PendingApprovals[0], second.prompt().rest().PendingApprovals[0]
	first.must(first.Close())
	if _, err := second.Do(second.ctx, cursor.Command{Kind: cursor.Press, ID: stranger.Actions[0].ID}); !errors.Is(err, cursor.ErrGone) {
		t.Errorf("another channel's button gives %v", err)
	}
	second.do(cursor.Command{Kind: cursor.Press, ID: own.Actions[0].ID})
	if state := second.rest(); state.Summary != "Done." || !textfile.Exists(filepath.Join(second.opts.Workspace, "mine")) {
		t.Errorf("the second channel ends with %+v", state)
	}
}

func TestCursorsAgentIsFoundAndSignedIn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a symbolic link")
	}
	r, home := prepare(t, script{Version: "1.2.3"}), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	r.must(os.MkdirAll(filepath.Join(home, ".local", "bin"), 0o700))
	r.must(os.Symlink(r.opts.Command[0], filepath.Join(home, ".local", "bin", "agent")))
	r.opts.Command[0] = CursorAgent
	refused := func(parts ...string) {
		if _, err := Open(r.ctx, r.opts); err == nil {
			t.Fatal("it opens")
		} else {
			r.wantIn(err.Error(), parts...)
		}
	}
	refused("was not found", "gave no build number", "install it")
	r.must(r.home.Write(script{SignedOut: true}))
	refused("not signed in", "cursor-agent login", "CURSOR_API_KEY")

	var shown []string
	r.opts.SignIn = &SignIn{Timeout: time.Minute, Show: func(link string) { shown = append(shown, link) }}
	r.open()
	if !slices.Equal(shown, []string{acpagent.Link}) {
		t.Errorf("the user was shown %q", shown)
	}
}

func TestTheInstalledCopyComesAfterTheUsersOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has such a copy")
	}
	r, home := prepare(t, script{SignedOut: true}), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home)
	self := r.opts.Command[0]
	r.opts.Command[0], r.opts.Fallback = CursorAgent, filepath.Join(home, "our copy")
	_, err := Open(r.ctx, r.opts)
	r.wantIn(fmt.Sprint(err), "was not found", "`autocursor agent install`")

	r.must(os.Symlink(self, r.opts.Fallback))
	_, err = Open(r.ctx, r.opts)
	r.wantIn(fmt.Sprint(err), "not signed in", "`'"+r.opts.Fallback+"' login`")
	r.must(r.home.Write(script{}))
	r.wantIn(r.open().Program(), r.opts.Fallback)

	own := filepath.Join(home, "agent")
	r.must(os.Symlink(self, own))
	r.wantIn(r.open().Program(), own)
}

func TestPastTheWindowsShim(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct{ file, starts string }{
		{"cursor-agent.ps1", "cursor-agent.ps1"},
		{"versions/2026.10.22-b/node.exe", "cursor-agent.ps1"},
		{"versions/2026.10.22-b/index.js", "versions/2026.10.22-b/index.js"},
		{"versions/2026.09.28-a/node.exe", "versions/2026.10.22-b/index.js"},
		{"versions/2026.09.28-a/index.js", "versions/2026.10.22-b/index.js"},
	} {
		path := filepath.Join(dir, step.file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		if argv := resolveShim(filepath.Join(dir, "cursor-agent.CMD")); argv[len(argv)-1] != filepath.Join(dir, step.starts) {
			t.Errorf("with %s, it starts %q", step.file, argv)
		}
	}
}

func TestALateUpdateDoesNotEraseAnError(t *testing.T) {
	r := prepare(t, turns(steps{{Later: 50 * time.Millisecond, Then: steps{{Write: "late"}}}, {Fail: "Error: T: Connection stalled"}}))
	r.opts.Silence = 100 * time.Millisecond
	for r.open().prompt(); !textfile.Exists(filepath.Join(r.opts.Workspace, "late")); {
		time.Sleep(10 * time.Millisecond)
	}
	if state := r.rest(); state.AgentStatus != cursor.Errored {
		t.Errorf("it is %s", state.AgentStatus)
	}
}
