package main

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/view"
)

func newPair(a *app) *cobra.Command {
	var list, asJSON bool
	var revoke string
	cmd := &cobra.Command{
		Use:   "pair",
		Short: "Pair a phone with the server, or list and revoke devices",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := a.registry()
			if err != nil {
				return err
			}
			store := pairing.Store{StateDir: runs.Dir}
			if revoke != "" {
				if err := store.Revoke(revoke); err != nil {
					return badInput(err)
				}
			}
			if list || revoke != "" {
				return a.listDevices(store, asJSON)
			}
			server, ok := store.Announced()
			if !ok || !web.Answers(cmd.Context(), server.URL) {
				return badInput(errors.New("no server is running: start one with `autocursor serve`"))
			}
			return a.invite(a.forPeople(asJSON), store, server, asJSON)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the paired devices")
	cmd.Flags().StringVar(&revoke, "revoke", "", "shut out the device with this `ID`, or all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// invite shows a new pairing code.
func (a *app) invite(people io.Writer, store pairing.Store, server pairing.Server, asJSON bool) error {
	code, err := store.NewCode()
	if err != nil {
		return err
	}
	link := server.PublicURL + "/#pair=" + code
	if asJSON {
		return a.printJSON(map[string]string{"type": "listening", "url": server.URL, "pairUrl": link, "code": code})
	}
	screen := view.On(people)
	fmt.Fprintln(people, "Serving at", server.URL)
	screen.QRCode(link)
	fmt.Fprintf(people, "To pair a device, open this within %d minutes. It works once; `autocursor pair` gives another.\n  %s\n", int(pairing.CodeLife.Minutes()), link)
	if at, err := url.Parse(link); err == nil && (strings.HasPrefix(at.Host, "127.") || at.Hostname() == "localhost" || at.Hostname() == "::1") {
		fmt.Fprintln(people, "Only this computer can open it. For a phone, run `tailscale serve` or a tunnel and give its address with --public-url.")
	}
	fmt.Fprintln(people)
	return nil
}

func (a *app) listDevices(store pairing.Store, asJSON bool) error {
	devices, err := store.Devices()
	switch {
	case err != nil:
		return err
	case asJSON:
		return a.printJSON(devices)
	case len(devices) == 0:
		fmt.Fprintln(a.out, "No device is paired.")
	}
	for _, d := range devices {
		fmt.Fprintf(a.out, "%s  paired %s  %s\n", d.ID, d.PairedAt.Local().Format(time.DateOnly), view.Harmless(d.Name))
	}
	return nil
}
