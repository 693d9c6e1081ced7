package agentcli

import (
	"context"
	"io"
)

// Step is a part of an install that takes time.
type Step int

// The steps, in their order.
const (
	Waiting Step = iota // for another install
	Downloading
	Unpacking
)

// readerFunc makes a function a reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// metered tells of a step's progress through r, and fails once ctx has ended.
func (in Installer) metered(ctx context.Context, step Step, r io.Reader) io.Reader {
	var done int64
	return readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		done += int64(n)
		in.Progress(step, done)
		return n, err
	})
}
