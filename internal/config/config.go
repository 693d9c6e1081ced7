// Package config finds and reads config.yaml and the keys in .env.
//
// To add a setting, add a field to [Config] with a yaml tag. See decode.go for
// the types and the other tags that a field may have.
package config

import (
	"time"

	"github.com/autocursor/autocursor/internal/policy"
	"github.com/autocursor/autocursor/regions"
)

// Config is the settings in force.
type Config struct {
	// Path is the file in use or, unless it Exists, where one would be written.
	Path   string `yaml:"-"`
	Exists bool   `yaml:"-"`
	// Found means that Path was merely found in the current folder. What it may set is laid over the user's own file.
	Found bool `yaml:"-"`
	// Warnings tell of things that were passed over and that the user may want to know.
	Warnings []string `yaml:"-"`

	Regions regions.Set `yaml:",inline" found:"sets"`
	// Anchor is where Cursor's window was when the regions were saved.
	Anchor regions.Rect `yaml:"window_region" found:"sets"`

	Channels []string `yaml:"channels" default:"[screen, cdp]" oneof:"screen cdp hooks acp cloud" is:"nonempty" found:"sets"`
	Vision   Vision   `yaml:"vision"`
	LLM      LLM      `yaml:"llm"`
	CDP      CDP      `yaml:"cdp"`
	ACP      ACP      `yaml:"acp"`
	Cloud    Cloud    `yaml:"cloud"`
	GitHub   GitHub   `yaml:"github"`
	Check    Check    `yaml:"check"`
	Screen   Screen   `yaml:"screen"`
	Policy   Policy   `yaml:"policy"`
	Notify   Notify   `yaml:"notify"`
	Remote   Remote   `yaml:"remote"`
	Telegram Telegram `yaml:"telegram"`
	Team     Team     `yaml:"team"`
	// Protect holds patterns of paths that are guarded like tests.
	Protect []string `yaml:"protect" found:"adds"`
	// Memory is whether earlier work in a workspace is remembered.
	Memory bool `yaml:"memory" default:"true" found:"fills"`
	// Transcripts is whether the records of chats that Cursor keeps on disk are read.
	Transcripts bool `yaml:"transcripts" default:"true" found:"fills"`
	// Stall is how long the agent may show nothing new.
	Stall time.Duration `yaml:"stall" default:"10m" min:"1s" found:"sets"`

	keys     []credential // in order of precedence
	webhooks []webhookSecret
	stateDir string
	// ownPath is the file that is trusted, which need not exist.
	ownPath string
	// lines holds the line of each setting that it gives, by its dotted name, and foundLines those taken from a found file.
	lines, foundLines map[string]int
}

// Vision says how pictures of Cursor are read.
type Vision struct {
	Reader   string `yaml:"reader" default:"auto" oneof:"auto model ocr" found:"fills"`
	Provider string `yaml:"provider" oneof:"auto openai gemini openrouter anthropic ollama" found:"fills"`
	Model    string `yaml:"model" found:"fills"`
	BaseURL  string `yaml:"base_url" is:"url"`
	// Languages are tesseract's, such as "eng+deu".
	Languages string `yaml:"languages" found:"sets"`
}

// LLM says which model judges a round and writes the next prompt.
type LLM struct {
	Provider string `yaml:"provider" oneof:"auto none openai gemini openrouter anthropic ollama" found:"fills"`
	Model    string `yaml:"model" found:"fills"`
	BaseURL  string `yaml:"base_url" is:"url"`
}

// CDP says where Cursor's debugging port is.
type CDP struct {
	URL string `yaml:"url" default:"http://127.0.0.1:9222" is:"socket"`
	// Selectors is the user's file of selectors. Empty means selectors.yaml beside the configuration.
	Selectors string `yaml:"selectors"`
}

// ACP says how to start Cursor's command-line agent.
type ACP struct {
	Command []string `yaml:"command" default:"[cursor-agent, acp]" is:"command"`
}

