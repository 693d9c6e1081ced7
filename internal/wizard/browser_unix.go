//go:build unix

package wizard

import (
	"os/exec"
	"syscall"
)

// detach keeps a Ctrl+C from closing the user's browser, and a text browser from taking the terminal.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
