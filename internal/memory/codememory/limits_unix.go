//go:build unix

package codememory

// maxPatchBytes leaves room under Linux's 128 KB for one argument.
const maxPatchBytes = 100 << 10
