package remote

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached keeps Ctrl+C in the server's console from reaching a run.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
