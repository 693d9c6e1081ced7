//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/testing/standin/acpagent"
	"github.com/autocursor/autocursor/orchestrator"
)

type acpTurn = []acpagent.Step

var acpFinishes = acpTurn{{Write: "done"}, {Say: "Summary: all is done."}}

var buildAgent = sync.OnceValues(func() (string, error) {
	path := filepath.Join(filepath.Dir(program), "acpagent")
	return path, exec.Command("go", "build", "-o", path, "../cmd/acpagent").Run()
})

// withAgent gives a user no display, and a scripted cursor-agent where its installer puts it.
func withAgent(t testing.TB, config string, turns ...acpTurn) (*user, acpagent.Home) {
	t.Helper()
	u := newUser(t)
	built, err := buildAgent()
	agent, bin := acpagent.Home(t.TempDir()), filepath.Join(u.home, ".local", "bin")
	u.must(err, os.MkdirAll(bin, 0o700), os.Symlink(built, filepath.Join(bin, "cursor-agent")), agent.Write(acpagent.Script{Turns: turns}))
	u.write(filepath.Join(u.home, "config.yaml"), "channels: [acp]\nllm: {provider: none}\n"+config)
	u.env = append(u.env, acpagent.HomeVariable+"="+string(agent))
	return u, agent
}

func (u *user) runByACP(args ...string) *process {
	u.t.Helper()
	return u.start(append([]string{"run", "--channel", "acp", "--json", "-i", "Finish the shop, with SQLite", "--check", "test -e done"}, args...)...)
}

// endsByACP wants an exit code, so many rounds and prompts, none of them twice, and no process left.
func (p *process) endsByACP(agent acpagent.Home, code, rounds, prompts int) *process {
	p.u.t.Helper()
	end, got := eventsOf[orchestrator.End](p.exits(code))[0], agent.Texts(acpagent.Prompt)
	if end.Rounds != rounds || len(got) != prompts || len(slices.Compact(slices.Clone(got))) != prompts {
		p.u.t.Errorf("%d rounds, want %d; want %d prompts, got %q", end.Rounds, rounds, prompts, got)
	}
	p.u.untilNoProcessOf(agent)
	return p
}

func (u *user) untilNoProcessOf(agent acpagent.Home) {
	u.t.Helper()
	u.until("the agent's processes have gone", func() bool {
		return !slices.ContainsFunc(agent.Texts(acpagent.Process), func(pid string) bool {
			line, _ := os.ReadFile("/proc/" + pid + "/cmdline") // a zombie has none
			return len(line) > 0
		})
	})
}

func (u *user) untilItHasAChild(agent acpagent.Home) {
	u.t.Helper()
	u.until("the agent has a child", func() bool { return len(agent.Texts(acpagent.Process)) == 2 })
}

func TestACP_UsesTheCopyInTheStateFolder(t *testing.T) {
	u, agent := withAgent(t, "", acpFinishes)
	own, aside := filepath.Join(u.home, ".local", "bin", "cursor-agent"), filepath.Join(u.home, "aside")
	u.must(os.Rename(own, aside))
	u.start("doctor", "--channel", "acp").exits(2).says("autocursor agent install")

	installed := filepath.Join(u.home, ".local", "state", "autocursor", "agent", "cursor-agent")
	u.must(os.MkdirAll(filepath.Dir(installed), 0o700), os.Rename(aside, installed))
	u.start("doctor", "--channel", "acp").exits(0).says(installed)
	u.runByACP().endsByACP(agent, 0, 1, 1)
}

func TestACP_FixInRound3(t *testing.T) {
	s := scenario(t, "fix-in-round-3")
	turns := make([]acpTurn, len(s.Turns))
	for i, turn := range s.Turns {
		for _, step := range turn.Steps {
			turns[i] = append(turns[i], acpagent.Step{Say: step.Say, Write: step.Write, Content: step.Content, Replace: step.Replace})
		}
	}
	u, agent := withAgent(t, "", turns...)
	for path, text := range s.Project {
		u.write(filepath.Join(u.dir, path), text)
	}
	u.env = append(u.env, "OPENAI_API_KEY=our-model-key", "GITHUB_TOKEN=our-other-key")
	u.write(filepath.Join(u.home, ".env"), "CURSOR_API_KEY=cursors-own-key\n")
	p := u.start("run", "--channel", "acp", "--json", "-i", s.Task, "--check", s.Check).endsByACP(agent, 0, 3, 3)
	wantIn(t, agent.Texts(acpagent.Prompt)[1], s.Task, "FAIL")
	if env := agent.Texts(acpagent.Started)[0]; strings.Contains(env, "=our-") || !strings.Contains(env, "CURSOR_API_KEY=cursors-own-key") {
		t.Errorf("the agent's environment is:\n%s", env)
	}
	start := eventsOf[orchestrator.Start](p)[0]
	if start.Delay != 0 {
		t.Errorf("it counted down for %v s", start.Delay)
	}
	u.start("replay", "--verify", start.Log).exits(0)
}

func TestACP_ApprovalsQuestionsAndAPlan(t *testing.T) {
	u, agent := withAgent(t, "policy: {timeout: 1s}", append(acpTurn{
		{Ask: "ls"}, {Ask: "sudo reboot"}, {Ask: "npm publish"},
		{Request: "cursor/ask_question", Params: json.RawMessage(`{"questions":[{"id":"q","prompt":"Which?","options":[{"id":"pg","label":"Postgres"},{"id":"lite","label":"SQLite"}]}]}`)},
		{Request: "cursor/create_plan", Params: json.RawMessage(`{"name":"The shop","plan":"Build it."}`)},
	}, acpFinishes...))
	u.runByACP().endsByACP(agent, 0, 1, 1)
	for i, want := range []string{"allow-once", "reject-once", "reject-once", `["lite"]`, "accepted"} {
		wantIn(t, agent.Texts(acpagent.Answer)[i], want)
	}
}

