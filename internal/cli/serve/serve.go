// Package serve puts a server together: that for phones, with its hub, its pages, the Telegram bot and pairing, or a team's.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel"
	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/platform/registry"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/secrets"
)

// ErrAlready means that another server is running, which finds every run by itself.
var ErrAlready = errors.New("autocursor is serving already")

// Options sets up a server.
type Options struct {
	Config *config.Config
	// Address overrides the configured one, field by field.
	Address web.Address
	Channel string
	// InRun means that a run starts the server, and that its channel is the only one until it has ended.
	InRun bool
}

// Server is one that has started.
type Server struct {
	*cli.App
	Options
	// Wait returns once the server has ended.
	Wait func() error

	runs   registry.Registry
	masker *secrets.Masker
	// runHasEnded lets a run's server open a channel of its own.
	runHasEnded atomic.Bool
}

// Start returns once the server listens. It goes on until ctx ends.
func Start(ctx context.Context, a *cli.App, opts Options) (*Server, error) {
	if _, err := (channel.Options{Config: opts.Config, Channel: opts.Channel}).Names(); err != nil {
		return nil, err
	}
	runs, err := a.Registry()
	if err != nil {
		return nil, err
	}
	s := &Server{App: a, Options: opts, runs: runs}
	cloud, err := remote.OpenCloud(s.Config)
	if err != nil {
		return nil, err
	}
	store := pairing.Store{StateDir: runs.Dir}
	// One server is enough for all windows, and two would both take Telegram's messages.
	unlock, err := runs.LockServer()
	if err != nil {
		other, _ := store.Announced()
		return nil, fmt.Errorf("%w, at %s: `autocursor pair` adds a device to it", ErrAlready, cmp.Or(other.URL, "an address not known yet"))
	}
	listener, err := s.listenForPhones(store)
	if err != nil {
		unlock()
		return nil, err
	}

	here, _ := os.Getwd() // without it, there is nothing to read there
	s.masker = secrets.New(s.Config.Secrets(), here)
	mask := s.masker.Mask
	hubOptions := remote.Options{Runs: runs, OutputRoot: s.Config.OutputRoot(""), Open: s.openOwn, Program: s.program, Cloud: cloud, Mask: mask}
	if s.Channel != channel.Auto && s.Channel != channel.ByCloud { // a cloud run is asked for by name
		hubOptions.Channel = s.Channel
	}
	hub := remote.New(hubOptions)
	handler := web.Handler(web.Options{Hub: hub, Pairing: store, Hosts: listener.Hosts, Mask: mask, Paired: s.sayPaired})
	ctx, cancel := context.WithCancel(ctx)
	var parts sync.WaitGroup
	var failure error
	parts.Go(func() { hub.Run(ctx) })
	parts.Go(func() { s.runTelegram(ctx, hub, store, mask) })
	parts.Go(func() { failure = listener.Serve(ctx, handler); cancel() })
	s.Wait = func() error {
		parts.Wait()
		unlock()
		return failure
	}
	return s, nil
}

func (o Options) listen(a *cli.App) (*web.Listener, error) {
	set := o.Config.Remote
	listener, err := web.Listen(web.Address{
		Listen: cmp.Or(o.Address.Listen, set.Listen), PublicURL: cmp.Or(o.Address.PublicURL, set.PublicURL),
		CertFile: cmp.Or(o.Address.CertFile, set.TLSCert), KeyFile: cmp.Or(o.Address.KeyFile, set.TLSKey),
	})
	if err == nil && listener.Exposed {
		a.Warn("Other computers can connect, and nothing is encrypted. Unless this is a network such as Tailscale, use --tls-cert or a tunnel.")
	}
	return listener, err
}

func (s *Server) listenForPhones(store pairing.Store) (*web.Listener, error) {
	listener, err := s.listen(s.App)
	if err != nil {
		return nil, err
	}
	speaker := s.App
	if s.InRun { // whose JSON is events alone
		speaker = &cli.App{Out: s.ForPeople()}
	}
	if err := cmp.Or(store.Announce(listener.Server), invite(speaker, store, listener.Server)); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

func (s *Server) sayPaired(d pairing.Device) {
	s.Say("Paired with %s. To undo that: autocursor pair --revoke %s", d.Name, d.ID)
}

func (s *Server) openOwn(ctx context.Context) (remote.DirectChannel, error) {
	if s.InRun && !s.runHasEnded.Load() {
		return remote.DirectChannel{}, errors.New("no run is live on this computer")
	}
	opts := channel.Options{Config: s.Config, Channel: s.Channel, ForServer: true, Note: func(cursor.Note) {}}
	if names, _ := opts.Names(); slices.Contains(names, channel.ByCloud) { // or a message in the chat would launch an agent
		return remote.DirectChannel{}, errors.New("the only channel is the cloud, whose runs have pages of their own")
	}
	l, err := channel.Open(ctx, opts)
	if err != nil {
		return remote.DirectChannel{}, err
	}
	return remote.DirectChannel{Channel: maskingChannel{l.Channel, s.masker}, Capture: l.Capture, Close: l.Close}, nil
}

// maskingChannel is a channel that has the secrets of each project that it shows masked.
type maskingChannel struct {
	cursor.Channel
	masker *secrets.Masker
}

func (w maskingChannel) Read(ctx context.Context) (cursor.State, error) {
	state, err := w.Channel.Read(ctx)
	w.masker.Watch(state.Workspace)
	return state, err
}

// program is the command line of a run that a client starts.
func (s *Server) program(command string) []string {
	self, _ := os.Executable() // without it, there is PATH
	args := []string{cmp.Or(self, "autocursor"), command}
	if s.ConfigPath != "" {
		args = append(args, "--config="+s.ConfigPath)
	}
	return args
}
