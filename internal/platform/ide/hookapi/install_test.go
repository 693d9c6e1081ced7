package hookapi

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
		"none":           {},
		"empty":          {"hooks.json": "{}", "mcp.json": `{"mcpServers":{}}`},
		"blank":          {"hooks.json": "", "mcp.json": "\n"},
		"open":           {"hooks.json": "{\n  \"version\": 1,\n  \"hooks\": {\n  }\n}\n", "mcp.json": "{\n}\n"},
		"last comment":   {"hooks.json": usersHooks + " // end"},
		"named after us": {"hooks.json": `{"version":1,"hooks":{"stop":[{"command":"./autocursor-notify.sh hook"},{"command":"/bin/autocursor_log hook"}]}}`},
		"bare":           {"hooks.json": `{"version":1}`, "mcp.json": "{}\n"},
		"comments":       {"hooks.json": usersHooks, "mcp.json": `{"mcpServers": {"db": {"url": "http://localhost/mcp"},}}`, "rules/own.mdc": "x"},
		"CRLF":           {"hooks.json": strings.ReplaceAll(usersHooks, "\n", "\r\n")},
	} {
		t.Run(name, func(t *testing.T) {
			s := setupWith(t, files)
			wantChanges(t, s.Uninstall, 0)
			wantChanges(t, s.Install, 3)
			wantChanges(t, s.Install, 0)
			if found, err := s.Inspect(); err != nil || !found.Complete || found.Program != s.Program || found.Fault != "" {
				t.Errorf("found %+v, %v", found, err)
			}
			s.Program = "/usr/bin/autocursor"
			wantChanges(t, s.Install, 2)
			parsed, err := hujson.Parse([]byte(filesOf(s)["hooks.json"] + "\n"))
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
		{"mcp.json": `{"mcpServers": 3}`}, {"mcp.json": strings.Repeat("[", 1<<20)}, {"hooks.json": "{\x00}\x00"},
	} {
		s := setupWith(t, files)
		if _, err := s.Install(); err == nil || !strings.Contains(err.Error(), ".json cannot be read") || !maps.Equal(filesOf(s), files) {
			t.Errorf("%.40q gives %v", files, err)
		}
	}
}

func TestAFileInUTF16KeepsItsContent(t *testing.T) {
	s := setupWith(t, map[string]string{"hooks.json": "\xff\xfe/\x00/\x00\x3a\x53\r\x00\n\x00{\x00}\x00"})
	wantChanges(t, s.Install, 3)
	wantChanges(t, s.Uninstall, 3)
	if got := filesOf(s)["hooks.json"]; got != "//区\r\n{}" {
		t.Errorf("hooks.json is %q", got)
	}
}

func TestWhatIsInstalled(t *testing.T) {
	s := setupWith(t, map[string]string{"hooks.json": "\uFEFF{}"})
	wantChanges(t, s.Install, 3)
	files := filesOf(s)
	for file, part := range map[string]string{
		"hooks.json":           `{"command":"'/opt/my tools/autocursor' hook","loop_limit":null,"timeout":3600}`,
		"mcp.json":             `"command":"/opt/code-memory-mcp","args":[],"env":{"CODE_MEMORY_NO_AUTOSTART":"1"}`,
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
		t.Setenv("CODE_MEMORY_BIN", value)
		if FindCodeMemory() != want {
			t.Errorf("with %q it is %q", value, FindCodeMemory())
		}
	}
}

func TestWhatVoidsTheFileIsToldOf(t *testing.T) {
	for hooks, want := range map[string]string{
		`"stop": [{"command": "curl http://localhost"}]`:   "// in a string",
		`"stop": [{"command": "ls a/**/b"}]`:               "/* in a string",
		`"onStop": []`:                                     `unknown event "onStop"`,
		`"stop": [{"command": "a"},]`:                      "trailing comma",
		`"workspaceOpen": [],`:                             "trailing comma",
		`"stop": [{"command": "a", "loop_limit": 0}]`:      "loop_limit",
		`"stop": [{"command": "a", "loop_limit": 1.5}]`:    "whole number",
		`"stop": [{"command": "a", "type": "shell"}]`:      "neither command nor prompt",
		`"stop": [{"command": "a", "type": "prompt"}]`:     "no prompt",
		`"stop": [{"command": "a", "matcher": ["a"]}]`:     "matcher",
		`"stop": [{"command": "a", "failClosed": "true"}]`: "failClosed",
		`"stop": [{"timeout": 5}]`:                         "no command",
		`"stop": [{"command": "ls a/* http:\/\/b"} ] `:     "",
		`"stop": [{"type": "prompt", "prompt": "Done?"}]`:  "",
	} {
		s := setupWith(t, map[string]string{"hooks.json": `{"hooks": {` + hooks + `}}`})
		wantChanges(t, s.Install, 3)
		if found, err := s.Inspect(); err != nil || !strings.Contains(found.Fault, want) || want == "" && found.Fault != "" {
			t.Errorf("%s gives %q, %v", hooks, found.Fault, err)
		}
	}
}

func TestOurToolsAreKnownByTheirServer(t *testing.T) {
	for want, calls := range map[bool][]Event{
		true: {
			{ToolName: "recall"}, {ToolName: "MCP:recall", MCPServer: "user-autocursor"},
			{ToolName: "run_status", Command: `"C:\my tools\autocursor.exe" mcp`},
			{ToolName: "codememory_retrieve", MCPServer: "mine", Command: "uvx code-memory-mcp"},
		},
		false: {
			{ToolName: "recall", MCPServer: "notes"}, {ToolName: "recall", URL: "http://localhost/mcp"},
			{ToolName: "run_checks", MCPServer: "autocursor", Command: "ci mcp"}, {ToolName: "deploy", MCPServer: "autocursor"},
			{ToolName: "codememory_retrieve", Command: "db-mcp"},
		},
	} {
		for _, e := range calls {
			if OwnTool(e) != want {
				t.Errorf("%s of %q, %q, %q: want %v", e.ToolName, e.MCPServer, e.Command, e.URL, want)
			}
		}
	}
}

func TestALinkVoidsOnlyAProjectsFile(t *testing.T) {
	s := setupWith(t, nil)
	if err := os.Symlink(t.TempDir(), s.path()); err != nil {
		t.Skip("no link can be made:", err)
	}
	wantChanges(t, s.Install, 3)
	for home, want := range map[string]bool{t.TempDir(): true, s.Root: false} {
		t.Setenv("HOME", home)
		t.Setenv("USERPROFILE", home)
		if found, err := s.Inspect(); err != nil || strings.Contains(found.Fault, "symbolic link") != want {
			t.Errorf("with the home %s: %+v, %v", home, found, err)
		}
	}
}
