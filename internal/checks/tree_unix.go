//go:build unix

package checks

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

const (
	binDir = "bin" // of a virtual environment
	// graceTime is how long processes get to tidy up before they are killed.
	graceTime = 2 * time.Second
)

// shellCommand prefers bash, because people and agents write `source`.
func shellCommand(line string) *exec.Cmd {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	return exec.Command(shell, "-c", line)
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()) // as a shell reports it
	}
	return state.ExitCode()
}

// startTree starts cmd in a session of its own, and returns a function that ends all it has started.
func startTree(cmd *exec.Cmd) (end func(), err error) {
	tag := "AUTOCURSOR_CHECK=" + rand.Text()
	cmd.Env = append(cmd.Env, tag)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := tree{cmd.Process.Pid, []byte(tag)}
	dismiss := t.guard()
	return func() {
		defer dismiss()
		if !t.signal(syscall.SIGTERM) {
			return
		}
		for deadline := time.Now().Add(graceTime); t.signal(0) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		for tries := 0; t.signal(syscall.SIGKILL) && tries < 50; tries++ { // one may have forked meanwhile
			time.Sleep(10 * time.Millisecond)
		}
	}, nil
}

// tree is a check's processes: its session, and those that left it but still carry its tag.
type tree struct {
	leader int
	tag    []byte
}

// signal reports whether any process was there to get it.
func (t tree) signal(sig syscall.Signal) bool {
	procs, err := os.ReadDir("/proc")
	if err != nil || len(procs) == 0 { // not Linux: the process group is all that can be found
		return syscall.Kill(-t.leader, sig) == nil
	}
	found := false
	for _, p := range procs {
		if pid, err := strconv.Atoi(p.Name()); err == nil && t.holds(p.Name()) {
			found = syscall.Kill(pid, sig) == nil || found
		}
	}
	return found
}

func (t tree) holds(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return false
	}
	// After the name in brackets: state, parent, group, session.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 4 || string(fields[0]) == "Z" {
		return false
	}
	if string(fields[3]) == strconv.Itoa(t.leader) {
		return true
	}
	env, _ := os.ReadFile("/proc/" + pid + "/environ") // another user's cannot be read, and is not ours
	return bytes.Contains(env, t.tag)
}

// guard starts a shell that kills the tree if this program dies without doing so, as on kill -9.
func (t tree) guard() (dismiss func()) {
	const script = `read _; kill -s KILL -- "-$1"
for f in $(grep -lsF "$2" /proc/[0-9]*/environ); do f=${f#/proc/}; kill -s KILL "${f%/environ}"; done`
	cmd := exec.Command("/bin/sh", "-c", script, "autocursor-guard", strconv.Itoa(t.leader), string(t.tag))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {} // the check can do without
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		lifeline.Close()
	}
}
