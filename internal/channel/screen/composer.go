package screen

import (
	"cmp"
	"context"
	"errors"
	"image"
	"strings"
	"time"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/desktop"
	"github.com/autocursor/autocursor/internal/pixels"
	"github.com/autocursor/autocursor/internal/prose"
	"github.com/autocursor/autocursor/vision"
)

// Copying an empty composer has no effect to wait for, so these are how long no
// effect must last. The microphone already says that it is empty.
const (
	copyPatienceEmpty = 60 * time.Millisecond
	copyPatience      = 600 * time.Millisecond
)

// pastePatience is how long Cursor may take to fetch and show a paste.
const pastePatience = 15 * time.Second

const noComposer = "the composer is not in view; a dialog may cover it"

// focusComposer clicks into the composer, and returns how its text looked before.
func (c *Channel) focusComposer() (*image.RGBA, error) {
	c.look()
	box, ok := c.textBox()
	if !ok {
		return nil, notReady(noComposer)
	}
	before, err := c.desk.Capture(box, nil)
	if err != nil {
		return nil, err
	}
	return before, c.click(pixels.Middle(box))
}

// changedSince reports whether the area of an earlier capture looks different now.
func (c *Channel) changedSince(before *image.RGBA) (bool, error) {
	now, err := c.desk.Capture(before.Rect, nil)
	return err == nil && differs(before, now), err
}

// copyAll selects and copies the text that has the focus, and leaves it selected.
// The clipboard must hold an offer of ours: the copy shows by replacing that.
func (c *Channel) copyAll(ctx context.Context, patience time.Duration) (string, error) {
	if err := c.press(c.keys.selectAll, c.keys.copy); err != nil {
		return "", err
	}
	var interrupted error
	copied, err := happens(ctx, patience, func() (bool, error) {
		if interrupted == nil { // even then, the copy must not pass for the user's
			interrupted = c.nudge()
		}
		return c.desk.Offered().Replaced, nil
	})
	if !copied {
		return "", cmp.Or(err, interrupted)
	}
	return c.desk.Take(ctx)
}

// composerText returns what the composer holds, and leaves that selected. It
// leaves keep on the clipboard, so a paste that is late still gets that.
func (c *Channel) composerText(ctx context.Context, keep string) (string, error) {
	before, err := c.focusComposer()
	if err != nil {
		return "", err
	}
	patience := copyPatience
	switch {
	case c.hands.unsent: // taken for empty, the composer would get the prompt twice
		patience = effectPatience
	case c.view.glance.Icon == vision.Microphone:
		patience = copyPatienceEmpty
	}
	if err := c.desk.Offer(ctx, keep); err != nil {
		return "", err
	}
	text, err := c.copyAll(ctx, patience)
	if err == nil && text == "" && c.view.glance.Icon != vision.Microphone {
		// A selection that shows is text, however slow the copy is.
		if selected, _ := c.changedSince(before); selected {
			text, err = c.lateCopy(ctx)
		}
	}
	if err != nil {
		return "", err
	}
	if c.hands.unsent = len(cursor.FindMarkers(text)) > 0; strings.TrimSpace(text) == "" {
		return "", nil
	}
	// Text that is selected shows it. If none does, the keys went to something else.
	err = until(ctx, effectPatience/2, func() (bool, error) { return c.changedSince(before) })
	if err != nil && len(cursor.FindMarkers(text)) > 0 && c.view.glance.Icon == vision.Arrow {
		return text, ctx.Err() // an attempt that was cut short left it selected
	}
	return text, orNotReady(err, "the composer does not take the focus; a dialog may be open")
}

func (c *Channel) lateCopy(ctx context.Context) (string, error) {
	copied, err := happens(ctx, copyPatience, func() (bool, error) { return c.desk.Offered().Replaced, nil })
	if !copied {
		return "", err
	}
	return c.desk.Take(ctx)
}

// draftError leaves the user's text as it was, with the caret at its end.
func (c *Channel) draftError() error {
	return cmp.Or(c.press(c.keys.deselect), cursor.ErrDraft)
}

