package githubapi

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// The OAuth app that a [Site] knows.
const (
	ClientID     = "Ov23standin"
	ClientSecret = "5tand1n0123456789abcdef0123456789abcdef0"
)

// Account is somebody who can sign in.
type Account struct {
	ID    int
	Login string
	// Emails says of each whether it is verified, and Repos of each OWNER/NAME that they can see whether they can push to it.
	Emails, Repos map[string]bool
	// Expires gives them tokens that do, as a GitHub App does.
	Expires bool
}

// Site is GitHub as people with accounts meet it: OAuth, their own repositories, and git. A [Server] answers for the one repository that has files.
type Site struct {
	server *Server
	mux    *http.ServeMux

	mu       sync.Mutex
	accounts []*Account
	codes    map[string]grant
	tokens   map[string]grant
}

type grant struct {
	*Account
	asked url.Values
}

// NewSite puts accounts in front of a server.
func NewSite(server *Server, accounts ...Account) *Site {
	s := &Site{server: server, mux: http.NewServeMux(), codes: map[string]grant{}, tokens: map[string]grant{}}
	for _, a := range accounts {
		s.accounts = append(s.accounts, &a)
	}
	s.mux.HandleFunc("GET /login/oauth/authorize", s.authorize)
	s.mux.HandleFunc("POST /login/oauth/access_token", s.exchange)
	s.mux.HandleFunc("GET /user", s.answering("", func(a Account, _ http.Header, _ *http.Request) any { return object{"id": a.ID, "login": a.Login} }))
	s.mux.HandleFunc("GET /user/emails", s.answering("user:email", emails))
	s.mux.HandleFunc("GET /user/repos", s.answering("repo", ownRepos))
	s.mux.HandleFunc("GET "+repo, s.answering("repo", oneRepo))
	s.mux.HandleFunc("GET /signed/", server.ServeHTTP)
	s.mux.HandleFunc("/", s.passOn)
	return s
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Change changes an account between two requests.
func (s *Site) Change(login string, change func(*Account)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.account(login))
}

// Tokens returns all that have been given out.
func (s *Site) Tokens() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.tokens))
}

// Revoke ends all of an account's tokens.
func (s *Site) Revoke(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.tokens, func(_ string, g grant) bool { return g.Login == login })
}

func (s *Site) account(login string) *Account {
	if i := slices.IndexFunc(s.accounts, func(a *Account) bool { return a.Login == login }); i >= 0 {
		return s.accounts[i]
	}
	return nil
}

// authorize has a link for each account. A login that is nobody's declines.
func (s *Site) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := r.URL.Query()
	switch answer := (url.Values{"state": {asked.Get("state")}}); {
	case asked.Get("client_id") != ClientID:
		http.NotFound(w, r)
	case !asked.Has("login"):
		fmt.Fprint(w, `<!doctype html><meta name="viewport" content="width=device-width">`)
		for _, a := range s.accounts {
			fmt.Fprintf(w, `<p><a href="%s&amp;login=%s">Authorize as %[2]s</a>`, html.EscapeString(r.URL.String()), a.Login)
		}
	default:
		if a := s.account(asked.Get("login")); a == nil {
			answer.Set("error", "access_denied")
		} else {
			answer.Set("code", rand.Text())
			s.codes[answer.Get("code")] = grant{a, asked}
		}
		http.Redirect(w, r, asked.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
	}
}

// exchange answers as a form, and with 200 even when it refuses.
func (s *Site) exchange(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g, known := s.codes[r.FormValue("code")]
	delete(s.codes, r.FormValue("code"))
	proof, answer := sha256.Sum256([]byte(r.FormValue("code_verifier"))), url.Values{}
	switch {
	case r.FormValue("client_id") != ClientID || r.FormValue("client_secret") != ClientSecret:
		answer.Set("error", "incorrect_client_credentials")
	case !known || g.asked.Get("code_challenge") != base64.RawURLEncoding.EncodeToString(proof[:]):
		answer.Set("error", "bad_verification_code")
	case g.asked.Get("redirect_uri") != r.FormValue("redirect_uri"):
		answer.Set("error", "redirect_uri_mismatch")
	default:
		answer = url.Values{"access_token": {"gho_" + rand.Text()}, "token_type": {"bearer"}}
		s.tokens[answer.Get("access_token")] = g
		if g.Expires {
			answer.Set("expires_in", "28800")
		}
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	fmt.Fprint(w, answer.Encode())
}

// caller returns the status with which a request is refused, or 0.
func (s *Site) caller(r *http.Request, scope string) (Account, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, password, _ := r.BasicAuth()
	g, known := s.tokens[cmp.Or(password, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))]
	switch {
	case !known:
		return Account{}, http.StatusUnauthorized
	case scope != "" && !slices.Contains(strings.Fields(g.asked.Get("scope")), scope):
		return Account{}, http.StatusNotFound
	}
	a := *g.Account
	a.Repos = maps.Clone(a.Repos)
	return a, 0
}

// answering takes a nil answer for a 404.
func (s *Site) answering(scope string, answer func(Account, http.Header, *http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body any
		a, status := s.caller(r, scope)
		if status == 0 {
			body = answer(a, w.Header(), r)
		}
		if body == nil {
			refuse(w, cmp.Or(status, http.StatusNotFound))
			return
		}
		_ = json.NewEncoder(w).Encode(body)
	}
}

func refuse(w http.ResponseWriter, status int) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"message": http.StatusText(status)})
}

func emails(a Account, h http.Header, r *http.Request) any {
	var all []object
	for _, address := range slices.Sorted(maps.Keys(a.Emails)) {
		all = append(all, object{"email": address, "verified": a.Emails[address]})
	}
	return page(h, r, 0, all)
}

func (a Account) describe(name string) object {
	return object{"full_name": name, "html_url": "https://github.com/" + name, "default_branch": "main", "permissions": object{"pull": true, "push": a.Repos[name]}}
}

func ownRepos(a Account, h http.Header, r *http.Request) any {
	var all []object
	for _, name := range slices.Sorted(maps.Keys(a.Repos)) {
		all = append(all, a.describe(name))
	}
	return page(h, r, 2, all)
}

func oneRepo(a Account, _ http.Header, r *http.Request) any {
	for name := range a.Repos {
		if strings.EqualFold(name, r.PathValue("owner")+"/"+r.PathValue("name")) {
			return a.describe(name)
		}
	}
	return nil
}

// passOn gives the server, or git, what the account may ask of it.
func (s *Site) passOn(w http.ResponseWriter, r *http.Request) {
	var name, remote string
	s.server.With(func(r *Repo) { name, remote = r.Name, r.Remote })
	a, status := s.caller(r, "repo")
	canPush, canSee := a.Repos[name]
	rest, isGit := strings.CutPrefix(r.URL.Path, "/"+name+".git")
	switch {
	case status != 0:
		refuse(w, status)
	case !canSee && r.URL.Path != "/rate_limit", !canPush && (r.Method == http.MethodPatch || r.Method == http.MethodDelete):
		refuse(w, http.StatusNotFound)
	case isGit:
		git, _ := exec.LookPath("git") // without it, the answer is a 500
		r.URL.Path = rest
		(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + remote, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL=" + r.Header.Get("Git-Protocol")}}).ServeHTTP(w, r)
	default:
		r.Header.Set("Authorization", "Bearer "+ClassicToken)
		s.server.ServeHTTP(w, r)
	}
}
