package httpapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/server/internal/auth"
)

const sessionSeconds = 12 * 60 * 60

// sessionCookie names the cookie that holds the token itself. So every replica can check it without a shared key,
// and revoking the token ends the session. The name has the port, because all ports of a host share their cookies.
func sessionCookie(r *http.Request) string { return "umpire-token-" + browserPort(r) }

// browserPort is the port in the browser's address bar, which a proxy or a port-forward makes differ from the server's.
// The headers need no trust, because they only choose among the caller's own cookies.
func browserPort(r *http.Request) string {
	address := url.URL{Host: cmp.Or(forwarded(r, "Host"), r.Host)}
	port := cmp.Or(address.Port(), forwarded(r, "Port"))
	if _, err := strconv.ParseUint(port, 10, 16); err == nil {
		return port
	}
	if isHTTPS(r) {
		return "443"
	}
	return "80"
}

func isHTTPS(r *http.Request) bool { return r.TLS != nil || forwarded(r, "Proto") == "https" }

// forwarded returns the value of an X-Forwarded header that the proxy nearest to the browser wrote.
func forwarded(r *http.Request, name string) string {
	first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-"+name), ",")
	return strings.TrimSpace(first)
}

func credentialsOf(r *http.Request) auth.Credentials {
	token := auth.Bearer(r.Header.Get("Authorization"))
	if token == "" {
		token = sessionToken(r)
	}
	return auth.Credentials{Token: token, TLS: r.TLS}
}

func sessionToken(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookie(r))
	if err != nil {
		return ""
	}
	token, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // a damaged token matches nobody
	return string(token)
}

// setSession sets the cookie and redirects to the dashboard. A negative maxAge deletes the cookie.
func setSession(w http.ResponseWriter, r *http.Request, token string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name:     sessionCookie(r),
		Value:    base64.RawURLEncoding.EncodeToString([]byte(token)),
		Path:     "/",
		MaxAge:   maxAge,
		HttpOnly: true,
		// Lax lets a shared link open. checkHostAndOrigin refuses other sites' requests, except GET.
		SameSite: http.SameSiteLaxMode,
		Secure:   isHTTPS(r),
	})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func signOut(w http.ResponseWriter, r *http.Request) { setSession(w, r, "", -1) }

// serveSession tells the dashboard who the caller is, what it may do, and what to show about the server.
func (o Options) serveSession(w http.ResponseWriter, r *http.Request) {
	access, err := o.Pipeline.Guard.AccessOf(r.Context(), credentialsOf(r))
	if err != nil {
		writeError(w, err)
		return
	}
	body, _ := json.Marshal(struct { // strings always encode
		Caller      string                     `json:"caller"`
		Permissions []auth.Permission          `json:"permissions"`
		HowToGrant  map[auth.Permission]string `json:"howToGrant"`
		SignedIn    bool                       `json:"signedIn"`
		Notice      string                     `json:"notice"`
		Version     string                     `json:"version"`
	}{
		access.Caller, access.Permissions, access.HowToGrant,
		o.Pipeline.Guard != nil && sessionToken(r) != "", o.Notice, version.String(),
	})
	w.Header().Set("Cache-Control", "no-store")
	serveText("application/json", string(body))(w, r)
}