func TestACP_AFailureAsTextCostsNoRound(t *testing.T) {
	u, agent := withAgent(t, "", acpTurn{{Say: "I begin."}, {Fail: "Error: RetriableError: [unavailable] Error"}},
		acpTurn{{Fail: "Upgrade your plan to continue"}}, acpFinishes)
	u.runByACP().endsByACP(agent, 5, 1, 2).says("Upgrade your plan")
	if waited := agent.Entries(acpagent.Prompt)[1].Time.Sub(agent.Entries(acpagent.TurnEnd)[0].Time); waited < 1990*time.Millisecond {
		t.Errorf("it backed off for only %s", waited)
	}
	u.start("resume", "--channel", "acp", "--json").endsByACP(agent, 0, 1, 3)
}

func TestACP_ADeadAgentIsReportedAndStartedAgain(t *testing.T) {
	u, agent := withAgent(t, "", acpTurn{{Spawn: true}, {Die: "FATAL: heap exhausted"}}, acpFinishes)
	u.runByACP().endsByACP(agent, 0, 1, 2).says("heap exhausted")
	if len(agent.Texts(acpagent.Loaded)) != 1 {
		t.Error("the conversation was not loaded")
	}
}

func TestACP_ASilentAgentIsEnded(t *testing.T) {
	u, agent := withAgent(t, "stall: 2s", acpTurn{{Spawn: true}, {Deaf: true}}, acpTurn{{Hang: true}}, acpFinishes)
	u.runByACP().endsByACP(agent, 0, 1, 3).says("was silent", "agent: listening")
}

func TestACP_CtrlCLeavesNoProcess(t *testing.T) {
	u, agent := withAgent(t, "", acpTurn{{Spawn: true}, {Hang: true}})
	p := u.runByACP()
	u.untilItHasAChild(agent)
	u.must(p.cmd.Process.Signal(os.Interrupt))
	p.endsByACP(agent, 130, 1, 1)
	wantIn(t, strings.Join(agent.Texts(acpagent.TurnEnd), " "), "cancelled")
}

func TestACP_AKilledPlanResumesInItsConversationWithItsModel(t *testing.T) {
	u, agent := withAgent(t, "", acpFinishes, acpTurn{{Say: "Half way."}, {Spawn: true}, {Hang: true}}, acpTurn{{Write: "more"}, {Say: "Done."}})
	u.write(filepath.Join(u.dir, "PLAN.md"), "- [ ] Lay the floor\n- [ ] Raise the roof\n")
	p := u.start("run", "--channel", "acp", "--tasks", "PLAN.md", "--check", "test -e done", "--model", "composer-2.5-fast")
	u.untilItHasAChild(agent)
	u.must(p.cmd.Process.Kill())
	u.untilNoProcessOf(agent)
	chosen := len(agent.Texts(acpagent.Model))

	u.start("resume", "--channel", "acp", "--json").endsByACP(agent, 0, 1, 3)
	conversation, err := os.ReadFile(filepath.Join(string(agent), "session-"+agent.Texts(acpagent.Loaded)[0]))
	u.must(err)
	wantIn(t, string(conversation), "Half way.", "cut short")
	if strings.Contains(string(conversation), "all is done") {
		t.Error("both tasks were in one conversation")
	}
	wantIn(t, strings.Join(agent.Texts(acpagent.Model)[chosen:], " "), "composer-2.5[fast=true]")
}

func TestACP_ModelsAndDoctorSendNoPrompt(t *testing.T) {
	u, agent := withAgent(t, "", acpFinishes)
	u.start("models", "--channel", "acp").exits(0).says("Auto", "composer-2.5[fast=true]")
	u.start("models", "--channel", "acp", "--json").exits(0).says(`{"id":"default[]","name":"Auto","current":true}`)
	u.start("doctor", "--channel", "acp").exits(0).says("build 2026.10.22")
	u.runByACP("--model", "gpt-0").endsByACP(agent, 0, 1, 1).says("--model gpt-0 was not set")
}

// BenchmarkRoundByACP reports the time from the end of each turn to the next prompt, less the check and the checkpoints.
func BenchmarkRoundByACP(b *testing.B) {
	const rounds = 20
	var turns []acpTurn
	for round := 1; round <= rounds; round++ {
		turns = append(turns, acpTurn{{Write: "count", Content: strconv.Itoa(round)}, {Say: fmt.Sprintf("Summary: I raised the count to %d.", round)}})
	}
	for b.Loop() {
		u, agent := withAgent(b, "", turns...)
		p := u.start("run", "--channel", "acp", "--json", "-i", "Raise the count", "-r", strconv.Itoa(rounds), "--check", fmt.Sprintf("grep -x %d count", rounds))
		p.endsByACP(agent, 0, rounds, rounds)
		spent := map[int]orchestrator.Seconds{}
		for _, check := range eventsOf[orchestrator.Check](p) {
			spent[check.Round] += check.Took
		}
		for _, survey := range eventsOf[orchestrator.Survey](p) {
			spent[survey.Round] += survey.Took
		}
		prompts, ends := agent.Entries(acpagent.Prompt), agent.Entries(acpagent.TurnEnd)
		var lost []float64
		for round := 1; round < rounds; round++ {
			lost = append(lost, 1000*(prompts[round].Time.Sub(ends[round-1].Time)-spent[round].Duration()).Seconds())
		}
		slices.Sort(lost)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(lost[len(lost)/2], "median-ms-lost")
		b.ReportMetric(lost[len(lost)-1], "worst-ms-lost")
	}
}
