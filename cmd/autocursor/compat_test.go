package main

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/autocursor/autocursor/internal/compat"
)

func TestRecordOfCommands(t *testing.T) {
	root := newRoot(&app{out: io.Discard, err: io.Discard})
	root.InitDefaultVersionFlag()
	today := append(factsOf(root),
		fmt.Sprint("exit, bad input ", report(t.Context(), io.Discard, badInputf("no"))),
		fmt.Sprint("exit, any other fault ", report(t.Context(), io.Discard, errors.New("no"))))
	for outcome, code := range exitCodes {
		today = append(today, fmt.Sprintf("exit, outcome %s %d", outcome, code))
	}
	compat.Hold(t, "../../internal/compat/api/commands.txt", today)
}

func factsOf(cmd *cobra.Command) []string {
	if cmd.Hidden { // for autocursor's own use
		return nil
	}
	name := cmd.CommandPath()
	facts := []string{name}
	for _, alias := range cmd.Aliases {
		facts = append(facts, name+", alias "+alias)
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		facts = append(facts, fmt.Sprintf("%s, --%s %s = %q", name, f.Name, f.Value.Type(), f.DefValue))
		if f.Shorthand != "" {
			facts = append(facts, fmt.Sprintf("%s, -%s is --%s", name, f.Shorthand, f.Name))
		}
		if cmd.PersistentFlags().Lookup(f.Name) != nil {
			facts = append(facts, fmt.Sprintf("%s, --%s is for its commands too", name, f.Name))
		}
	})
	for _, sub := range cmd.Commands() {
		facts = append(facts, factsOf(sub)...)
	}
	return facts
}
