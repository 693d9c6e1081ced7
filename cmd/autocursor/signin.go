package main

import (
	"fmt"
	"os"
	"time"

	"github.com/autocursor/autocursor/internal/channel/acp"
)

// signInByLink is nil in CI, where nobody would open the link and strangers may read it.
func (a *app) signInByLink() *acp.SignIn {
	if os.Getenv("CI") != "" {
		return nil
	}
	patience := 30 * time.Second
	if a.canAsk() {
		patience = 5 * time.Minute
	}
	return &acp.SignIn{Patience: patience, Show: func(link string) {
		fmt.Fprintf(a.err, "Cursor's agent is not signed in. Within %.0f seconds, open this link on any device:\n%s\n", patience.Seconds(), link)
	}}
}
