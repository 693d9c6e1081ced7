package serve

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/remote/team"
)

// TeamAddresses is what `serve --team --json` prints.
type TeamAddresses struct {
	Type        string `json:"type"`
	URL         string `json:"url"`
	PublicURL   string `json:"publicUrl"`
	CallbackURL string `json:"callbackUrl"`
}

// Team serves a team until ctx ends, and then hands its runs on.
func Team(ctx context.Context, a *cli.App, opts Options) error {
	for _, warning := range opts.Config.Warnings {
		a.Warn(warning)
	}
	server, err := team.Open(ctx, opts.Config, a.Err)
	if err != nil {
		return cli.BadInput(err)
	}
	defer server.Close()
	listener, err := opts.listen(a)
	if err != nil {
		return cli.BadInput(err)
	}
	defer listener.Close()
	handler, err := server.Handler(listener.PublicURL, listener.Hosts)
	if err != nil {
		return cli.BadInput(err)
	}
	if strings.HasPrefix(listener.PublicURL, "http:") && listener.PublicURL != listener.URL && !listener.Exposed {
		a.Warn("The public address is not HTTPS, so others on the network can read sessions and tasks.")
	}
	at := TeamAddresses{"listening", listener.URL, listener.PublicURL, listener.PublicURL + team.CallbackPath}
	if a.JSON {
		if err := a.PrintJSON(at); err != nil {
			return err
		}
	} else {
		fmt.Fprintf(a.Out, "Serving the team at %s\nThe OAuth app's callback URL must be %s\nRuns are kept in %s\n", at.PublicURL, at.CallbackURL, server.Database)
		a.Say("These may sign in: %s", strings.Join(server.Members(), ", "))
	}
	parts, working := errgroup.WithContext(ctx)
	parts.Go(func() error { return server.Work(working) })
	parts.Go(func() error { return listener.Serve(working, handler) })
	return parts.Wait()
}
