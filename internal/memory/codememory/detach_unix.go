//go:build unix

package codememory

import "syscall"

// detached lets a process outlive the hook's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// maxPatchBytes leaves room under Linux's 128 KB for one argument.
const maxPatchBytes = 100 << 10
