package cloud

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/platform/wait"
)

const (
	defaultBaseURL = "https://api.cursor.com"
	maxBodyBytes   = 16 << 20
	maxTries       = 4
)

// Options says how to reach the API.
type Options struct {
	BaseURL, Key string
	// RateLimit is the most requests to one endpoint in a minute. 0 leaves it to the server to refuse.
	RateLimit int
	// Poll is the time between two looks at a run that has no stream. Other pauses are parts of it. The default is 15 s.
	Poll time.Duration
	// Timeout is how long Cursor may take over a request. The default is 90 s.
	Timeout time.Duration
	// Shared means that the key is a team's, so that errors do not tell their reader to change it.
	Shared bool
	// Transport, if set, stands for the network. Such a client has rate limits of its own.
	Transport http.RoundTripper
}

// Client calls Cursor's API, from any number of goroutines. All clients of one
// server and key share their rate limits. It repeats no request that may have had an effect.
type Client struct {
	opts    Options
	http    *http.Client
	limiter *rateLimiter
	backoff wait.Backoff
}

// NewClient contacts nobody.
func NewClient(opts Options) *Client {
	opts.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(opts.BaseURL, defaultBaseURL), "/"), "/v1")
	opts.Poll, opts.Timeout = cmp.Or(opts.Poll, 15*time.Second), cmp.Or(opts.Timeout, 90*time.Second)
	// To follow a redirect would be to send a prompt again.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c := &Client{opts: opts, http: &http.Client{Transport: opts.Transport, CheckRedirect: stay}, limiter: newRateLimiter()}
	c.backoff = wait.Backoff{First: opts.Poll / 15, Max: 2 * opts.Poll}
	if opts.Transport == nil {
		c.limiter = sharedRateLimiter(opts.BaseURL, opts.Key)
	}
	return c
}

// Pause is the time between two looks at something that is about to happen.
func (c *Client) Pause() time.Duration { return c.opts.Poll / 3 }

// Timeout is how long Cursor may take over a request.
func (c *Client) Timeout() time.Duration { return c.opts.Timeout }

// request is one call. Each {} in its endpoint stands for one of ids.
type request struct {
	endpoint string
	ids      []string
	query    url.Values
	body     any
	header   http.Header
	quotas   []quota // if they are not the usual ones
	// repeatable means that it may be made again after an unclear failure.
	repeatable bool
	// paid means that it carries a prompt.
	paid bool
}

func get(path string, ids ...string) request {
	return request{endpoint: "GET " + path, ids: ids, repeatable: true}
}

// call reads the answer into out. If that is nil, the status is all that counts.
func (c *Client) call(ctx context.Context, r request, out any) error {
	for try := 1; ; try++ {
		err := c.callOnce(ctx, r, out)
		limited := HasStatus(err, http.StatusTooManyRequests)
		if err == nil || ctx.Err() != nil || try == maxTries || IsPermanent(err) || !limited && !r.repeatable {
			return err
		}
		if !limited { // after that, the limiter waits
			_ = wait.For(ctx, c.backoff.Delay(try-1))
		}
	}
}

func (c *Client) callOnce(ctx context.Context, r request, out any) error {
	if err := c.awaitTurn(ctx, r); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	resp, err := c.send(ctx, r)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if out == nil {
		return nil
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxBodyBytes)).Decode(out); err != nil {
		return fmt.Errorf("the answer of Cursor's API cannot be read (%w): check the network and cloud.base_url", err)
	}
	return nil
}

func (c *Client) awaitTurn(ctx context.Context, r request) error {
	if r.quotas == nil {
		r.quotas = []quota{{c.opts.RateLimit, minute}}
	}
	if err := c.limiter.await(ctx, r.endpoint, r.quotas); err != nil {
		return unsentError{err}
	}
	return nil
}

// send returns a response only if it is a success.
func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	req, err := c.build(ctx, r)
	if err != nil {
		return nil, unsentError{err}
	}
	resp, err := c.http.Do(req)
	if err != nil {
		err = fmt.Errorf("Cursor's API at %s does not answer (%w): check the network", req.URL.Host, WithoutURL(err))
		if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") || errors.As(err, new(*tls.CertificateVerificationError)) {
			err = unsentError{err}
		}
		return nil, err
	}
	c.limiter.observe(r.endpoint, resp, c.backoff.First)
	if resp.StatusCode/100 != 2 {
		defer resp.Body.Close()
		refusal := readError(resp)
		refusal.shared = c.opts.Shared
		return nil, refusal
	}
	return resp, nil
}

func (c *Client) build(ctx context.Context, r request) (*http.Request, error) {
	method, path, _ := strings.Cut(r.endpoint, " ")
	for _, id := range r.ids {
		path = strings.Replace(path, "{}", url.PathEscape(id), 1)
	}
	var body []byte
	var err error
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.opts.BaseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = r.query.Encode()
	if r.header != nil {
		req.Header = r.header.Clone()
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if r.paid {
		// The request names its agent and its prompt's marker, so the key is the same after a resume too.
		req.Header.Set("Idempotency-Key", fmt.Sprintf("%.16x", sha256.Sum256(append([]byte(path), body...))))
		req.GetBody = nil // or net/http would repeat a request with a key by itself, and Cursor has been seen to ignore the key
	}
	req.Header.Set("Authorization", "Bearer "+c.opts.Key)
	req.Header.Set("User-Agent", "autocursor")
	return req, nil
}

// WithoutURL drops the address from an error, since that of a download is a secret.
func WithoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
