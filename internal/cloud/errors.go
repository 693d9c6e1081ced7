package cloud

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/autocursor/autocursor/internal/text/prose"
)

const maxCodeBytes, maxMessageBytes = 100, 1000

// Error is a refusal or a failure that Cursor's API reports.
type Error struct {
	Status                   int // 0 for an error within a stream
	Code, Message, RequestID string
	// shared means that the key is not the reader's.
	shared bool
}

func (e *Error) Error() string {
	facts := strings.TrimPrefix(strings.TrimSpace(fmt.Sprintf("%d %s", e.Status, e.Code)), "0 ")
	if e.RequestID != "" {
		facts += ", request " + e.RequestID
	}
	text := fmt.Sprintf("Cursor's API says %q (%s)", e.Message, facts)
	switch {
	case e.shared && (e.Code == "usage_limit_exceeded" || e.Status == http.StatusUnauthorized):
		return text + ": tell whoever runs the server, since its key or its credit needs seeing to"
	case e.Code == "usage_limit_exceeded":
		return text + ": the credit is spent, so raise the spending limit in Cursor's dashboard"
	case e.Status == http.StatusUnauthorized:
		return text + ": put a valid key from Cursor's dashboard in CURSOR_API_KEY"
	case BranchUnverified(e):
		return text + ": push the branch, and give Cursor's GitHub App access to the repository"
	}
	return text
}

// readError takes any of the three shapes, or a proxy's page.
func readError(resp *http.Response) *Error {
	type detail struct{ Code, Message string }
	var body struct {
		detail
		Error json.RawMessage
	}
	var nested detail
	var word string
	data, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status alone will do
	// Each takes what fits it, and leaves the rest empty.
	_ = json.Unmarshal(data, &body)
	_ = json.Unmarshal(body.Error, &nested)
	_ = json.Unmarshal(body.Error, &word)
	e := newError(cmp.Or(nested.Code, body.Code, strings.ToLower(word)), cmp.Or(nested.Message, body.Message, word, http.StatusText(resp.StatusCode)))
	e.Status, e.RequestID = resp.StatusCode, prose.Clip(resp.Header.Get("X-Request-Id"), maxCodeBytes)
	return e
}

func newError(code, message string) *Error {
	return &Error{Code: prose.Clip(code, maxCodeBytes), Message: prose.Clip(message, maxMessageBytes)}
}

// BranchUnverified reports whether Cursor could not find the starting branch. That is sometimes a passing fault.
func BranchUnverified(err error) bool { return hasMessage(err, "verify existence of branch") }

// PlanIsFull reports whether the account's plan allows no more agents at once.
func PlanIsFull(err error) bool { return hasMessage(err, "Upgrade to Ultra") }

// hasMessage is for the refusals that share the code validation_error.
func hasMessage(err error, words string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && strings.Contains(e.Message, words)
}

// HasCode reports whether err is the API's error with that code.
func HasCode(err error, code string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// HasStatus reports whether err is the API's error with that HTTP status.
func HasStatus(err error, status int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == status
}

// IsNonAuthError reports whether err is an answer of the API other than a refusal of the key.
func IsNonAuthError(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status != http.StatusUnauthorized && e.Status != http.StatusForbidden
}

// IsPermanent reports whether asking again would get the same refusal.
func IsPermanent(err error) bool {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	switch e.Code {
	case "usage_limit_exceeded", "unauthorized", "forbidden", "not_found", "stream_expired":
		return true
	case "agent_busy", "stream_unavailable":
		return false
	}
	return e.Status/100 == 4 && e.Status != http.StatusTooManyRequests && e.Status != http.StatusRequestTimeout
}

// unsentError is the failure of a request that never left this machine.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// HadNoEffect reports whether a failed request is known to have changed nothing.
// After any other failure only looking can tell.
func HadNoEffect(err error) bool {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code == "usage_limit_exceeded" || e.Status/100 == 4 && e.Status != http.StatusRequestTimeout && e.Code != "agent_id_conflict"
	}
	return errors.As(err, new(unsentError))
}
