package acp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/autocursor/autocursor/cursor"
)

const (
	codeSignedOut = -32000
	codeNoMethod  = -32601
)

// SetupError is something that the user must fix before the agent can be used.
type SetupError struct{ Cause, Next string }

func (e *SetupError) Error() string {
	if strings.Contains(e.Cause, "\n") {
		return e.Cause + "\nTo fix it, " + e.Next
	}
	return e.Cause + ": " + e.Next
}

func hasCode(err error, code int) bool {
	e, ok := errors.AsType[*sdk.RequestError](err)
	return ok && e.Code == code
}

// isSignedOut does not go by the code alone, which is also JSON-RPC's for any fault of a server.
func isSignedOut(err error) bool {
	if !hasCode(err, codeSignedOut) {
		return false
	}
	kind := cursor.ClassifyError(errorText(err))
	return kind == cursor.AuthError || kind == cursor.OtherError
}

// errorText gives an agent's error with its detail, and without the JSON around it.
func errorText(err error) string {
	e, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err.Error()
	}
	var detail struct{ Message, Details, Error string }
	if json.Unmarshal(e.Data, &detail) != nil {
		_ = json.Unmarshal(e.Data, &detail.Message) // it may be plain text, or nothing
	}
	if more := strings.TrimSpace(detail.Message + " " + detail.Details + " " + detail.Error); more != "" {
		return e.Message + " (" + more + ")"
	}
	return e.Message
}

// withNextStep adds the next step to what kept the agent from starting.
func (c *Channel) withNextStep(err error) error {
	cause := c.opts.Mask(errorText(err))
	command, isFallback := CursorAgent, c.program.path == c.opts.Fallback
	if isFallback { // it is not on PATH
		command = quote(c.program.path)
	}
	switch isCursors := c.program.build != ""; {
	case errors.Is(err, context.Canceled):
		return err
	case isSignedOut(err) && !isCursors:
		return &SetupError{"the agent is not signed in", "sign in with the agent's own command; for Cursor's, run `cursor-agent login` or set CURSOR_API_KEY"}
	case isSignedOut(err) && c.hasBrowser():
		return &SetupError{"Cursor's agent is not signed in", "run `" + command + " login`, or set CURSOR_API_KEY"}
	case isSignedOut(err):
		return &SetupError{"Cursor's agent is not signed in", "run `" + command + " login` with NO_OPEN_BROWSER=1 and open its link on any device, or set CURSOR_API_KEY"}
	case strings.Contains(cause, "Failed to initialize session services"):
		return &SetupError{"Cursor's agent could not open a conversation, as with a bad key or no network", "check CURSOR_API_KEY and the connection"}
	case isFallback:
		return &SetupError{cause, "see that `" + command + "` works by itself, or install a newer agent from https://cursor.com/cli"}
	case isCursors:
		return &SetupError{cause, "run `cursor-agent update`, and see that `cursor-agent` works by itself"}
	}
	return &SetupError{cause, "see that acp.command in config.yaml starts an agent that speaks ACP"}
}

// failureOf classifies an error in answer to a prompt.
func failureOf(err error) *cursor.Error {
	e := &cursor.Error{Kind: cursor.ClassifyError(errorText(err)), Message: errorText(err)}
	if isSignedOut(err) {
		e.Kind = cursor.AuthError
	}
	return e
}
