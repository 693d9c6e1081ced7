package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/text/prose"
)

// CallbackPath is where GitHub sends a browser back to.
const CallbackPath = "/auth/github/callback"

const (
	sessionCookie = "autocursor_session"
	signInCookie  = "autocursor_sign_in"
	signInTime    = 10 * time.Minute
)

// Why a sign-in has failed. The page has the words for each, so that no address can make it say anything else.
const (
	expired    = "expired"
	declined   = "declined"
	notMember  = "not_member"
	expiring   = "expiring_token"
	signInFail = "failed"
)

// site answers browsers at one public address.
type site struct {
	*Server
	public *url.URL
}

func (s site) oauth() *oauth2.Config {
	return &oauth2.Config{
		ClientID: s.variables.ClientID, ClientSecret: s.variables.ClientSecret, RedirectURL: s.public.String() + CallbackPath,
		Scopes: []string{"repo", "user:email"},
		Endpoint: oauth2.Endpoint{
			AuthURL: s.githubSite() + "/login/oauth/authorize", TokenURL: s.githubSite() + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
		},
	}
}

// cookieName keeps a neighbouring host from setting the cookie, where HTTPS allows that.
func (s site) cookieName(name string) string {
	if s.public.Scheme == "https" {
		return "__Host-" + name
	}
	return name
}

// setCookie removes one that does not last.
func (s site) setCookie(w http.ResponseWriter, name, value string, lasts time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: cmp.Or(int(lasts.Seconds()), -1),
		HttpOnly: true, Secure: s.public.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

func (s site) cookie(r *http.Request, name string) string {
	if cookie, err := r.Cookie(s.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

func (s site) beginSignIn(w http.ResponseWriter, r *http.Request) {
	// The cookie must be set where GitHub sends the browser back to. The mark keeps a proxy that renames the host from looping.
	if r.Host != s.public.Host && !r.URL.Query().Has("public") {
		http.Redirect(w, r, s.public.String()+r.URL.Path+"?public", http.StatusFound)
		return
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	s.setCookie(w, signInCookie, state+"."+verifier, signInTime)
	http.Redirect(w, r, s.oauth().AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), http.StatusFound)
}

func (s site) finishSignIn(w http.ResponseWriter, r *http.Request) {
	s.setCookie(w, signInCookie, "", 0)
	session, failure := s.signIn(r)
	if failure != "" {
		http.Redirect(w, r, "/#refused="+failure, http.StatusFound)
		return
	}
	s.setCookie(w, sessionCookie, session, s.cfg.Team.Session)
	http.Redirect(w, r, "/", http.StatusFound)
}

func (s site) signIn(r *http.Request) (session, failure string) {
	failed := func(err any) (string, string) {
		s.log.Error("a sign-in has failed", "error", err)
		return "", signInFail
	}
	query := r.URL.Query()
	state, verifier, _ := strings.Cut(s.cookie(r, signInCookie), ".")
	switch {
	case state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(query.Get("state"))) != 1:
		return "", expired
	case query.Get("error") == "access_denied":
		return "", declined
	case query.Has("error"):
		return failed(prose.Clip(query.Get("error"), 100))
	}
	ctx, cancel := context.WithTimeout(r.Context(), requestTime)
	defer cancel()
	token, err := s.oauth().Exchange(ctx, query.Get("code"), oauth2.VerifierOption(verifier))
	if err != nil {
		return failed(err)
	}
	if !token.Expiry.IsZero() { // it would end in the middle of the night's runs
		s.log.Error("GitHub gives tokens that expire: use an OAuth app, with the expiry of tokens turned off")
		return "", expiring
	}
	user, err := s.githubOf(token.AccessToken).User(ctx)
	if err != nil {
		return failed(err)
	}
	if allowed, err := s.allows(user); err != nil {
		return "", signInFail
	} else if !allowed {
		s.log.Info("somebody who is not on the list was turned away", "login", user.Login)
		return "", notMember
	}
	if session, err = s.store.SignIn(ctx, store.Member{User: user, Token: token.AccessToken}, s.cfg.Team.Session); err != nil {
		return failed(err)
	}
	s.log.Info("a member has signed in", "member", user.Login)
	return session, ""
}

// signedIn asks the list each time, so that whoever is taken off it is out at once.
func (s site) signedIn(r *http.Request) (store.Member, error) {
	session := s.cookie(r, sessionCookie)
	if session == "" {
		return store.Member{}, store.ErrSignedOut
	}
	member, err := s.store.SignedIn(r.Context(), session)
	if err != nil {
		return member, err
	}
	allowed, err := s.allows(member.User)
	if err == nil && !allowed {
		err = store.ErrSignedOut
	}
	return member, err
}

// Session is who is signed in.
type Session struct {
	Login string `json:"login"`
}

func (v visit) signOut(w http.ResponseWriter, r *http.Request) (err error) {
	if r.URL.Query().Has("everywhere") {
		err = v.store.SignOutEverywhere(r.Context(), v.member.ID)
	} else {
		err = v.store.SignOut(r.Context(), v.cookie(r, sessionCookie))
	}
	if err == nil {
		v.setCookie(w, sessionCookie, "", 0)
		web.WriteJSON(w, http.StatusOK, map[string]bool{"ok": true})
	}
	return err
}
