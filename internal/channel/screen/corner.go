package screen

import (
	"context"

	"github.com/autocursor/autocursor/internal/desktop"
	"github.com/autocursor/autocursor/internal/wait"
)

// AwaitCorner reports whether the user moves the pointer into a corner of the
// screen before ctx ends. It opens a desktop of its own, so it can run beside a Channel.
func AwaitCorner(ctx context.Context, open func() (desktop.Desktop, error)) bool {
	desk, err := open()
	if err != nil {
		return false
	}
	defer desk.Close()
	c := &Channel{desk: desk}
	c.hands.parked = c.inCorner()
	for wait.For(ctx, pollEvery) == nil {
		if c.PointerInCorner() {
			return true
		}
	}
	return false
}
