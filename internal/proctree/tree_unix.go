//go:build unix

package proctree

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Start starts cmd, whose Env must be set, in a session of its own. Calling end, or our own death, ends all it has started.
func Start(cmd *exec.Cmd) (end func(), err error) {
	tag := "AUTOCURSOR_TREE=" + rand.Text()
	cmd.Env = append(cmd.Env, tag)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	t := tree{cmd.Process.Pid, []byte(tag), map[int]bool{cmd.Process.Pid: true}}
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

// tree is a program's processes. One that leaves the program's session is known by
// its parent or, once it is an orphan, by the tag in its environment.
type tree struct {
	leader   int
	tag      []byte
	sessions map[int]bool // all found so far, because parents die first
}

// signal reports whether any process was there to get it.
func (t tree) signal(sig syscall.Signal) bool {
	all := liveProcesses()
	if len(all) == 0 { // not Linux: the process group is all that can be found
		return syscall.Kill(-t.leader, sig) == nil
	}
	t.findSessions(all)
	found := false
	for pid, p := range all {
		if t.sessions[p.session] {
			found = syscall.Kill(pid, sig) == nil || found
		}
	}
	return found
}

func (t tree) findSessions(all map[int]kin) {
	for pid, p := range all {
		if !t.sessions[p.session] && bytes.Contains(procFile(pid, "environ"), t.tag) {
			t.sessions[p.session] = true
		}
	}
	for grown := true; grown; {
		grown = false
		for _, p := range all {
			if parent, ok := all[p.parent]; ok && t.sessions[parent.session] && !t.sessions[p.session] {
				t.sessions[p.session], grown = true, true
			}
		}
	}
}

// kin is where a process belongs.
type kin struct{ parent, session int }

// liveProcesses returns every process by its id, or none where there is no /proc.
func liveProcesses() map[int]kin {
	entries, _ := os.ReadDir("/proc")
	all := map[int]kin{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// After the name in brackets: state, parent, group, session. Session 0 is
		// outside this container, and so none of ours.
		stat := procFile(pid, "stat")
		if f := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(f) >= 4 && f[0] != "Z" && f[3] != "0" {
			parent, _ := strconv.Atoi(f[1]) // the kernel writes numbers
			session, _ := strconv.Atoi(f[3])
			all[pid] = kin{parent, session}
		}
	}
	return all
}

// procFile is empty for a process that has ended or is another user's.
func procFile(pid int, name string) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + name)
	return data
}

// guard starts a shell that kills the tree if this program dies without doing so, as on kill -9.
func (t tree) guard() (dismiss func()) {
	const script = `read _; kill -s KILL -- "-$1"
for f in $(grep -lsF "$2" /proc/[0-9]*/environ); do f=${f#/proc/}; kill -s KILL "${f%/environ}"; done`
	cmd := exec.Command("/bin/sh", "-c", script, "autocursor-guard", strconv.Itoa(t.leader), string(t.tag))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {} // the program can do without
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		lifeline.Close()
	}
}

// Detached starts a program that outlives us, and that Ctrl+C in our terminal does not reach.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
