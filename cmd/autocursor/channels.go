package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel/screen"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/desktop"
)

// openers has a line for each channel.
var openers = map[string]func(*link, context.Context) (cursor.Channel, error){
	"screen": (*link).openScreen,
}

var channelNames = []string{"auto", "screen", "cdp", "hooks", "acp", "cloud"}

func addChannelFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "channel", "auto", "the `CHANNEL` by which to reach Cursor: auto or screen")
}

// link is the open way to Cursor.
type link struct {
	cfg       *config.Config
	workspace string // "" if the user named none
	note      func(cursor.Note)

	channel      cursor.Channel
	name, reader string
	screen       *screen.Channel // nil unless it is among the channels
	desk         desktop.Desktop
}

// connect opens the named channel, or with auto the first of the configured ones that works.
func connect(ctx context.Context, cfg *config.Config, name, workspace string, note func(cursor.Note)) (*link, error) {
	if !slices.Contains(channelNames, name) {
		return nil, badInputf("there is no channel %q: use one of %s", name, strings.Join(channelNames, ", "))
	}
	names := []string{name}
	if name == "auto" {
		names = cfg.Channels
	}
	l := &link{cfg: cfg, workspace: workspace, note: note}
	var problems []error
	for _, name := range names {
		open, built := openers[name]
		if !built {
			continue
		}
		channel, err := open(l, ctx)
		if err == nil {
			l.channel, l.name = channel, name
			return l, nil
		}
		problems = append(problems, err)
	}
	if problems == nil {
		return nil, badInputf("this version has no %s channel: use screen", strings.Join(names, " or "))
	}
	return nil, badInput(errors.Join(problems...))
}

func (l *link) close() {
	_ = l.channel.Close() // the run has its outcome, and nothing more can be done
	if l.desk != nil {
		_ = l.desk.Close()
	}
}

func (l *link) openScreen(ctx context.Context) (cursor.Channel, error) {
	desk, deskErr := desktop.Open()
	eyes, eyesErr := openEyes(l.cfg)
	err := errors.Join(deskErr, eyesErr)
	if err == nil {
		hint := l.workspace
		if hint == "" {
			hint, _ = os.Getwd() // it only tells several windows apart
		}
		l.screen, err = screen.Open(ctx, screen.Options{
			Desktop: desk, Regions: l.cfg.Regions, Anchor: l.cfg.Anchor.Bounds(), Reader: eyes.reader, OCR: eyes.ocr,
			Window: l.cfg.Screen.Window, Workspace: hint, Quiet: l.cfg.Screen.Quiet, Keys: screen.Keys(l.cfg.Screen.Keys), Note: l.note,
		})
	}
	if err != nil {
		if deskErr == nil {
			_ = desk.Close()
		}
		if off, ok := errors.AsType[*screen.OffScreenError](err); ok {
			err = l.cfg.Problem(off.Key, off.Cause, "Correct it, or remove it to have it found")
		}
		return nil, err
	}
	l.desk, l.reader = desk, eyes.name
	return l.screen, nil
}

func (l *link) hasTerminal() bool { return l.screen != nil && l.screen.HasTerminal() }

func (l *link) savePicturesIn(dir string) {
	if l.screen != nil {
		l.screen.SavePicturesIn(dir)
	}
}

func (l *link) howToStop() string {
	if l.screen == nil {
		return "Ctrl+C, or `autocursor stop`"
	}
	return "Ctrl+C, `autocursor stop`, or move the pointer into a corner of the screen during the countdown or while it types"
}

// watchCorners stops the run if the pointer enters a corner during the countdown.
// After that, the screen channel watches whenever it gives input.
func (l *link) watchCorners(seconds float64, stop context.CancelCauseFunc) (dismiss func()) {
	if l.screen == nil || seconds == 0 {
		return func() {}
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(seconds*float64(time.Second)))
	go func() {
		if screen.AwaitCorner(ctx, desktop.Open) {
			stop(errors.New("stopped with the pointer in a corner of the screen"))
		}
	}()
	return cancel
}
