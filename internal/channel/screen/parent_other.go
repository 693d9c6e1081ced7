//go:build !darwin && !windows

package screen

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

// parentOf returns 0 if the system does not tell.
func parentOf(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // state, parent, …
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}
