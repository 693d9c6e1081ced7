package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Team tunes the server for a team.
type Team struct {
	// Session is how long a sign-in lasts.
	Session time.Duration `yaml:"session" default:"168h" min:"1s"`
	// MaxRuns is how many runs one server drives at once. Others wait for a place.
	MaxRuns int `yaml:"max_runs" default:"100" min:"1"`
}

// TeamVariables are what a team's server takes from the environment, or else from the user's own .env. Other programs
// use the same names, so a project's .env is never read for them, and no other command knows them.
type TeamVariables struct {
	ClientID, ClientSecret, DatabaseURL string
	Users, Emails                       []string
}

// EnvPath is the user's own .env, which need not exist.
func (c *Config) EnvPath() string { return filepath.Join(filepath.Dir(c.ownPath), ".env") }

// TeamVariables reads them afresh, so that a change to the lists counts at once.
func (c *Config) TeamVariables() (TeamVariables, error) {
	file, err := readKeySource(c.EnvPath())
	if err != nil {
		return TeamVariables{}, errorOf(unreadable(c.EnvPath(), err))
	}
	var problems []Problem
	get := func(name string) string {
		if value := strings.Trim(os.Getenv(name), "\"' \t\r\n"); isSet(value) {
			return value
		}
		problems = append(problems, file.problems(name, file.vars[name])...)
		return file.vars[name].value
	}
	list := func(name string) []string {
		return strings.FieldsFunc(get(name), func(r rune) bool { return strings.ContainsRune(`,;[]"'`, r) || unicode.IsSpace(r) })
	}
	v := TeamVariables{get("AUTH_GITHUB_ID"), get("AUTH_GITHUB_SECRET"), get("DATABASE_URL"), list("ALLOWED_GITHUB_USERS"), list("ALLOWED_EMAILS")}
	if problems != nil {
		return TeamVariables{}, &Error{problems}
	}
	return v, nil
}

// Lacks says what keeps a server from starting. file is where the variables can be put.
func (v TeamVariables) Lacks(file string) error {
	var errs []error
	if v.ClientID == "" || v.ClientSecret == "" {
		errs = append(errs, fmt.Errorf("AUTH_GITHUB_ID and AUTH_GITHUB_SECRET are not both set: make an OAuth app on GitHub, and put its client ID and secret in %s or the environment", file))
	}
	if len(v.Users)+len(v.Emails) == 0 {
		errs = append(errs, fmt.Errorf("nobody may sign in: put the team's GitHub names in ALLOWED_GITHUB_USERS, or their addresses in ALLOWED_EMAILS, in %s or the environment", file))
	}
	notAnAddress := func(s string) bool { return strings.Index(s, "@") < 1 || strings.Contains(s, "*") }
	notAName := func(s string) bool { return strings.ContainsAny(strings.TrimPrefix(s, "@"), "@*/<>") }
	if i := slices.IndexFunc(v.Emails, notAnAddress); i >= 0 {
		errs = append(errs, fmt.Errorf("ALLOWED_EMAILS has %.100q: write each member's whole address", v.Emails[i]))
	}
	if i := slices.IndexFunc(v.Users, notAName); i >= 0 {
		errs = append(errs, fmt.Errorf("ALLOWED_GITHUB_USERS has %.100q: write each member's name on GitHub, and addresses in ALLOWED_EMAILS", v.Users[i]))
	}
	return errors.Join(errs...)
}

// Allow reports whether somebody is on either list.
func (v TeamVariables) Allow(login string, verifiedEmails []string) bool {
	// Unicode's folding would take a look-alike letter, such as the Kelvin sign, for k.
	same := func(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }
	return slices.ContainsFunc(v.Users, func(name string) bool { return same(strings.TrimPrefix(name, "@"), login) }) ||
		slices.ContainsFunc(v.Emails, func(address string) bool {
			return slices.ContainsFunc(verifiedEmails, func(own string) bool { return same(address, own) })
		})
}
