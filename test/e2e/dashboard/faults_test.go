//go:build e2e

package dashboard_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

// front stands before the real server, to give answers that it cannot be made to give on demand.
func front(t *testing.T, server *testkit.Process) (mux *http.ServeMux, frontURL string) {
	t.Helper()
	target, err := url.Parse(server.URL)
	testkit.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	mux = http.NewServeMux()
	mux.Handle("/", proxy)
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	return mux, listener.URL
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestGapsInTheRecordAreSaid(t *testing.T) {
	server := testkit.Serve(t)
	route := decide(t, server.URL, splitRoute, split("web", "east", 3))
	mux, frontURL := front(t, server)
	alter := func(path, pattern, replacement string) {
		body := testkit.HTTP(t, http.MethodGet, server.URL+path, "").Body
		mux.Handle(path, answer(http.StatusOK, regexp.MustCompile(pattern).ReplaceAllString(body, replacement)))
	}
	alter("/v1/decisions:count", `"dropped":\s*"0"`, `"dropped":"1200"`)
	alter(strings.Replace(route, "/decision?id=", "/v1/decisions/", 1), `"(differs|incomplete)":\s*false`, `"$1":true`)

	b := newBrowser(t, frontURL)
	for _, page := range []string{"/", "/decisions", "/subject?subject=web"} {
		b.open(page)
		b.sees(".callout", "1,200 records dropped")
	}
	b.open(route)
	b.sees(".callout", "would answer differently", "Incomplete.")
	b.counts(".bars", 2)
	b.looksRight("differs")
}

func TestSigningInAndOut(t *testing.T) {
	server := testkit.Serve(t)
	route := decide(t, server.URL, splitRoute, split("web", "east", 3))
	mux, frontURL := front(t, server)
	mux.Handle("/session", answer(http.StatusOK, `{"caller": "on-call", "signedIn": true, "notice": "", "version": "v1"}`))
	mux.Handle(splitRoute, answer(http.StatusForbidden, `{"code": 7, "message": "on-call lacks decide"}`))
	mux.Handle(planRoute, answer(http.StatusUnauthorized, `{"code": 16}`))
	mux.Handle("POST /logout", answer(http.StatusOK, `"signed out"`))

	b := newBrowser(t, frontURL, http.StatusForbidden, http.StatusUnauthorized, http.StatusNotFound)
	b.open(route)
	b.sees("#session", "on-call")
	b.click("#curl")
	b.sees(".command", `-H "Authorization: Bearer $UMPIRE_TOKEN"`)
	b.click("#edit")
	b.click("#run")
	b.sees("#rerun", "A permission is missing. on-call lacks decide")
	b.looksRight("signed-in")

	b.open("/plan")
	b.click("#example")
	b.until("performance.getEntriesByType('navigation')[0].type === 'reload'")
	b.click("#session button")
	b.sees("body", "signed out")
}

func TestAFloodIsBoundedAndABrokenStreamReconnects(t *testing.T) {
	server := testkit.Serve(t)
	mux, frontURL := front(t, server)
	var connections atomic.Int32
	mux.HandleFunc("/v1/decisions:watch", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"result":{}}`+"\n")
		if connections.Add(1) == 1 {
			_, _ = io.WriteString(w, `{"error":{"code":14,"message":"stopping"}}`+"\n")
			return
		}
		for i := range 50_000 {
			_, _ = fmt.Fprintf(w, `{"result":{"decision":{"id":"%05d","time":"2026-03-01T12:00:00Z","subject":"app/%[1]d","warnings":[]}}}`+"\n", i)
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	b := newBrowser(t, frontURL)
	b.open("/decisions")
	b.sees(rows+":first-child", "app/49999")
	b.sees(rows+":last-child", "app/49900")
	b.counts("[role=alert]", 0)
}
