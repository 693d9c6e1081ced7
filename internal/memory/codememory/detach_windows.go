package codememory

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached lets a process outlive the hook's console, and opens none of its own.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// maxPatchBytes fits into a command line of 32,767 characters, even if quoting doubles it and the prompt.
const maxPatchBytes = 10 << 10
