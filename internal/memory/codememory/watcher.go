package codememory

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/text/prose"
)

const (
	// keptBytes is the end of the program's output that is read, and shownBytes the most of it in a message.
	keptBytes  = 64 << 10
	shownBytes = 400
)

// InstallWatcher has the program watch the workspace from each login on, and reports whether it does so now.
// It may be repeated. An error can hold the program's own words.
func (c Client) InstallWatcher(ctx context.Context) (running bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("it gave no answer in %.0f minutes", callTimeout.Minutes()))
	defer cancel()
	var stdout, stderr tail
	cmd := exec.CommandContext(ctx, c.Program, "autostart", "install", c.Workspace, "--json") // this one refuses --project
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Workspace, &stdout, &stderr
	cmd.WaitDelay = time.Second // a watcher that it starts may keep the pipes
	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return readWatcher(stdout.lastLine())
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	default:
		return false, withWords(err.Error(), cmp.Or(stderr.lastLine(), stdout.lastLine()))
	}
}

// readWatcher does not trust the exit code, which is 0 also where the program refuses a folder.
func readWatcher(line string) (running bool, err error) {
	var answer struct {
		Installed *bool
		Running   bool
		Note      string
	}
	if json.Unmarshal([]byte(line), &answer) != nil || answer.Installed == nil {
		return false, withWords("its answer was not understood", line)
	}
	if !*answer.Installed {
		return false, withWords("it refused", answer.Note)
	}
	return answer.Running, nil
}

// withWords adds what the program said to a cause, on one short line.
func withWords(cause, words string) error {
	if words = strings.Join(strings.Fields(words), " "); words != "" {
		cause += ": " + prose.Clip(words, shownBytes)
	}
	return errors.New(cause)
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptBytes):]
	return len(p), nil
}

// lastLine passes over the frame that the program draws around an error.
func (t *tail) lastLine() string {
	const frame = "─│╭╮╰╯ \t\r\n"
	text := bytes.TrimRight(*t, frame)
	return strings.TrimLeft(string(text[bytes.LastIndexByte(text, '\n')+1:]), frame)
}
