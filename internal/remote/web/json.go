package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/autocursor/autocursor/internal/run/control"
)

const maxBodyBytes = 1 << 20

// WriteJSON answers with a value.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client may have gone
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, status int, code control.Code, message string) {
	WriteJSON(w, status, map[string]any{"ok": false, "error": control.Refusal{Code: code, Message: message}})
}

// StatusOf returns the HTTP status of a refusal, which may be nil.
func StatusOf(r *control.Refusal) int {
	switch {
	case r == nil:
		return http.StatusOK
	case r.Code == control.Invalid:
		return http.StatusBadRequest
	case r.Code == control.Failed:
		return http.StatusBadGateway
	}
	return http.StatusConflict
}

// Decode reads a request's JSON, or answers why it cannot.
func Decode(w http.ResponseWriter, r *http.Request, into any) bool {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(30 * time.Second)) // a recorder in a test has none
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		Refuse(w, http.StatusRequestEntityTooLarge, control.Invalid, fmt.Sprintf("a request may be up to %d bytes", maxBodyBytes))
		return false
	}
	if err == nil {
		_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
		err = strictly(data, into)
	}
	if err != nil {
		Refuse(w, http.StatusBadRequest, control.Invalid, "the request is not the JSON that this route takes: "+err.Error())
	}
	return err == nil
}

// strictly refuses a field that is not known, or a misspelt "checks" would start a run without them.
func strictly(data []byte, into any) error {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil { // a decoder would pass over what follows the value
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
