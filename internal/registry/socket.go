package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"
)

const (
	maxSocketPath   = 100 // the systems' limits are 104 and 108 bytes
	maxRequestBytes = 1 << 20
	requestTime     = 5 * time.Second
)

// ErrNotLive means that the run has ended or was killed.
var ErrNotLive = errors.New("the run is not live")

// Action is what a [Request] asks of a run.
type Action string

// The actions.
const (
	Ping Action = "ping"
	Stop Action = "stop"
)

// Request is one message to a live run.
type Request struct {
	Action Action `json:"action"`
}

type response struct {
	Error string `json:"error,omitempty"`
}

// Register records a run and passes requests to handle until the returned function is called.
func (r Registry) Register(e Entry, handle func(Request) error) (release func(), err error) {
	dir, err := r.socketDir()
	if err != nil {
		return nil, err
	}
	e.Socket = filepath.Join(dir, "s")
	listener, err := net.Listen("unix", e.Socket)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	release = func() {
		listener.Close()
		os.RemoveAll(dir)
	}
	if err := errors.Join(os.Chmod(e.Socket, 0o600), r.put(e)); err != nil {
		release()
		return nil, err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(conn, handle)
		}
	}()
	return release, nil
}

// socketDir makes a new owner-only folder, in the state folder unless its path is too long for a socket.
func (r Registry) socketDir() (string, error) {
	parent := filepath.Join(r.Dir, "live")
	if len(parent)+len("/4294967295/s") > maxSocketPath {
		return os.MkdirTemp("", "autocursor-")
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}

func serve(conn net.Conn, handle func(Request) error) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(requestTime))
	var req Request
	err := json.NewDecoder(io.LimitReader(conn, maxRequestBytes)).Decode(&req)
	if err == nil && req.Action != Ping {
		err = handle(req)
	}
	var resp response
	if err != nil {
		resp.Error = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(resp) // the caller may have gone
}

// Send passes a request to the run.
func (e Entry) Send(ctx context.Context, req Request) error {
	conn, err := (&net.Dialer{Timeout: requestTime}).DialContext(ctx, "unix", e.Socket)
	if err != nil {
		return ErrNotLive
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(requestTime))
	var resp response
	if err = json.NewEncoder(conn).Encode(req); err == nil {
		err = json.NewDecoder(conn).Decode(&resp)
	}
	switch {
	case err != nil:
		return fmt.Errorf("the run does not answer: %w", err)
	case resp.Error != "":
		return errors.New(resp.Error)
	}
	return nil
}

// Live reports whether the run is still going.
func (e Entry) Live(ctx context.Context) bool {
	return !errors.Is(e.Send(ctx, Request{Action: Ping}), ErrNotLive)
}
