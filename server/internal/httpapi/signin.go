package httpapi

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/pipeline"
)

// The style is inside the page, because an unknown caller may not load the dashboard's files.
var (
	//go:embed signin.html
	signInHTML string
	//go:embed signin.css
	signInCSS  string
	signInPage = template.Must(template.New("").Parse(signInHTML))
)

// offerSignIn shows the sign-in page to an unknown caller.
func (o Options) offerSignIn(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if _, err := o.authorize(r, auth.Known); err != nil {
			showSignIn(w, refusal.From(err), credentialsOf(r).Token != "")
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (o Options) signIn(w http.ResponseWriter, r *http.Request) {
	if o.Pipeline.Guard == nil {
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, pipeline.MaxHeaderBytes)
	token := strings.TrimSpace(r.PostFormValue("token"))
	if _, err := o.Pipeline.Guard.Check(r.Context(), auth.Credentials{Token: token}, auth.Known); err != nil {
		showSignIn(w, refusal.From(err), true)
		return
	}
	setSession(w, r, token, sessionSeconds)
}

func showSignIn(w http.ResponseWriter, refused *refusal.Error, showError bool) {
	digest := sha256.Sum256([]byte(signInCSS))
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; "+
		"style-src 'sha256-"+base64.StdEncoding.EncodeToString(digest[:])+"'; "+
		"img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("WWW-Authenticate", "Bearer")
	if refused.Code == codes.Unauthenticated {
		w.WriteHeader(http.StatusUnauthorized)
	} else {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = signInPage.Execute(w, struct { // it fails only if the caller has gone
		Style     template.CSS
		ShowError bool
		Error     string
	}{template.CSS(signInCSS), showError, refused.Message})
}
