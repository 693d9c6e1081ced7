package hookfiles

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

func setupWith(t *testing.T, files map[string]string) Setup {
	s := Setup{Root: t.TempDir(), Program: "/opt/my tools/autocursor", GOOS: "linux", CodeMemory: "/opt/code-memory-mcp"}
	for name, text := range files {
		if err := (edit{path: s.path(name), content: []byte(text)}).apply(); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func filesOf(s Setup) map[string]string {
	files := map[string]string{}
	root := os.DirFS(s.path())
	_ = fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := fs.ReadFile(root, name); err == nil {
			files[name] = string(data)
		}
		return nil
	})
	return files
}

func wantChanges(t *testing.T, change func() ([]Change, error), n int) {
	t.Helper()
	if changes, err := change(); err != nil || len(changes) != n {
		t.Fatalf("the changes are %v, %v; want %d", changes, err, n)
	}
}

const usersHooks = `// mine
{
	"version": 1, /* kept */
	"hooks": {
		"stop": [ // first
			{"command": "./notify.sh hook"} // last
		],
		"afterFileEdit": []
	}
}`

func TestUninstallLeavesTheFilesAsTheyWere(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"none":     {},
		"empty":    {"hooks.json": "{}", "mcp.json": `{"mcpServers":{}}`},
		"bare":     {"hooks.json": `{"version":1}`, "mcp.json": "{}\n"},
		"comments": {"hooks.json": usersHooks, "mcp.json": `{"mcpServers": {"db": {"url": "http://localhost/mcp"},}}`, "rules/own.mdc": "x"},
		"CRLF":     {"hooks.json": strings.ReplaceAll(usersHooks, "\n", "\r\n")},
	} {
		t.Run(name, func(t *testing.T) {
			s := setupWith(t, files)
			wantChanges(t, s.Uninstall, 0)
			wantChanges(t, s.Install, 3)
			wantChanges(t, s.Install, 0)
			if found, err := s.Inspect(); err != nil || !found.Complete || found.Program != s.Program {
				t.Errorf("found %+v, %v", found, err)
			}
			s.Program = "/usr/bin/autocursor"
			wantChanges(t, s.Install, 2)
			parsed, err := hujson.Parse([]byte(filesOf(s)["hooks.json"]))
			if err != nil || decode[struct{ Version int }](parsed).Version != 1 || strings.Count(parsed.String(), "autocursor hook") != len(events) {
				t.Errorf("%v in:\n%s", err, parsed)
			}
			wantChanges(t, s.Uninstall, 3)
			if got := filesOf(s); !maps.Equal(got, files) {
				t.Errorf("the files are now %q", got)
			}
		})
	}
}

func TestAFileThatCannotBeReadStopsEveryChange(t *testing.T) {
	for _, files := range []map[string]string{
		{"hooks.json": `{"version": 1`}, {"hooks.json": `[]`}, {"hooks.json": `{"hooks": []}`}, {"hooks.json": `{"hooks": {"stop": {}}}`},
		{"mcp.json": `{"mcpServers": 3}`}, {"mcp.json": strings.Repeat("[", 1<<20)},
	} {
		s := setupWith(t, files)
		if _, err := s.Install(); err == nil || !strings.Contains(err.Error(), ".json cannot be read") || !maps.Equal(filesOf(s), files) {
			t.Errorf("%.40q gives %v", files, err)
		}
	}
}

func TestWhatIsInstalled(t *testing.T) {
	s := setupWith(t, map[string]string{"hooks.json": "\uFEFF{}"})
	wantChanges(t, s.Install, 3)
	files := filesOf(s)
	for file, part := range map[string]string{
		"hooks.json":           `{"command":"'/opt/my tools/autocursor' hook","loop_limit":null,"timeout":3600}`,
		"mcp.json":             `"command":"/opt/code-memory-mcp","args":[]`,
		"rules/autocursor.mdc": "`run_checks`",
	} {
		if !strings.Contains(files[file], part) || strings.HasPrefix(files[file], "\uFEFF") {
			t.Errorf("%s is:\n%s", file, files[file])
		}
	}
	s = setupWith(t, map[string]string{"rules/autocursor.mdc": "my own"})
	s.NoMCP = true
	wantChanges(t, s.Install, 1)
	wantChanges(t, s.Uninstall, 1)
}

func TestCommandsAreQuotedAndRecognised(t *testing.T) {
	for _, c := range [][3]string{
		{"linux", "/bin/autocursor", "/bin/autocursor hook"},
		{"darwin", "/it's/*/autocursor", `'/it'\''s/*/autocursor' hook`},
		{"windows", `C:\bin\autocursor.exe`, `C:\bin\autocursor.exe hook`},
		{"windows", `C:\Program Files\autocursor.exe`, `"C:\Program Files\autocursor.exe" hook`},
	} {
		entry := hujson.Value{Value: hookEntry("stop", commandLine(c[1], c[0]))}
		if program, ours := programOf(entry, ""); commandLine(c[1], c[0]) != c[2] || program != c[1] || !ours || strings.Contains(entry.String(), "/*") {
			t.Errorf("%s is written %s, and read as %s", c[1], entry, program)
		}
	}
}

func TestCodeMemoryIsFoundByItsVariable(t *testing.T) {
	self, _ := os.Executable()
	t.Setenv("PATH", t.TempDir())
	for value, want := range map[string]string{"": "", filepath.Join(t.TempDir(), "gone"): "", self: memoryMCP} {
		if t.Setenv("CODE_MEMORY_BIN", value); FindCodeMemory() != want {
			t.Errorf("with %q it is %q", value, FindCodeMemory())
		}
	}
}