// fill leaves the prompt, and nothing else, in the focused composer.
func (c *Channel) fill(ctx context.Context, marker cursor.Marker, prompt string) error {
	held, err := c.composerText(ctx, prompt)
	if err != nil {
		return err
	}
	clearing := c.keys.deselect // a draft that went unnoticed is added to, never replaced
	switch {
	case held == prompt:
		return c.press(c.keys.deselect)
	case marker.Replaces(held, prompt):
		clearing = c.keys.erase
	case held != "":
		return c.draftError()
	}
	box, _ := c.textBox()
	before, err := c.desk.Capture(box, nil)
	if err != nil {
		return err
	}
	if err := c.press(clearing, c.keys.paste); err != nil {
		return err
	}
	c.hands.unsent = true
	return c.confirmPaste(ctx, marker, prompt, before)
}

// confirmPaste waits for the paste to show, and reads it back.
func (c *Channel) confirmPaste(ctx context.Context, marker cursor.Marker, prompt string, before *image.RGBA) error {
	var held string
	var fetched, swapped bool
	err := until(ctx, pastePatience, func() (bool, error) {
		if err := c.nudge(); err != nil {
			return false, err
		}
		offer := c.desk.Offered()
		fetched, swapped = fetched || offer.Fetched, swapped || offer.Replaced
		shown, err := c.changedSince(before)
		if !shown || !fetched && !swapped {
			return false, err
		}
		// What shows may be only the erasing, and Chromium drops a paste if the
		// clipboard is taken anew while it reads. So an offer that stands is left alone.
		if offer.Replaced {
			if err := c.desk.Offer(ctx, prompt); err != nil {
				return false, err
			}
		}
		held, err = c.copyAll(ctx, effectPatience/2)
		return strings.TrimSpace(held) != "", err
	})
	switch {
	case err != nil:
		if !fetched && !swapped {
			c.outwaitPaste(ctx, err)
		}
		return orNotReady(err, "the paste did not reach the composer; a dialog may be open")
	case prose.Same(held, prompt):
		return c.press(c.keys.deselect)
	case marker.Owns(held):
		return cmp.Or(c.press(c.keys.erase), errPasteDamaged)
	case swapped: // somebody copied at the wrong moment, and Cursor got that
		return cmp.Or(c.press(c.keys.undo), errPasteDamaged)
	case strings.Contains(held, marker.String()):
		return cmp.Or(c.press(c.keys.undo), c.draftError())
	}
	return c.draftError()
}

// rehearse is a send up to its last key, and then takes the text out again.
func (c *Channel) rehearse(ctx context.Context, marker cursor.Marker, text string) error {
	if _, err := c.atRest(ctx); err != nil {
		return err
	}
	if err := c.fill(ctx, marker, text); err != nil {
		return err
	}
	for range maxAttempts {
		held, err := c.composerText(ctx, text)
		switch {
		case err != nil || held == "":
			return err
		case !prose.Same(held, text):
			return c.draftError()
		}
		if err := c.press(c.keys.erase); err != nil {
			return err
		}
		c.hands.unsent = false
	}
	return notReady("the text that was pasted is still in the composer: remove it")
}

var errPasteDamaged = notReady("the prompt did not arrive intact in the composer")

// pasteInto pastes text, and waits until it has been fetched and the area shows a change.
func (c *Channel) pasteInto(ctx context.Context, area image.Rectangle, text string, paste desktop.Chord) error {
	before, err := c.desk.Capture(area, nil)
	if err != nil {
		return err
	}
	if err := c.desk.Offer(ctx, text); err != nil {
		return err
	}
	if err := c.press(paste); err != nil {
		return err
	}
	err = until(ctx, pastePatience, func() (bool, error) {
		shown, err := c.changedSince(before)
		return shown && c.desk.Offered().Fetched, cmp.Or(err, c.nudge())
	})
	c.outwaitPaste(ctx, err)
	return orNotReady(err, "the paste did not show")
}

// outwaitPaste keeps our text on the clipboard after an interruption, until
// Cursor has fetched it. Otherwise a late paste would get the user's own.
func (c *Channel) outwaitPaste(ctx context.Context, interruption error) {
	if interruption == nil || errors.Is(interruption, errTimeout) {
		return
	}
	_, _ = happens(context.WithoutCancel(ctx), effectPatience, func() (bool, error) { // there is no more to be done
		offer := c.desk.Offered()
		return offer.Fetched || offer.Replaced, nil
	})
}
