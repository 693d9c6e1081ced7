package main

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cli/serve"
)

func newServe(a *cli.App) *cobra.Command {
	var opts serve.Options
	var withStdin, forTeam bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Watch and steer Cursor and its runs from a phone, or serve a team",
		Long: "Watch and steer Cursor and its runs from a browser, and from Telegram if TELEGRAM_BOT_TOKEN is set.\nEvery device must be paired first.\n\n" +
			"With --team, it serves cloud runs to members who sign in with GitHub. See docs/team.md.",
		Args: between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if forTeam && cmd.Flags().Changed("channel") {
				return cli.BadInputf("a team's server has only cloud runs: leave --channel out")
			}
			if opts.Config, err = a.LoadConfig(); err != nil {
				return err
			}
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			if withStdin {
				go func() { _, _ = io.Copy(io.Discard, a.In); cancel() }() // however it ends
			}
			if forTeam {
				return cmp.Or(serve.Team(ctx, a, opts), cmd.Context().Err())
			}
			server, err := serve.Start(ctx, a, opts)
			if errors.Is(err, serve.ErrAlready) && a.JSON { // the editor extension then uses the other server
				_ = a.PrintJSON(map[string]bool{"alreadyServing": true})
			}
			if err != nil {
				return cli.BadInput(err)
			}
			return cmp.Or(server.Wait(), cmd.Context().Err())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.Address.Listen, "listen", "", "the `ADDRESS` to listen on (default 127.0.0.1:3000)")
	flags.StringVar(&opts.Address.PublicURL, "public-url", "", "the `URL` at which a tunnel or Tailscale shows the server")
	flags.StringVar(&opts.Address.CertFile, "tls-cert", "", "a certificate `FILE`, for HTTPS")
	flags.StringVar(&opts.Address.KeyFile, "tls-key", "", "the `FILE` of its key")
	addChannelFlag(cmd, &opts.Channel)
	flags.BoolVar(&forTeam, "team", false, "serve a team: sign-in with GitHub, and cloud runs only")
	flags.BoolVar(&a.JSON, "json", false, "print the addresses and a pairing code as JSON")
	flags.BoolVar(&withStdin, "exit-with-stdin", false, "end when standard input closes, for a program that starts the server")
	return cmd
}
