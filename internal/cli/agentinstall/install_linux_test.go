package agentinstall

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/creack/pty"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/platform/ide/agentcli"
)

const (
	version = "2026.10.22-27dcf5f"
	works   = "#!/bin/sh\necho " + version + "\n"
)

// user has an empty home folder, and a server that offers an agent.
type user struct {
	*testing.T
	opts           Options
	home, launcher string
	downloads      atomic.Int32
}

func newUser(t *testing.T, agent string) *user {
	u := &user{T: t, home: filepath.Join(t.TempDir(), "my home")}
	u.launcher = agentcli.Launcher(filepath.Join(u.home, ".local", "state", "autocursor"))
	u.must(os.MkdirAll(filepath.Join(u.home, ".local", "bin"), 0o700), os.WriteFile(filepath.Join(u.home, "config.yaml"), nil, 0o600))
	t.Chdir(u.home)
	for name, value := range map[string]string{
		"HOME": u.home, "AUTOCURSOR_HOME": u.home, "PATH": u.home, "TERM": "xterm", "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": "", "CURSOR_API_KEY": "",
	} {
		t.Setenv(name, value)
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	u.must(w.AddFS(fstest.MapFS{"dist-package/cursor-agent": {Data: []byte(agent), Mode: 0o755}}), w.Close(), zipped.Close())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		u.downloads.Add(1)
		_, _ = w.Write(archive.Bytes())
	}))
	t.Cleanup(server.Close)
	sum := fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))
	u.opts = Options{GOOS: "linux", Build: &agentcli.Build{Version: version, URL: server.URL, Size: int64(archive.Len()), SHA256: sum}}
	return u
}

func (u *user) must(errs ...error) {
	u.Helper()
	if err := errors.Join(errs...); err != nil {
		u.Fatal(err)
	}
}

func (u *user) run(a *cli.App, code int) {
	u.Helper()
	if got := cli.Report(u.Context(), a.Err, Run(u.Context(), a, u.opts)); got != code {
		u.Fatalf("exit code %d, want %d: %v", got, code, a.Err)
	}
}

func (u *user) isTold(code int, parts ...string) {
	u.Helper()
	var out bytes.Buffer
	u.run(&cli.App{Out: &out, Err: &out}, code)
	for _, part := range parts {
		if !strings.Contains(out.String(), part) || strings.ContainsAny(out.String(), "\r\x1b") {
			u.Errorf("want %q, and only plain lines, in:\n%s", part, &out)
		}
	}
}

func (u *user) gets(code int, want Result, downloads int32) {
	u.Helper()
	var out bytes.Buffer
	var got Result
	u.run(&cli.App{Out: &out, Err: new(bytes.Buffer), JSON: true}, code)
	u.must(json.Unmarshal(out.Bytes(), &got))
	if got != want || u.downloads.Load() != downloads {
		u.Errorf("got %+v after %d downloads, want %+v after %d", got, u.downloads.Load(), want, downloads)
	}
}

func found(status Status, path string) Result {
	return Result{Status: status, Path: path, Build: version, SignIn: "'" + path + "' login"}
}

func TestItInstallsOnceAndSaysHowToSignIn(t *testing.T) {
	u := newUser(t, works)
	u.gets(0, found(Installed, u.launcher), 1)
	u.gets(0, found(Present, u.launcher), 1)
	u.isTold(0, "installed already", "'"+u.launcher+"' login", "CURSOR_API_KEY", "autocursor doctor --channel acp")
	t.Setenv("CURSOR_API_KEY", "a-key-of-cursors")
	u.isTold(0, "signs in with your CURSOR_API_KEY")

	u.must(os.Symlink(u.launcher, filepath.Join(u.home, "cursor-agent")))
	u.gets(0, found(Present, u.launcher), 1)
}

func TestTheUsersOwnAgentComesFirst(t *testing.T) {
	u := newUser(t, works)
	own := filepath.Join(u.home, ".local", "bin", "agent")
	u.must(os.WriteFile(own, []byte(works), 0o700))
	u.gets(0, found(Own, own), 0)
	u.isTold(0, "runs use yours", own)

	u.must(os.WriteFile(own, []byte("#!/bin/sh\necho another tool 1.0\n"), 0o700))
	u.gets(0, found(Installed, u.launcher), 1)
}

func TestItWarnsIfRunsUseAnotherAgent(t *testing.T) {
	u := newUser(t, works)
	u.must(os.WriteFile(filepath.Join(u.home, "config.yaml"), []byte("acp: {command: [opencode, acp]}"), 0o600))
	u.isTold(0, "Installed", "runs will not use this agent", "opencode")
}

func TestAnAgentThatDoesNotStartIsQuotedAndNotKept(t *testing.T) {
	u := newUser(t, "#!/bin/sh\nprintf '\\033[2Jlibc is too old' >&2\nexit 1\n")
	u.isTold(1, "does not start on this computer", "libc is too old", "Nothing was installed")
	if _, err := os.Lstat(filepath.Dir(u.launcher)); err == nil {
		t.Error("its folder is left")
	}
}

func TestElsewhereItGivesCursorsInstructions(t *testing.T) {
	u := newUser(t, works)
	u.opts = Options{GOOS: "darwin"}
	u.gets(2, Result{Status: Manual, Install: "curl https://cursor.com/install -fsS | bash"}, 0)
	u.opts = Options{GOOS: "windows"}
	u.isTold(2, "irm 'https://cursor.com/install?win32=true' | iex", "agent login")
}

func TestATerminalGetsABarThatIsTakenAway(t *testing.T) {
	u := newUser(t, works)
	outer, inner, err := pty.Open()
	u.must(err)
	defer outer.Close()
	shown := make(chan []byte)
	go func() {
		data, _ := io.ReadAll(outer) // a closed terminal ends in an error
		shown <- data
	}()
	u.run(&cli.App{Out: inner, Err: inner}, 0)
	u.must(inner.Close())
	if text := string(<-shown); !strings.Contains(text, "  0%") || !strings.Contains(text, "100%") || !strings.Contains(text, "\r\x1b[KInstalled") {
		t.Errorf("it shows %q", text)
	}
}
