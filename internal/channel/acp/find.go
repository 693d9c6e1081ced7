package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/platform/ide/agentcli"
	"github.com/autocursor/autocursor/internal/platform/process"
	"github.com/autocursor/autocursor/internal/text/lazy"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

// CursorAgent is the name that stands for Cursor's agent in a command, wherever that is installed.
const CursorAgent = "cursor-agent"

const versionTimeout = 30 * time.Second

var buildNumber = lazy.MustCompile(`(?m)^\d{4}\.\d\d\.\d\d-\S+`)

// program is an agent that was found.
type program struct {
	path  string
	argv  []string // what starts it
	build string   // "" unless it is known to be Cursor's
}

func (p program) String() string {
	if p.build == "" {
		return p.path
	}
	return p.path + ", build " + p.build
}

func (p program) command(opts Options, args ...string) *exec.Cmd {
	cmd := exec.Command(p.argv[0], slices.Concat(p.argv[1:], args)...)
	cmd.Dir = opts.Workspace
	// With Git Bash's MSYSTEM, Cursor's hooks fail and block its tools.
	cmd.Env = slices.DeleteFunc(append([]string{}, opts.Env...), func(v string) bool { return strings.HasPrefix(v, "MSYSTEM=") })
	return cmd
}

// run runs the program to its end, or to that of ctx, and leaves no process.
func (p program) run(ctx context.Context, opts Options, out io.Writer, args ...string) error {
	cmd := p.command(opts, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, out, exitTimeout
	endTree, err := process.Start(cmd)
	if err != nil {
		return err
	}
	return process.Wait(ctx, cmd, endTree)
}

func find(ctx context.Context, opts Options) (program, error) {
	if wanted := opts.Command[0]; wanted != CursorAgent {
		p, err := programAt(wanted)
		if err != nil {
			return p, &SetupError{fmt.Sprintf("the agent %s was not found", wanted), "install it, or correct acp.command in config.yaml"}
		}
		return p, nil
	}
	places := usualPlaces()
	if opts.Fallback != "" {
		places = append(places, opts.Fallback)
	}
	p, others := firstOfCursors(ctx, opts, places)
	if p.build != "" || ctx.Err() != nil {
		return p, ctx.Err()
	}
	cause := "Cursor's command-line agent, cursor-agent, was not found"
	if len(others) > 0 {
		cause += " (" + strings.Join(others, " and ") + " gave no build number of Cursor's)"
	}
	how := "from https://cursor.com/cli and run `cursor-agent login`"
	if agentcli.Pinned(runtime.GOOS, runtime.GOARCH) != nil {
		how = "with `autocursor agent install`"
	}
	return program{}, &SetupError{cause, "install it " + how + ", or name another agent in acp.command"}
}

// FindUsersAgent returns the agent of Cursor's that the user has installed, or "" twice.
func FindUsersAgent(ctx context.Context, env []string) (path, build string) {
	p, _ := firstOfCursors(ctx, Options{Env: env}, usualPlaces())
	return p.path, p.build
}

// TryAgent returns an error unless a run would take the program at path for Cursor's agent.
func TryAgent(ctx context.Context, path string, env []string) error {
	_, err := program{path: path, argv: []string{path}}.askBuild(ctx, Options{Env: env})
	return err
}

// firstOfCursors also returns the programs before it, which are not Cursor's or do not work.
func firstOfCursors(ctx context.Context, opts Options, places []string) (found program, others []string) {
	for _, place := range places {
		p, err := programAt(place)
		if err != nil || ctx.Err() != nil || slices.Contains(others, p.path) {
			continue
		}
		if p.build, err = p.askBuild(ctx, opts); err == nil {
			return p, others
		}
		others = append(others, p.path)
	}
	return program{}, others
}

func (p program) askBuild(ctx context.Context, opts Options) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	var output tail
	err := p.run(ctx, opts, &output, "--version")
	said := strings.TrimSpace(output.String())
	switch build := buildNumber.FindString(output.String()); {
	case build != "": // however it has ended
		return build, nil
	case said != "":
		return "", errors.New("--version says: " + prose.Clip(said, tailBytes))
	}
	return "", cmp.Or(err, errors.New("--version says nothing"))
}

// usualPlaces has the name agent last, because other tools use it too.
func usualPlaces() []string {
	var places []string
	for _, file := range []string{CursorAgent, "agent"} {
		places = append(places, file)
		if home, err := os.UserHomeDir(); err == nil {
			places = append(places, filepath.Join(home, ".local", "bin", file))
		}
		if local := os.Getenv("LOCALAPPDATA"); local != "" && runtime.GOOS == "windows" {
			places = append(places, filepath.Join(local, CursorAgent, file))
		}
	}
	return places
}

func programAt(place string) (program, error) {
	path, err := exec.LookPath(place)
	if err == nil {
		path, err = filepath.Abs(path) // it is started in another folder
	}
	return program{path: path, argv: resolveShim(path)}, err
}

// resolveShim finds what Cursor's .cmd file on Windows would start: the newest build, or else its script.
func resolveShim(path string) []string {
	dir, file := filepath.Split(path)
	if !strings.EqualFold(file, CursorAgent+".cmd") && !strings.EqualFold(file, "agent.cmd") {
		return []string{path}
	}
	builds, _ := os.ReadDir(filepath.Join(dir, "versions")) // sorted by name, and so by date
	for _, build := range slices.Backward(builds) {
		node, index := filepath.Join(dir, "versions", build.Name(), "node.exe"), filepath.Join(dir, "versions", build.Name(), "index.js")
		if buildNumber.MatchString(build.Name()) && textfile.Exists(node) && textfile.Exists(index) {
			return []string{node, index}
		}
	}
	if script := filepath.Join(dir, CursorAgent+".ps1"); textfile.Exists(script) {
		return []string{"powershell.exe", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", script}
	}
	return []string{path}
}
