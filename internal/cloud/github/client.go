// Package github reads pull requests on GitHub, waits for their checks, and cleans up after them.
package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/platform/wait"
)

const (
	requestTimeout = 30 * time.Second
	perPage        = 100
	maxItems       = 10000
	// maxLimitWait is the longest rate limit that is waited out within one call.
	maxLimitWait = 10 * time.Second
)

// Client calls one GitHub server, from any number of goroutines.
type Client struct {
	api      *github.Client
	base     *url.URL
	hasToken bool
	// signedIn means that the token is from a sign-in, and not from GITHUB_TOKEN.
	signedIn bool
	// hidesChecks holds the repositories whose check runs the token may not read.
	hidesChecks sync.Map
}

// NewClient contacts nobody. The token may be empty, and goes to no address but baseURL.
func NewClient(token, baseURL string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(baseURL, "/") + "/")
	if err != nil {
		return nil, errors.New("the address of GitHub's API cannot be read: correct github.base_url in config.yaml")
	}
	address := base.String()
	opts := []github.ClientOptionsFunc{
		github.WithURLs(&address, &address), github.WithUserAgent("autocursor"), github.WithTimeout(requestTimeout),
		github.WithTransport(&etagCache{}),
	}
	if token != "" {
		opts = append(opts, github.WithAuthToken(token))
	}
	api, err := github.NewClient(opts...)
	return &Client{api: api, base: base, hasToken: token != ""}, err
}

// CheckHost says why this server cannot be asked about a repository. One of the same name on
// another host is another repository. A server that is no Enterprise Server stands for github.com.
func (c *Client) CheckHost(repo cloud.Repo) error {
	host := strings.ToLower(c.base.Hostname())
	enterprise := strings.HasSuffix(c.base.Path, "/api/v3/") && !net.ParseIP(host).IsLoopback() || strings.HasSuffix(host, ".ghe.com")
	if host == repo.Host || host == "api."+repo.Host || repo.Host == "github.com" && !enterprise {
		return nil
	}
	return fmt.Errorf("%s is not on the GitHub server at %s: set github.base_url in config.yaml to the API of %s, with a GITHUB_TOKEN for it", repo, host, repo.Host)
}

// Ref names a pull request.
type Ref struct {
	Repo   cloud.Repo
	Number int
}

// ParseRef reads the address of a pull request's page.
func ParseRef(address string) (Ref, error) {
	dir, last := path.Split(strings.TrimRight(address, "/"))
	before, isPull := strings.CutSuffix(dir, "/pull/")
	repo, err := cloud.ParseRepo(before)
	number, _ := strconv.Atoi(last)
	if err != nil || !isPull || number < 1 {
		return Ref{}, fmt.Errorf("%.200q is not the address of a pull request", address)
	}
	return Ref{repo, number}, nil
}

// URL is the address of its page.
func (r Ref) URL() string { return fmt.Sprintf("%s/pull/%d", r.Repo.URL(), r.Number) }

// Error is a refusal or a failure of GitHub's.
type Error struct {
	Status int // 0 if there was no answer
	// RetryAt is set if a rate limit is the cause.
	RetryAt time.Time
	text    string
}

func (e *Error) Error() string { return e.text }

// HasStatus reports whether err is GitHub's answer with that HTTP status.
func HasStatus(err error, status int) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == status
}

// temporary returns the error, if asking again later may succeed.
func temporary(err error) (*Error, bool) {
	e, ok := errors.AsType[*Error](err)
	return e, ok && (e.Status == 0 || e.Status >= 500 || !e.RetryAt.IsZero())
}

