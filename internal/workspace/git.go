package workspace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// gitCommand returns git in dir, deaf to the variables of a repository that we may have been started from.
func gitCommand(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "core.quotepath=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	cmd.Env = append(append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"), env...)
	return cmd
}

var storeSettings = []string{
	"-c", "core.looseCompression=1",
	// Git for Windows otherwise stops at a path of 260 characters.
	"-c", "core.longpaths=true",
	// A checkpoint must outlast a power cut.
	"-c", "core.fsync=loose-object,reference", "-c", "core.fsyncMethod=batch",
	// Elsewhere, a name such as git~1 is an ordinary one, which git would pass over.
	"-c", fmt.Sprint("core.protectNTFS=", runtime.GOOS == "windows"),
}

// git returns a command on our own store. The user's settings do not reach it,
// so no filter, hook or line-end conversion runs.
func (w *Workspace) git(ctx context.Context, args ...string) *exec.Cmd {
	return gitCommand(ctx, w.dir, []string{
		"GIT_DIR=" + w.store, "GIT_WORK_TREE=" + w.dir, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_LITERAL_PATHSPECS=1",
	}, slices.Concat(storeSettings, args)...)
}

func outputOf(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// startOf returns at most limit bytes of what cmd prints.
func startOf(cmd *exec.Cmd, limit int64) (string, error) {
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	out, _ := io.ReadAll(io.LimitReader(stdout, limit)) // Wait reports a failure
	if int64(len(out)) == limit {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return string(out), nil
	}
	return string(out), cmd.Wait()
}

// withPaths gives cmd a list of paths on its standard input.
func withPaths(cmd *exec.Cmd, paths []string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(strings.Join(paths, "\x00") + "\x00")
	return cmd
}

func splitNul(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
