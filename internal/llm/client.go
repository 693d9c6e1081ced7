package llm

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/autocursor/autocursor/cursor"
)

// Client asks one endpoint.
type Client struct{ endpoint Endpoint }

// New returns a client for e.
func New(e Endpoint) *Client { return &Client{e.WithDefaults()} }

// Complete returns the model's answer as JSON that fits schema.
func (c *Client) Complete(context.Context, string, string, [][]byte, json.RawMessage) (json.RawMessage, cursor.Usage, error) {
	return nil, cursor.Usage{}, errors.ErrUnsupported
}

// Permanent reports whether asking again later is of no use.
func Permanent(err error) bool { return errors.Is(err, errors.ErrUnsupported) }