func (c *Client) explain(err error) *Error {
	limited := func(until time.Time) *Error {
		text := "GitHub's rate limit is reached: try again at " + until.Local().Format(time.TimeOnly)
		if !c.hasToken {
			text += ", or set GITHUB_TOKEN for a higher one"
		}
		return &Error{http.StatusTooManyRequests, until, text}
	}
	if e, ok := errors.AsType[*github.RateLimitError](err); ok {
		return limited(e.Rate.Reset.Add(time.Second))
	}
	if e, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		if e.RetryAfter == nil {
			return limited(time.Now().Add(time.Minute))
		}
		return limited(time.Now().Add(*e.RetryAfter))
	}
	e, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return &Error{text: fmt.Sprintf("GitHub's API at %s gives no answer that can be read (%v): check the network and github.base_url", c.base.Host, cloud.WithoutURL(err))}
	}
	status := e.Response.StatusCode
	if asked, ok := wait.RetryAfter(e.Response.Header); ok && status < 500 {
		return limited(time.Now().Add(asked))
	} else if status == http.StatusTooManyRequests {
		return limited(time.Now().Add(time.Minute))
	}
	return &Error{Status: status, text: fmt.Sprintf("GitHub says %.300q (%d)%s", e.Message, status, c.advice(status))}
}

func (c *Client) advice(status int) string {
	switch {
	case status != http.StatusUnauthorized && status != http.StatusForbidden && status != http.StatusNotFound:
		return ""
	case c.signedIn && status == http.StatusUnauthorized:
		return ": choose your name at the top of the page, and sign in again"
	case c.signedIn:
		return ": check that you have access to the repository, and that its organization has approved this server's OAuth app"
	case !c.hasToken:
		return ": set GITHUB_TOKEN, which private repositories and cleanups need"
	case status == http.StatusUnauthorized:
		return ": put a valid token in GITHUB_TOKEN"
	}
	return ": check that GITHUB_TOKEN has access to the repository, and the permission for this"
}

// read makes a request that may be repeated, and waits out a short rate limit.
func read[T any](ctx context.Context, c *Client, call func() (T, *github.Response, error)) (T, error) {
	for try := 1; ; try++ {
		value, _, err := call()
		if err == nil || ctx.Err() != nil {
			return value, ctx.Err()
		}
		e := c.explain(err)
		if e.RetryAt.IsZero() || time.Until(e.RetryAt) > maxLimitWait || try == 3 {
			return value, e
		}
		_ = wait.For(ctx, time.Until(e.RetryAt)) // the next request tells of ctx
	}
}

// request is [read] for what the library has no fitting call for.
func request[T any](ctx context.Context, c *Client, method, address string, body any) (T, error) {
	return read(ctx, c, func() (answer T, resp *github.Response, err error) {
		req, err := c.api.NewRequest(ctx, method, address, body)
		if err == nil {
			resp, err = c.api.Do(req, &answer)
		}
		return answer, resp, err
	})
}

// readAll reads every page of a list.
func readAll[T any](ctx context.Context, c *Client, list iter.Seq2[T, error]) ([]T, error) {
	all, err := read(ctx, c, func() (all []T, _ *github.Response, _ error) {
		for item, err := range list {
			if err != nil || len(all) > maxItems {
				return all, nil, err
			}
			all = append(all, item)
		}
		return all, nil, nil
	})
	if err == nil && len(all) > maxItems {
		return nil, fmt.Errorf("a list on GitHub is longer than the limit of %d entries", maxItems)
	}
	return all, err
}

func pageSize() github.ListOptions { return github.ListOptions{PerPage: perPage} }

// Ping reports whether GitHub answers and takes the token, and says how many requests are left.
func (c *Client) Ping(ctx context.Context) (string, error) {
	limits, err := read(ctx, c, func() (*github.RateLimits, *github.Response, error) { return c.api.RateLimit.Get(ctx) })
	switch core := limits.GetCore(); {
	case err != nil && !HasStatus(err, http.StatusNotFound):
		return "", err
	case core == nil: // an Enterprise Server may have no limit
		return "answers, and names no rate limit", nil
	case core.Remaining == 0:
		return "", c.explain(&github.RateLimitError{Rate: *core})
	case !c.hasToken:
		return fmt.Sprintf("%d of %d requests left, without GITHUB_TOKEN", core.Remaining, core.Limit), nil
	default:
		return fmt.Sprintf("%d of %d requests left", core.Remaining, core.Limit), nil
	}
}
