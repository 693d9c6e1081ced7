package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/remote/pairing"
)

// Service is what /health calls the server.
const Service = "autocursor"

// Health is all that /health tells.
type Health struct {
	OK      bool   `json:"ok"`
	Service string `json:"service"`
}

// Address says where to listen.
type Address struct {
	Listen string
	// PublicURL is where a tunnel or a proxy makes the server appear, if one does.
	PublicURL string
	// CertFile and KeyFile turn TLS on.
	CertFile, KeyFile string
}

// Listener is an open port.
type Listener struct {
	net.Listener
	pairing.Server
	// Hosts are the names that the server goes by.
	Hosts []string
	// Exposed means that other computers can connect, and that nothing is encrypted.
	Exposed bool
}

// Listen opens the port. Every error is the user's to fix.
func Listen(a Address) (*Listener, error) {
	if _, err := strconv.Atoi(a.Listen); err == nil {
		a.Listen = "127.0.0.1:" + a.Listen
	}
	host, _, err := net.SplitHostPort(a.Listen)
	if err != nil {
		return nil, fmt.Errorf("%q is no address to listen on: write it like 127.0.0.1:3000", a.Listen)
	}
	public, err := url.Parse(a.PublicURL)
	if err != nil || a.PublicURL != "" && (public.Host == "" || public.Scheme != "http" && public.Scheme != "https" || strings.Trim(public.Path, "/") != "") {
		return nil, fmt.Errorf("%q is no public address: write it like https://desk.example.net, with no path", a.PublicURL)
	}
	scheme, secure := "http", (*tls.Config)(nil)
	if a.CertFile != "" || a.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("TLS needs a certificate and its key, both as PEM files: %w", err)
		}
		scheme, secure = "https", &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	port, err := net.Listen("tcp", a.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w: if another program has that port, choose another with --listen", err)
	}
	bound := port.Addr().(*net.TCPAddr)
	l := &Listener{Listener: port, Hosts: []string{public.Hostname()}, Exposed: !bound.IP.IsLoopback() && secure == nil}
	if secure != nil {
		l.Listener = tls.NewListener(port, secure)
	}
	if net.ParseIP(host) == nil {
		l.Hosts = append(l.Hosts, host)
	}
	at := func(host string) string { return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(bound.Port)) }
	l.URL, l.PublicURL = at(host), at(host)
	if bound.IP.IsUnspecified() {
		l.URL, l.PublicURL = at("127.0.0.1"), at(ownAddress())
	}
	l.PublicURL, l.PID = cmp.Or(strings.TrimRight(a.PublicURL, "/"), l.PublicURL), os.Getpid()
	return l, nil
}

// ownAddress guesses the address at which a phone on the same network finds this computer.
func ownAddress() string {
	addresses, _ := net.InterfaceAddrs() // with none, there is loopback
	for _, a := range addresses {
		if network, ok := a.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	return "127.0.0.1"
}

// Serve answers until ctx ends.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	s := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
		ErrorLog: log.New(io.Discard, "", 0), // what strangers get wrong is no news
	}
	defer context.AfterFunc(ctx, func() { s.Close() })()
	if err := s.Serve(l.Listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Answers reports whether an autocursor server is at an address on this computer.
func Answers(ctx context.Context, address string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/health", nil)
	if err != nil {
		return false
	}
	// Nothing is sent, and the certificate is for the public name.
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	resp, err := client.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<10)) // what cannot be read is not ours
	return strings.Contains(string(body), `"service":"`+Service+`"`)
}
