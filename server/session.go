package server

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/server/internal/auth"
)

// The cookie holds the token itself. So every replica can check it with no shared
// key, and revoking the token ends the session.
const sessionCookie = "umpire-token"

func httpCredentials(r *http.Request) auth.Credentials {
	c := auth.Credentials{Token: auth.Bearer(r.Header.Get("Authorization")), TLS: r.TLS}
	if c.Token == "" {
		c.Token = sessionToken(r)
	}
	return c
}

func sessionToken(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return ""
	}
	token, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // a damaged one matches nobody
	return string(token)
}

// setSession ends the session if token is empty. The cookie is Lax so that a shared
// link opens; Server.screen refuses other sites' requests that are not plain GETs.
func setSession(w http.ResponseWriter, r *http.Request, token string) {
	cookie := &http.Cookie{
		Name: sessionCookie, Value: base64.RawURLEncoding.EncodeToString([]byte(token)), Path: "/", MaxAge: 12 * 60 * 60,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) { setSession(w, r, "") }

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	if s.guard == nil {
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, largestHeaders)
	token := strings.TrimSpace(r.PostFormValue("token"))
	if _, err := s.guard.Check(r.Context(), auth.Credentials{Token: token}, auth.Known); err != nil {
		showSignIn(w, err, true)
		return
	}
	setSession(w, r, token)
}

// offerSignIn shows an unknown caller the form, in place of the dashboard.
func (s *Server) offerSignIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := s.checkHTTP(r, auth.Known); err != nil {
			showSignIn(w, err, httpCredentials(r).Token != "")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// The page stands alone, since the dashboard's files are closed to its reader. The
// form has no action, so that the fragment of a shared link survives signing in.
const (
	signInStyle = `:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}body{display:grid;place-items:center;min-height:90vh;margin:0}` +
		`form{display:grid;gap:.75rem;width:min(22rem,88vw)}h1,p{margin:0}input,button{font:inherit;padding:.55rem .7rem;border:1px solid #8886;border-radius:6px}` +
		`button{background:#4f46e5;color:#fff;border:0;cursor:pointer}[role=alert]{color:light-dark(#b91c1c,#fca5a5)}`
	signInPage = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">` +
		`<title>Sign in · umpire</title><link rel="icon" href="data:,"><style>%s</style><form method="post"><h1>umpire</h1><label for="token">Bearer token</label>` +
		`<input id="token" name="token" type="password" autocomplete="current-password" required autofocus><button>Sign in</button><p role="alert">%s</p></form></html>`
)

func showSignIn(w http.ResponseWriter, err error, tried bool) {
	refused, problem, code := refusal.From(err), "", http.StatusUnauthorized
	if tried {
		problem = "Not signed in: " + refused.Message + "."
	}
	if refused.Code != codes.Unauthenticated {
		code = http.StatusServiceUnavailable
	}
	digest := sha256.Sum256([]byte(signInStyle))
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Cache-Control", "no-store")
	h.Set("WWW-Authenticate", "Bearer")
	w.WriteHeader(code)
	fmt.Fprintf(w, signInPage, signInStyle, html.EscapeString(problem))
}

// serveSession tells the dashboard whom it is showing what.
func (s *Server) serveSession(w http.ResponseWriter, r *http.Request) {
	caller, err := s.checkHTTP(r, auth.Known)
	if err != nil {
		writeError(w, err)
		return
	}
	body, _ := json.Marshal(struct { // strings always encode
		Caller   string `json:"caller"`
		SignedIn bool   `json:"signedIn"`
		Notice   string `json:"notice"`
		Version  string `json:"version"`
	}{caller, s.guard != nil && sessionToken(r) != "", s.config.Notice, version.String()})
	w.Header().Set("Cache-Control", "no-store")
	text("application/json", string(body))(w, r)
}
