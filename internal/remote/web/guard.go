package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/run/control"
)

// maxAttempts is how many wrong codes and tokens one address may give in a minute.
const maxAttempts = 10

// The codes of the refusals that only the web has.
const (
	Unauthorized    control.Code = "unauthorized"
	Forbidden       control.Code = "forbidden"
	tooManyAttempts control.Code = "too_many_attempts"
)

// Guard refuses a request that another site has made, or that came by a name which may be an attacker's.
// The server goes by hosts, besides localhost and any IP address.
func Guard(hosts []string, next http.Handler) http.Handler {
	named := func(host string) bool {
		return host != "" && slices.ContainsFunc(hosts, func(name string) bool { return strings.EqualFold(name, host) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
			"X-Content-Type-Options":  "nosniff", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		host := (&url.URL{Host: r.Host}).Hostname()
		_, notAddress := netip.ParseAddr(host)
		origin, err := url.Parse(r.Header.Get("Origin"))
		switch {
		case notAddress != nil && !strings.EqualFold(host, "localhost") && !named(host):
			Refuse(w, http.StatusForbidden, Forbidden, "the server does not go by this name: start it with --public-url")
		case err != nil || *origin != url.URL{} && !strings.EqualFold(origin.Host, r.Host) && !named(origin.Hostname()):
			Refuse(w, http.StatusForbidden, Forbidden, "requests from other sites are refused")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

type deviceKey struct{}

func deviceOf(r *http.Request) pairing.Device { return r.Context().Value(deviceKey{}).(pairing.Device) }

func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// authenticated lets a right token in even from an address that has failed too often:
// behind a tunnel all addresses are one, and a token is too long to be guessed.
func (s *server) authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		device, ok := s.Pairing.Check(tokenOf(r))
		switch {
		case ok:
			s.Pairing.NoteUse(device)
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), deviceKey{}, device)))
		case tokenOf(r) != "" && !s.mayTry(r, "token"):
			tooMany(w)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			Refuse(w, http.StatusUnauthorized, Unauthorized, "this device is not paired: run `autocursor pair` on the computer")
		}
	})
}

func tooMany(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "60")
	Refuse(w, http.StatusTooManyRequests, tooManyAttempts, "too many attempts: wait a minute")
}

func (s *server) pair(w http.ResponseWriter, r *http.Request) {
	var req struct{ Code, Name string }
	if !s.mayTry(r, "code") {
		tooMany(w)
		return
	}
	if !Decode(w, r, &req) {
		return
	}
	switch device, token, err := s.Pairing.Pair(req.Code, req.Name); {
	case errors.Is(err, pairing.ErrBadCode):
		Refuse(w, http.StatusUnauthorized, Unauthorized, err.Error())
	case err != nil:
		Refuse(w, http.StatusInternalServerError, control.Failed, "the pairing could not be saved: `autocursor pair --list` on the computer says why")
	default:
		if s.Paired != nil {
			s.Paired(device)
		}
		WriteJSON(w, http.StatusOK, map[string]any{"token": token, "device": device})
	}
}

func (s *server) rename(w http.ResponseWriter, r *http.Request) {
	var req struct{ Name string }
	switch device := deviceOf(r); {
	case !Decode(w, r, &req):
	case device.ID == pairing.Owner.ID:
		Refuse(w, http.StatusBadRequest, control.Invalid, "this is the computer's own token, which keeps its name")
	case strings.TrimSpace(req.Name) == "":
		Refuse(w, http.StatusBadRequest, control.Invalid, "the name is empty")
	default:
		device, err := s.Pairing.Rename(device.ID, req.Name)
		s.answer(w, device, err)
	}
}

func (s *server) unpair(w http.ResponseWriter, r *http.Request) {
	if device := deviceOf(r); device.ID == pairing.Owner.ID {
		Refuse(w, http.StatusBadRequest, control.Invalid, "this is the computer's own token: `autocursor pair --revoke all` replaces it")
	} else {
		s.answer(w, map[string]bool{"ok": true}, s.Pairing.Revoke(device.ID))
	}
}

// mayTry counts by the connection's own address, since a header can say anything.
func (s *server) mayTry(r *http.Request, what string) bool {
	address, _, _ := net.SplitHostPort(r.RemoteAddr) // those with none count as one
	return s.attempts.Take(what+address, maxAttempts)
}
