package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/memory"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

const running = `echo '{"installed": true, "running": true, "label": "watchd", "unit_path": null, "note": null}'`

// user stands in a subfolder of a repository, and has a code-memory that records its calls.
type user struct {
	*testing.T
	home, project string
	opts          Options
}

func newUser(t *testing.T, script string) *user {
	home, err := filepath.EvalSymlinks(t.TempDir())
	u := &user{T: t, home: home, project: filepath.Join(home, "my shop"), opts: Options{Scope: "user"}}
	u.must(err, os.MkdirAll(filepath.Join(u.project, ".git"), 0o700), os.Mkdir(filepath.Join(u.project, "src"), 0o700))
	u.write("config.yaml", "")
	u.write("code-memory", "#!/bin/sh\nprintf '%s|' \"$@\" >> \"$HOME/calls\"\n"+script)
	t.Chdir(filepath.Join(u.project, "src"))
	for name, value := range map[string]string{
		"HOME": home, "AUTOCURSOR_HOME": home, "PATH": home, "TERM": "xterm", "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": "",
		"CODE_MEMORY_BIN": "", "CODE_MEMORY_PROJECT": "shop",
	} {
		t.Setenv(name, value)
	}
	return u
}

func (u *user) must(errs ...error) {
	u.Helper()
	if err := errors.Join(errs...); err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, text string) {
	u.Helper()
	u.must(os.WriteFile(filepath.Join(u.home, name), []byte(text), 0o700))
}

// types installs the hooks in a terminal, and returns what that shows. With jsonOut, it gives --json.
func (u *user) types(answer string, jsonOut io.Writer) string {
	u.Helper()
	outer, inner, err := pty.Open()
	u.must(err)
	defer outer.Close()
	a := &cli.App{In: inner, Out: inner, Err: inner}
	if jsonOut != nil {
		a.Out, a.JSON = jsonOut, true
	}
	_, err = outer.WriteString(answer + "\n")
	u.must(err, Install(u.Context(), a, u.opts), inner.Close())
	shown, _ := io.ReadAll(outer) // a closed terminal ends in an error
	return string(shown)
}

// wants takes a part that begins with ! for one that must be absent. The hooks must be there in any case.
func (u *user) wants(shown, calls string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(shown, text) == absent {
			u.Errorf("want %q in:\n%s", part, shown)
		}
	}
	if got, _ := os.ReadFile(filepath.Join(u.home, "calls")); string(got) != calls {
		u.Errorf("code-memory got %q, want %q", got, calls)
	}
	root, err := u.opts.root()
	if err != nil || !textfile.Exists(filepath.Join(root, ".cursor", "hooks.json")) {
		u.Errorf("there are no hooks: %v", err)
	}
}

func (u *user) command() string { return "code-memory autostart install '" + u.project + "'" }

func callFor(dir string) string { return "autostart|install|" + dir + "|--json|" }

func TestTheWatcherIsInstalledOnlyAfterAYes(t *testing.T) {
	u := newUser(t, running)
	u.wants(u.types("", nil), "", "Install it for "+u.project+"? [y/N]", u.command())
	u.wants(u.types("y", nil), callFor(u.project), "installed already", "installed and running")
}

func TestHooksForAProjectOfferItsWatcher(t *testing.T) {
	u := newUser(t, "echo a line of its log\n"+running)
	u.opts = Options{Scope: "project"}
	u.wants(u.types("yes", nil), callFor(filepath.Join(u.project, "src")), "installed and running")
}

func TestWhereNobodyIsAskedTheCommandIsNamed(t *testing.T) {
	u := newUser(t, running)
	var out bytes.Buffer
	var result Result
	u.wants(u.types("y", &out), "", "![y/N]")
	u.must(json.Unmarshal(out.Bytes(), &result))
	if len(result.Wrote) != 3 || result.WatcherCommand != u.command() {
		t.Errorf("got %+v", result)
	}

	u.write("answers", "y\n")
	answers, err := os.Open(filepath.Join(u.home, "answers"))
	out.Reset()
	u.must(err, Install(t.Context(), &cli.App{In: answers, Out: &out, Err: &out}, u.opts), answers.Close())
	u.wants(out.String(), "", "![y/N]", u.command())

	t.Chdir(u.home)
	u.must(os.Mkdir(".git", 0o700))
	u.wants(u.types("y", nil), "", "![y/N]", "code-memory autostart install DIR")
}

func TestAFailureOfCodeMemoryIsOnlyAWarning(t *testing.T) {
	for _, c := range []struct{ script, says string }{
		{`printf %s '{"installed": false, "running": false, "note": "a linked\nworktree \u001b[2J"}'`, "it refused: a linked worktree"},
		{`printf 'Usage: …\n╭─ Error ─╮\n│ No such command. │\n╰─────────╯\n' >&2; exit 2`, "exit status 2: No such command.\r\n"},
		{`printf '\033]0;title\007 %0999999d' 1; exit 1`, "exit status 1: 000"},
		{`printf '\033[2Jdone'`, "not understood"},
		{`echo '{}'`, "not understood"},
		{`echo '{"installed": true, "running": false}'`, "it is not running"},
	} {
		u := newUser(t, c.script)
		u.wants(u.types("y", nil), callFor(u.project), c.says, u.command(), "!\x1b", "!"+strings.Repeat("0", 500), "!installed and running")
	}
}

func TestNoOfferWithoutTheProgramOrTheMemory(t *testing.T) {
	for name, change := range map[string]func(*user){
		"no program":    func(u *user) { u.must(os.Remove(filepath.Join(u.home, "code-memory"))) },
		"memory: false": func(u *user) { u.write("config.yaml", "memory: false") },
		"memory off": func(u *user) {
			u.must(memory.Store{StateDir: filepath.Join(u.home, "autocursor"), Workspace: u.project}.SetEnabled(u.Context(), false))
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, running)
			change(u)
			u.wants(u.types("y", nil), "", "!watcher")
		})
	}
}
