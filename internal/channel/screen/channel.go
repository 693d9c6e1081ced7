// Package screen reaches Cursor as a person does: by looking at its window, and
// with the mouse, the keyboard and the clipboard.
package screen

import (
	"context"

	"github.com/autocursor/autocursor/cursor"
)

// Channel is a [cursor.Channel] by screen.
type Channel struct{ cursor.Channel }

// Open finds Cursor's window and its regions. It sends no input.
func Open(_ context.Context, opts Options) (*Channel, error) {
	if _, err := opts.Keys.parse(); err != nil {
		return nil, err
	}
	return nil, &SetupError{"the screen channel is not built yet", "try again later"}
}

// PointerInCorner reports whether the user has moved the pointer into a corner of the screen.
func (c *Channel) PointerInCorner() bool { return false }
