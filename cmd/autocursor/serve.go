package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/view"
)

// serving is a server that is about to start.
type serving struct {
	*app
	cfg     *config.Config
	address web.Address
	channel string
	// ownChannel is false within a run, whose channel is the only one.
	ownChannel, json bool
	people           io.Writer
}

func newServe(a *app) *cobra.Command {
	s := &serving{app: a, ownChannel: true}
	var withStdin bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Watch and steer Cursor and its runs from a phone",
		Long:  "Watch and steer Cursor and its runs from a browser, and from Telegram if TELEGRAM_BOT_TOKEN is set.\nEvery device must be paired first.",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if s.cfg, err = a.loadConfig(); err != nil {
				return err
			}
			if _, err := (link.Options{Config: s.cfg, Channel: s.channel}).Names(); err != nil {
				return badInput(err)
			}
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			if withStdin {
				go func() { _, _ = io.Copy(io.Discard, a.in); cancel() }() // however it ends
			}
			s.people = a.forPeople(s.json)
			wait, err := s.start(ctx)
			if err != nil {
				return badInput(err)
			}
			return cmp.Or(wait(), cmd.Context().Err())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.address.Listen, "listen", "", "the `ADDRESS` to listen on (default 127.0.0.1:3000)")
	flags.StringVar(&s.address.PublicURL, "public-url", "", "the `URL` at which a tunnel or Tailscale shows the server")
	flags.StringVar(&s.address.CertFile, "tls-cert", "", "a certificate `FILE`, for HTTPS")
	flags.StringVar(&s.address.KeyFile, "tls-key", "", "the `FILE` of its key")
	addChannelFlag(cmd, &s.channel)
	flags.BoolVar(&s.json, "json", false, "print the addresses and a pairing code as JSON")
	flags.BoolVar(&withStdin, "exit-with-stdin", false, "end when standard input closes, for a program that starts the server")
	return cmd
}

var errServedAlready = errors.New("autocursor is serving already")

// start returns once the server listens. It goes on until ctx ends, and wait returns then.
func (s *serving) start(ctx context.Context) (wait func() error, err error) {
	runs, err := s.registry()
	if err != nil {
		return nil, err
	}
	cloud, err := remote.OpenCloud(s.cfg)
	if err != nil {
		return nil, err
	}
	store := pairing.Store{StateDir: runs.Dir}
	// One server is enough for all windows, and two would both take Telegram's messages.
	unlock, err := runs.Lock("server", "serve", "another server")
	if err != nil {
		other, _ := store.Announced()
		return nil, fmt.Errorf("%w, at %s: `autocursor pair` adds a device to it", errServedAlready, cmp.Or(other.URL, "an address not known yet"))
	}
	set := s.cfg.Remote
	listener, err := web.Listen(web.Address{
		Listen: cmp.Or(s.address.Listen, set.Listen), PublicURL: cmp.Or(s.address.PublicURL, set.PublicURL),
		CertFile: cmp.Or(s.address.CertFile, set.TLSCert), KeyFile: cmp.Or(s.address.KeyFile, set.TLSKey),
	})
	if err == nil {
		if err = cmp.Or(store.Announce(listener.Server), s.invite(s.people, store, listener.Server, s.json)); err != nil {
			listener.Close()
		}
	}
	if err != nil {
		unlock()
		return nil, err
	}
	if listener.Exposed {
		s.warn("Other computers can connect, and nothing is encrypted. Unless this is a network such as Tailscale, use --tls-cert or a tunnel.")
	}

	mask := secrets.New(s.cfg.Secrets()).Mask
	opts := remote.Options{Runs: runs, OutputRoot: s.cfg.OutputRoot(""), Program: s.program, Cloud: cloud, Mask: mask}
	if s.channel != link.Auto && s.channel != "cloud" { // a cloud run is asked for by name
		opts.Channel = s.channel
	}
	if s.ownChannel {
		opts.Open = s.openOwn
	}
	hub := remote.New(opts)
	handler := web.Handler(web.Options{Hub: hub, Pairing: store, Hosts: listener.Hosts, Mask: mask, Paired: func(d pairing.Device) {
		fmt.Fprintln(s.people, view.Harmless(fmt.Sprintf("Paired with %s. To undo that: autocursor pair --revoke %s", d.Name, d.ID)))
	}})
	ctx, cancel := context.WithCancel(ctx)
	var parts sync.WaitGroup
	var failure error
	parts.Go(func() { hub.Run(ctx) })
	parts.Go(func() { s.runTelegram(ctx, hub, store, mask) })
	parts.Go(func() { failure = listener.Serve(ctx, handler); cancel() })
	return func() error {
		parts.Wait()
		unlock()
		return failure
	}, nil
}

func (s *serving) openOwn(ctx context.Context) (remote.Own, error) {
	opts := link.Options{Config: s.cfg, Channel: s.channel, Note: func(cursor.Note) {}}
	if names, _ := opts.Names(); slices.Contains(names, "cloud") { // or a message in the chat would launch an agent
		return remote.Own{}, errors.New("the only channel is the cloud, whose runs have pages of their own")
	}
	l, err := link.Open(ctx, opts)
	if err != nil {
		return remote.Own{}, err
	}
	return remote.Own{Channel: l.Channel, Capture: l.Capture, Close: l.Close}, nil
}

// program is the command line of a run that a client starts.
func (s *serving) program(command string) []string {
	self, _ := os.Executable() // without it, there is PATH
	args := []string{cmp.Or(self, "autocursor"), command}
	if s.configPath != "" {
		args = append(args, "--config="+s.configPath)
	}
	return args
}

// serveAlong is --serve. A server that is there already finds the run by itself.
func (s *session) serveAlong(ctx context.Context) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	server := &serving{app: s.app, cfg: s.cfg, channel: s.flags.channel, people: s.forPeople(s.flags.json)}
	wait, err := server.start(ctx)
	if err != nil {
		if cancel(); errors.Is(err, errServedAlready) {
			s.note(cursor.Note{Kind: cursor.NoteInfo, Text: err.Error()})
			return nil
		}
		return badInput(err)
	}
	s.undo = append(s.undo, func() {
		time.Sleep(lastWords) // so that the clients hear how the run has ended
		cancel()
		_ = wait() // the run has its outcome
	})
	return nil
}

const lastWords = time.Second
