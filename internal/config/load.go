package config

import (
	"errors"

	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/regions"
)

// Options say where to look.
type Options struct {
	Path   string              // --config
	Dir    string              // the current folder
	Getenv func(string) string // os.Getenv
}

// Error is what is wrong with the configuration.
type Error struct{}

func (e *Error) Error() string { return "bad configuration" }

type credential struct{}

// Load reads the configuration.
func Load(Options) (*Config, error) { return nil, errors.ErrUnsupported }

// VisionEndpoint returns the model that reads pictures.
func (c *Config) VisionEndpoint() (llm.Endpoint, bool) { return llm.Endpoint{}, false }

// LLMEndpoint returns the model that judges.
func (c *Config) LLMEndpoint() (llm.Endpoint, bool) { return llm.Endpoint{}, false }

// Secrets returns every key found.
func (c *Config) Secrets() map[string]string { return nil }

// Settings returns the settings in force.
func (c *Config) Settings() any { return nil }

// OutputRoot returns the folder that holds outputs/ and statics/.
func (c *Config) OutputRoot(workspace string) string { return workspace }

// StateDir returns the user's state folder.
func StateDir() (string, error) { return "", errors.ErrUnsupported }

// SaveRegions writes regions into the file at path.
func SaveRegions(string, regions.Set, regions.Rect) error { return errors.ErrUnsupported }
