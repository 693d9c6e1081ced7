//go:build linux

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/autocursor/autocursor/internal/testing/standin"
	"github.com/autocursor/autocursor/internal/testing/standin/xtest"
	"github.com/autocursor/autocursor/orchestrator"
	"github.com/autocursor/autocursor/regions"
)

const patience = 90 * time.Second

var (
	program string // the built autocursor
	window  = image.Rect(40, 40, 1560, 1000)

	// One display and one browser serve all tests, which therefore run one after another.
	shared struct {
		once    sync.Once
		display *xtest.Display
		cursor  *standin.Cursor
		err     error
	}
)

func TestMain(m *testing.M) {
	if signal.Ignored(syscall.SIGHUP) { // as under nohup; a handled signal, unlike an ignored one, is not passed on to the program
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	dir, err := os.MkdirTemp("", "e2e")
	if err != nil {
		log.Fatal(err)
	}
	program = filepath.Join(dir, "autocursor")
	build := exec.Command("go", "build", "-o", program, "../../../cmd/autocursor")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if shared.cursor != nil {
		_ = shared.cursor.Close()
	}
	if shared.display != nil {
		shared.display.Close()
	}
	if database.server != nil {
		database.server.Close()
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

// user is a person with a home folder of their own and a project.
type user struct {
	t         testing.TB
	home, dir string
	env       []string
	cursor    *standin.Cursor
	// wantsReviews leaves --review as the test gives it.
	wantsReviews bool
}

// newUser has no display.
func newUser(t testing.TB) *user {
	t.Helper()
	root, err := os.MkdirTemp("", "u") // short, so that the run's socket fits into the state folder
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	u := &user{t: t, home: filepath.Join(root, "home"), dir: filepath.Join(root, "shop")}
	if err := errors.Join(os.Mkdir(u.home, 0o700), os.Mkdir(u.dir, 0o700)); err != nil {
		t.Fatal(err)
	}
	u.env = []string{"HOME=" + u.home, "AUTOCURSOR_HOME=" + u.home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8"}
	for _, bus := range []string{"SESSION", "SYSTEM"} { // no test reaches the machine's own
		u.env = append(u.env, "DBUS_"+bus+"_BUS_ADDRESS=unix:path="+filepath.Join(root, "no-bus"))
	}
	return u
}

// besideCursor gives a user the stand-in, with their project open and a scenario to play.
func besideCursor(t testing.TB, scenario standin.Scenario, changes ...func(*user, *standin.Scenario)) *user {
	t.Helper()
	xtest.Need(t, "tesseract", "git", "python3", "xdotool")
	u := newUser(t)
	shared.once.Do(func() {
		if shared.display, shared.err = xtest.New(context.Background(), 1600, 1040); shared.err == nil {
			shared.cursor, shared.err = standin.Launch(context.Background(), standin.Options{Display: shared.display.Name, Workspace: u.dir, Bounds: window})
		}
	})
	if shared.err != nil {
		xtest.Unavailable(t, shared.err)
	}
	for _, change := range changes {
		change(u, &scenario)
	}
	u.cursor = shared.cursor
	u.env = append(u.env, "DISPLAY="+shared.display.Name)
	u.must(u.cursor.Reset(scenario, u.dir), u.cursor.Raise())
	u.xdotool("mousemove", "700", "300")
	u.configure("")
	return u
}

func withTranscripts(u *user, s *standin.Scenario) { s.CursorHome = filepath.Join(u.home, ".cursor") }

func scenario(t testing.TB, name string) standin.Scenario {
	t.Helper()
	s, err := standin.LoadScenario(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (u *user) must(errs ...error) {
	u.t.Helper()
	if err := errors.Join(errs...); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) write(path, text string) {
	u.t.Helper()
	u.must(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// configure writes config.yaml. It always names the stand-in's port, so that no test reaches for a real Cursor's.
func (u *user) configure(yaml string) {
	u.t.Helper()
	if !strings.Contains(yaml, "channels:") {
		yaml += "\nchannels: [screen]"
	}
	u.write(filepath.Join(u.home, "config.yaml"), fmt.Sprintf("%s\ncdp: {url: %q}\n", yaml, u.cursor.DebugURL()))
}

func region(key string, r regions.Rect) string {
	return fmt.Sprintf("%s:\n  x: %d\n  y: %d\n  width: %d\n  height: %d\n", key, r.X, r.Y, r.Width, r.Height)
}

func (u *user) xdotool(args ...string) {
	u.t.Helper()
	cmd := exec.Command("xdotool", args...)
	cmd.Env = u.env
	u.must(cmd.Run())
}

func (u *user) until(what string, condition func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

// process is one call of autocursor.
type process struct {
	u              *user
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	exited         chan struct{}
}

func (u *user) start(args ...string) *process {
	u.t.Helper()
	if len(args) > 0 && args[0] == "run" && !u.wantsReviews { // a review costs a turn, which most tests can do without
		args = append(args, "--review=off")
	}
	p := &process{u: u, cmd: exec.Command(program, args...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = u.dir, u.env, &p.stdout, &p.stderr
	p.cmd.WaitDelay = time.Second
	u.must(p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	u.t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
		if u.t.Failed() || testing.Verbose() {
			u.t.Logf("autocursor %q:\n%s", args, p.stderr.String())
		}
	})
	return p
}

// startRun starts a run with no countdown that prints its events.
func (u *user) startRun(task string, args ...string) *process {
	u.t.Helper()
	return u.start(append([]string{"run", "-i", task, "-d", "0", "--json"}, args...)...)
}

// exits waits for the process to end with the given code.
func (p *process) exits(code int) *process {
	p.u.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.u.t.Fatal("autocursor does not end")
	}
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.u.t.Fatalf("exit code %d, want %d", got, code)
	}
	return p
}

// says wants each part in what the process has printed for people.
func (p *process) says(parts ...string) *process {
	p.u.t.Helper()
	wantIn(p.u.t, p.stdout.String()+p.stderr.String(), parts...)
	return p
}

func (p *process) untilSays(part string) {
	p.u.t.Helper()
	p.u.until("autocursor says "+part, func() bool {
		select {
		case <-p.exited:
			p.says(part)
			return true
		default:
			return strings.Contains(p.stdout.String()+p.stderr.String(), part)
		}
	})
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// eventsOf fails unless stdout is events and nothing else.
func (p *process) events() (events []orchestrator.Event) {
	p.u.t.Helper()
	for line := range strings.Lines(p.stdout.String()) {
		var e orchestrator.Event
		p.u.must(json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

func eventsOf[B orchestrator.Body](p *process) []B {
	p.u.t.Helper()
	var found []B
	for _, e := range p.events() {
		if b, ok := e.Body.(B); ok {
			found = append(found, b)
		}
	}
	return found
}

// ends wants an outcome, and that the stand-in got each delivered prompt once, intact, and nothing else.
func (p *process) ends(code int, outcome orchestrator.Outcome, rounds int) orchestrator.End {
	t := p.u.t
	t.Helper()
	p.exits(code)
	ends := eventsOf[orchestrator.End](p)
	end := ends[len(ends)-1]
	if end.Outcome != outcome || end.Rounds != rounds {
		t.Fatalf("%s after %d rounds, want %s after %d", end.Outcome, end.Rounds, outcome, rounds)
	}
	p.u.wantNoStrayInput(eventsOf[orchestrator.Prompt](p))
	return end
}

func (u *user) wantNoStrayInput(logged []orchestrator.Prompt) {
	u.t.Helper()
	u.cursor.Sync()
	got := u.cursor.Prompts()
	for i, prompt := range got {
		if slices.ContainsFunc(got[:i], func(earlier standin.Prompt) bool { return earlier.Text == prompt.Text }) {
			u.t.Errorf("a prompt came twice:\n%s", prompt.Text)
		}
	}
	for i, prompt := range logged {
		arrived := slices.ContainsFunc(got, func(p standin.Prompt) bool { return p.Text == prompt.Text })
		if !arrived && i < len(logged)-1 {
			u.t.Errorf("the prompt %s was lost or damaged", prompt.Marker)
		}
	}
	if c := u.cursor.Counts(); len(c.StrayKeys)+len(c.StrayPastes) > 0 {
		u.t.Errorf("stray keys %q and pastes %q", c.StrayKeys, c.StrayPastes)
	}
}

// writes is a turn in which the agent writes a file and claims success.
func writes(path, content string) standin.Turn {
	return standin.Turn{Steps: []standin.Step{
		{Think: 300 * time.Millisecond}, {Write: path, Content: content}, {Say: "Summary: I wrote " + path + ", and everything passes."},
	}}
}

func turns(turns ...standin.Turn) standin.Scenario { return standin.Scenario{Turns: turns} }
