package screen

import (
	"context"
	"testing"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/vision"
)

// SecondOpinion asks the reader again now, where the channel would wait until it is due.
func (c *Channel) SecondOpinion(ctx context.Context, of vision.Reader) (vision.Reading, error) {
	defer func(reader vision.Reader) { c.opts.Reader = reader }(c.opts.Reader)
	c.opts.Reader = of
	return c.secondOpinion(ctx)
}

// SaysIdle is a model that does not look.
type SaysIdle struct{}

func (SaysIdle) Read(context.Context, vision.Frame) (vision.Reading, error) {
	return vision.Reading{Status: cursor.Idle}, nil
}

func TestWithoutOCROneIdleDoesNotOverturnABusy(t *testing.T) {
	c := &Channel{opts: Options{Reader: SaysIdle{}, Note: func(cursor.Note) {}}}
	c.memory.reading.Status = cursor.Generating
	for _, want := range []cursor.Status{cursor.Generating, cursor.Idle} {
		if r, err := c.secondOpinion(t.Context()); err != nil || r.Status != want {
			t.Fatalf("the status is %s (%v), want %s", r.Status, err, want)
		}
	}
}