// Cloud says where Cursor's cloud agents are, and what may be sent to them.
type Cloud struct {
	BaseURL string   `yaml:"base_url" is:"url"`
	Hosts   []string `yaml:"hosts" default:"[github.com]" is:"nonempty"`
	Owners  []string `yaml:"owners"`
	// The caps and the rate limit. 0 turns one off.
	MaxActive    int           `yaml:"max_active" default:"3"`
	MaxPerDay    int           `yaml:"max_per_day" default:"25"`
	MaxPerMinute int           `yaml:"max_per_minute" default:"10"`
	RateLimit    int           `yaml:"rate_limit" default:"20"`
	Poll         time.Duration `yaml:"poll" default:"15s" min:"10ms" found:"sets"`
	Timeout      time.Duration `yaml:"timeout" default:"90s" min:"1s" found:"sets"`
}

// GitHub says where pull requests are read, and how their checks are waited for.
type GitHub struct {
	BaseURL       string        `yaml:"base_url" is:"url"`
	Poll          time.Duration `yaml:"poll" default:"15s" min:"10ms" found:"sets"`
	ChecksTimeout time.Duration `yaml:"checks_timeout" default:"1h" min:"1s" found:"sets"`
	// OptionalChecks names the checks and workflows that need not start.
	OptionalChecks []string `yaml:"optional_checks"`
	// Reviewers have a say besides a repository's owners, members and collaborators.
	Reviewers []string `yaml:"reviewers"`
}

// Check says where and for how long a check may run.
type Check struct {
	In      string        `yaml:"in" default:"auto" oneof:"auto process terminal" found:"sets"`
	Timeout time.Duration `yaml:"timeout" default:"10m" min:"1s" found:"sets"`
	// Env names those of our own keys that checks may have.
	Env []string `yaml:"env"`
}

// Policy holds the user's own rules for commands.
type Policy struct {
	Allow []string `yaml:"allow"`
	Ask   []string `yaml:"ask" found:"adds"`
	Deny  []string `yaml:"deny" found:"adds"`
	// Timeout is how long an ask waits for an answer.
	Timeout time.Duration `yaml:"timeout" default:"2m" min:"1s" found:"sets"`
}

// Rules returns the user's patterns.
func (p Policy) Rules() policy.Rules {
	return policy.Rules{Allow: p.Allow, Ask: p.Ask, Deny: p.Deny}
}

// Notify says where the user is called.
type Notify struct {
	Desktop bool `yaml:"desktop" default:"true" found:"fills"`
	// Webhooks are secrets. Once loaded, each $VAR has been replaced by its value.
	Webhooks []string `yaml:"webhooks"`
}

// Remote says where the server listens.
type Remote struct {
	Listen    string `yaml:"listen" default:"127.0.0.1:3000"`
	PublicURL string `yaml:"public_url" is:"url"`
	TLSCert   string `yaml:"tls_cert"`
	TLSKey    string `yaml:"tls_key"`
	// Stay is how long the server of a run that is not done stays up after it.
	Stay time.Duration `yaml:"stay" default:"30m"`
}

// Telegram says where the Bot API is.
type Telegram struct {
	BaseURL string `yaml:"base_url" is:"url"`
}

// Screen tunes the screen channel.
type Screen struct {
	// Window is text that the title of Cursor's window holds.
	Window string `yaml:"window" found:"sets"`
	// Quiet is how long mouse and keyboard must rest before a run gives input.
	Quiet time.Duration `yaml:"quiet" default:"5s" found:"sets"`
	Keys  Keys          `yaml:"keys"`
}

// Keys are Cursor's shortcuts, such as "ctrl+n". An empty one is the platform's default.
type Keys struct {
	NewChat       string `yaml:"new_chat"`
	Stop          string `yaml:"stop"`
	Submit        string `yaml:"submit"`
	TerminalPaste string `yaml:"terminal_paste"`
}
