// Package link opens the channels to Cursor that the configuration asks for.
package link

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel/screen"
	"github.com/autocursor/autocursor/internal/config"
)

// Auto stands for the configured channels.
const Auto = "auto"

// openers has a line for each channel.
var openers = map[string]func(*Link, context.Context) (cursor.Channel, error){
	"screen": (*Link).openScreen,
}

var channelNames = []string{Auto, "screen", "cdp", "hooks", "acp", "cloud"}

// Options says which way to Cursor is wanted.
type Options struct {
	Config    *config.Config
	Channel   string
	Workspace string // "" if the user named none
	Note      func(cursor.Note)
}

// Names returns the channels to try, in order.
func (o Options) Names() ([]string, error) {
	if !slices.Contains(channelNames, o.Channel) {
		return nil, fmt.Errorf("there is no channel %q: use one of %s", o.Channel, strings.Join(channelNames, ", "))
	}
	wanted := []string{o.Channel}
	if o.Channel == Auto {
		wanted = o.Config.Channels
	}
	built := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return openers[name] == nil })
	if len(built) == 0 {
		return nil, fmt.Errorf("this version has no %s channel: use screen", strings.Join(wanted, " or "))
	}
	return built, nil
}

// Link is the open way to Cursor.
type Link struct {
	Channel cursor.Channel
	// Name and Reader say what was chosen, in words for the user.
	Name, Reader string

	opts    Options
	screen  *screen.Channel // nil unless it is among the channels
	closers []func() error
}

// Open opens the first of the wanted channels that works. Every error is the user's to mend.
func Open(ctx context.Context, opts Options) (*Link, error) {
	names, err := opts.Names()
	if err != nil {
		return nil, err
	}
	l := &Link{opts: opts}
	var problems []error
	for _, name := range names {
		channel, err := openers[name](l, ctx)
		if err == nil {
			l.Channel, l.Name = channel, name
			return l, nil
		}
		problems = append(problems, err)
	}
	return nil, errors.Join(problems...)
}

// Close gives everything back. By then a run has its outcome, and nothing could be done about a failure.
func (l *Link) Close() {
	_ = l.Channel.Close()
	for _, closer := range l.closers {
		_ = closer()
	}
}
