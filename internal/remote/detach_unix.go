//go:build unix

package remote

import "syscall"

// detached keeps Ctrl+C in the server's terminal from reaching a run.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
