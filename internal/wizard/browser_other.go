//go:build !unix

package wizard

import "os/exec"

// detach has nothing to do, because the system starts the browser.
func detach(*exec.Cmd) {}
