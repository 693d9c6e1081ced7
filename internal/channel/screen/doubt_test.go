package screen

import (
	"context"
	"testing"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/vision"
)

type saysIdle struct{}

func (saysIdle) Read(context.Context, vision.Frame) (vision.Reading, error) {
	return vision.Reading{Status: cursor.Idle}, nil
}

func TestWithoutOCROneIdleDoesNotOverturnABusy(t *testing.T) {
	c := &Channel{opts: Options{Reader: saysIdle{}, Note: func(cursor.Note) {}}}
	c.memory.reading.Status = cursor.Generating
	for _, want := range []cursor.Status{cursor.Generating, cursor.Idle} {
		if r, err := c.secondOpinion(t.Context()); err != nil || r.Status != want {
			t.Fatalf("the status is %s (%v), want %s", r.Status, err, want)
		}
	}
}
