package hookapi

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/autocursor/autocursor/internal/text/lazy"
)

// Our entries in mcp.json. The second is so named that one of the user's own is never taken for it.
const (
	ownServer    = "autocursor"
	memoryServer = "autocursor-code-memory"
	memoryMCP    = "code-memory-mcp"
)

type server struct {
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// FindCodeMemory returns the MCP server of the program code-memory, or "" if that program is absent.
func FindCodeMemory() string {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CODE_MEMORY_BIN"), "code-memory"))
	if err != nil {
		return ""
	}
	for _, candidate := range []string{filepath.Join(filepath.Dir(program), memoryMCP), memoryMCP} {
		if found, err := exec.LookPath(candidate); err == nil {
			if found, err = filepath.Abs(found); err == nil { // Cursor's PATH is not the terminal's
				return found
			}
		}
	}
	return memoryMCP
}

func (s Setup) addServers(d *document) error {
	servers, err := d.section("mcpServers")
	if err != nil {
		return err
	}
	registered := slices.ContainsFunc(servers.Members, func(m hujson.ObjectMember) bool {
		theirs := decode[server](m.Value)
		return nameOf(m) != memoryServer && strings.Contains(theirs.Command+" "+strings.Join(theirs.Args, " "), memoryMCP)
	})
	if s.CodeMemory != "" && !registered {
		// Without the variable it installs its watcher in every repository, whatever the user has answered.
		d.setServer(servers, memoryServer, server{"stdio", s.CodeMemory, []string{}, map[string]string{"CODE_MEMORY_NO_AUTOSTART": "1"}})
	}
	d.setServer(servers, ownServer, server{"stdio", s.Program, []string{"mcp"}, nil})
	return nil
}

// setServer keeps whatever the user has added to our entry.
func (d *document) setServer(servers *hujson.Object, name string, want server) {
	have := member(servers, name)
	if have == nil {
		d.put(servers, 2, name, entryOf(want))
		return
	}
	entry, ok := have.Value.(*hujson.Object)
	if !ok || member(entry, "command") == nil {
		have.Value = entryOf(want)
	} else if decode[server](*have).Command != want.Command {
		member(entry, "command").Value = entryOf(want.Command)
	}
}

func removeServers(d *document) error {
	if remove(d.object("mcpServers"), func(m hujson.ObjectMember) bool { return nameOf(m) == ownServer || nameOf(m) == memoryServer }) {
		d.removeLeftovers("mcpServers", "")
	}
	return nil
}

var (
	// scopePrefix is what Cursor may put before a server's name.
	scopePrefix   = lazy.MustCompile(`^(?:user-|project-\d+-.*?-)`)
	memoryCommand = lazy.MustCompile(`(?:^|[/\\ ])` + memoryMCP + `(?:\.exe)?["']?(?: |$)`)
)

// OwnTool reports whether an MCP call is to a tool that Install gives the agent. Any server may have a tool
// of the same name, so the server's command decides, or else its name.
func OwnTool(e Event) bool {
	named := func(names ...string) bool {
		name := cmp.Or(e.Command, e.MCPServer) // a command may be no more than the name
		return name == "" || slices.Contains(names, strings.TrimPrefix(name, scopePrefix.FindString(name)))
	}
	switch tool := strings.TrimPrefix(e.ToolName, "MCP:"); {
	case e.URL != "":
		return false
	case slices.Contains([]string{"recall", "run_checks", "run_status"}, tool):
		program := strings.Trim(strings.TrimSuffix(e.Command, " mcp"), `"'`)
		self, _ := os.Executable() // without it there is still the name
		return named(ownServer) || ownName.MatchString(program) || program != "" && program == self
	case strings.HasPrefix(tool, "codememory_"):
		return named(memoryServer, "code-memory") || memoryCommand.MatchString(e.Command)
	}
	return false
}
