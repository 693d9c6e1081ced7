package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/internal/text/lazy"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

var (
	githubKey   = keyVariable{"GITHUB_TOKEN", "GITHUB_API_BASE"}
	telegramKey = keyVariable{"TELEGRAM_BOT_TOKEN", "TELEGRAM_API_BASE"}
)

// keyVariable names a key and, if it has one, the address that goes with it.
type keyVariable struct{ key, base string }

func keyVariables() []keyVariable {
	var all []keyVariable
	for _, p := range llm.Providers {
		if p.KeyVariable != "" {
			all = append(all, keyVariable{p.KeyVariable, p.BaseVariable})
		}
	}
	return append(all, keyVariable{key: "CURSOR_API_KEY"}, keyVariable{key: "CURSOR_AUTH_TOKEN"}, githubKey, telegramKey)
}

// keySource is somewhere that keys come from.
type keySource struct {
	file string // empty for the environment
	vars map[string]variable
}

func (p keySource) String() string { return cmp.Or(p.file, "the environment") }

// credential is a key, and the address that was given in the same place.
type credential struct {
	name, value, base string
	workspace         string // Anthropic's
	from              string
}

func (k credential) source() string { return k.name + " in " + k.from }

// Key returns the key in force for a variable such as GITHUB_TOKEN, and where it
// came from. Both are empty if there is none.
func (c *Config) Key(variable string) (value, source string) {
	if k, ok := c.credential(variable); ok {
		return k.value, k.source()
	}
	return "", ""
}

// TelegramBot returns the bot's token, or "", and the address that it is sent to.
func (c *Config) TelegramBot() (token, baseURL string) {
	k, _ := c.credential(telegramKey.key)
	return k.value, cmp.Or(c.Telegram.BaseURL, k.base, "https://api.telegram.org")
}

// GitHubAPI returns the token for GitHub, or "", and the address that it is sent to.
func (c *Config) GitHubAPI() (token, baseURL string) {
	k, _ := c.credential(githubKey.key)
	return k.value, cmp.Or(c.GitHub.BaseURL, k.base, "https://api.github.com")
}

func (c *Config) credential(variable string) (credential, bool) {
	for _, k := range c.keys {
		if k.name == variable {
			return k, true
		}
	}
	return credential{}, false
}

// Secrets returns every key found, by its variable's name. One that another place
// overrides must be masked all the same, and is under "NAME in FILE". The
// addresses of webhooks are among them.
func (c *Config) Secrets() map[string]string {
	secrets := map[string]string{}
	for _, k := range c.keys {
		if first, taken := secrets[k.name]; !taken {
			secrets[k.name] = k.value
		} else if first != k.value {
			secrets[k.source()] = k.value
		}
	}
	c.addWebhookSecrets(secrets)
	return secrets
}

// readKeys fills c.keys, in order of precedence.
func (c *Config) readKeys(places []keySource) []Problem {
	var problems []Problem
	for _, p := range places {
		for _, names := range keyVariables() {
			problems = append(problems, c.takeKey(p, names)...)
		}
		c.warnOfMisspeltKeys(p)
	}
	return problems
}

// keySources returns where keys come from. suspect means that a found file has asked for more than it may.
func (c *Config) keySources(opts Options, suspect bool) []keySource {
	env := keySource{vars: map[string]variable{}}
	for _, names := range keyVariables() {
		for _, name := range []string{names.key, names.base, llm.WorkspaceVariable} {
			// Quotes stay in a value set by cmd.exe or by docker's --env-file.
			if value := strings.Trim(opts.Getenv(name), "\"' \t\r\n"); isSet(value) {
				env.vars[name] = variable{value: value}
			}
		}
	}
	places := []keySource{env}
	own, local := c.EnvPath(), filepath.Join(opts.Dir, ".env")
	switch p, err := readKeySource(local); {
	case textfile.SameFile(local, own):
	case err == nil && c.takesLocalKeys(p, suspect):
		places = append(places, p)
	case err != nil && c.Found:
		c.warn("%s", unreadable(local, err))
	}
	p, err := readKeySource(own)
	if err != nil {
		c.warn("%s", unreadable(own, err))
	}
	return append(places, p)
}

func readKeySource(file string) (keySource, error) {
	if !isRegularFile(file) {
		return keySource{file: file}, nil
	}
	text, err := readText(file)
	return keySource{file, parseDotenv(text)}, err
}

// secretReference matches what a secret manager puts in the place of a key, such as op://vault/item/key.
var secretReference = lazy.MustCompile(`^(?:[a-z][a-z0-9+.-]*:|ENC\[|\{\{|@Microsoft\.KeyVault\(|projects/[^/]+/secrets/)`)

// takeKey adds a source's key. What is wrong with it matters only if it would be used.
func (c *Config) takeKey(p keySource, names keyVariable) []Problem {
	key, hasKey := p.vars[names.key]
	base, hasBase := p.vars[names.base]
	if !hasKey {
		if hasBase {
			c.warn("%s in %s is not used, because %s is not set there. Set both in one place, or set base_url in config.yaml.", names.base, p, names.key)
		}
		return nil
	}
	if secretReference.MatchString(key.value) {
		c.warn("%s in %s is a reference and no key, so it is not used. Start autocursor through the tool that fills it in, such as `op run`.", names.key, p)
		return nil
	}
	if key.fault == nil && strings.ContainsFunc(key.value, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }) {
		key.fault = &fault{"holds a space, a quote or another character that no key has", "Paste the key again, with nothing around it"}
	}
	if hasBase && base.fault == nil {
		base.fault = checkURL(base.value, "http", "https")
	}
	var problems []Problem
	if _, overridden := c.credential(names.key); !overridden {
		problems = append(p.problems(names.key, key), p.problems(names.base, base)...)
	}
	if key.fault == nil {
		c.keys = append(c.keys, credential{names.key, key.value, base.value, p.vars[llm.WorkspaceVariable].value, p.String()})
	}
	return problems
}

func (p keySource) problems(name string, v variable) []Problem {
	if v.fault == nil {
		return nil
	}
	if p.file == "" {
		name += " in the environment"
	}
	return []Problem{{p.file, v.line, name, v.fault.cause, v.fault.next}}
}

func (c *Config) warnOfMisspeltKeys(p keySource) {
	var wanted []string
	for _, names := range keyVariables() {
		if _, found := c.credential(names.key); !found && names.base != "" && names != githubKey { // GITLAB_TOKEN is no typo
			wanted = append(wanted, names.key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.vars)) {
		if meant := nearest(name, wanted); meant != "" && meant != name {
			c.warn("%s, line %d: %s is not used. Did you mean %s?", p, p.vars[name].line, name, meant)
		}
	}
}
