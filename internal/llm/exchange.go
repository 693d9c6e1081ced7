package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

const maxResponseBytes = 4 << 20

var errTooLarge = errors.New("the answer is larger than the limit of 4 MiB")

// exchange carries one request for go-openai. It adds what the library cannot
// send, and keeps the whole answer, of which the library's errors lose parts.
type exchange struct {
	client    *http.Client
	extra     map[string]any
	workspace string

	status int // 0 until an answer has arrived whole
	header http.Header
	body   []byte
}

func (x *exchange) Do(original *http.Request) (*http.Response, error) {
	body, err := withFields(original.Body, x.extra)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(original.Context(), original.Method, original.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = original.Header
	if x.workspace != "" {
		request.Header.Set("anthropic-workspace-id", x.workspace)
	}
	response, err := x.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if x.body, err = io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1)); err != nil {
		return nil, err
	}
	if len(x.body) > maxResponseBytes {
		return nil, errTooLarge
	}
	x.status, x.header = response.StatusCode, response.Header
	replayed := *response
	replayed.Body = io.NopCloser(bytes.NewReader(x.body))
	return &replayed, nil
}

// withFields adds fields to a JSON object that has some already, without decoding its pictures.
func withFields(object io.Reader, fields map[string]any) ([]byte, error) {
	body, err := io.ReadAll(object)
	if err != nil || len(fields) == 0 {
		return body, err
	}
	added, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return append(append(body[:bytes.LastIndexByte(body, '}')], ','), added[1:]...), nil
}

// sameServerOnly keeps the key and the pictures from going anywhere that the user
// did not name. By itself, net/http would send the key to a subdomain or another
// port, and the pictures to anyone.
func sameServerOnly(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > 3 {
		return http.ErrUseLastResponse
	}
	return nil
}
