//go:build unix && !darwin

package proctree

// parentOf returns 0 if the system does not tell.
func parentOf(pid int) int {
	k, _ := parseStat(procFile(pid, "stat"))
	return k.parent
}
