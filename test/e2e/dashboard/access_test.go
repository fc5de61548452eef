//go:build e2e

package dashboard_test

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func tokenOf(caller string) string { return caller + "-0123456789abcdef" }

// guardedServer has a caller for each set of permissions, and one recorded decision.
type guardedServer struct {
	*testkit.Process
	tokenFile, decision string
}

func serveGuarded(t *testing.T) guardedServer {
	t.Helper()
	s := guardedServer{tokenFile: filepath.Join(t.TempDir(), "tokens")}
	s.setCallers(t, map[string]string{"admin": "decide,history", "reader": "history", "decider": "decide", "guest": ""})
	s.Process = testkit.Serve(t, "--token-file", s.tokenFile)
	id := s.callAs(t, "admin", http.MethodPost, splitRoute, split("web", "east", 3)).Header.Get("X-Decision-Id")
	testkit.Eventually(t, "the record", func() bool {
		return s.callAs(t, "admin", http.MethodGet, "/v1/decisions/"+id, "").Status == http.StatusOK
	})
	s.decision = "/decision?id=" + id
	return s
}

func (s guardedServer) setCallers(t *testing.T, permissions map[string]string) {
	t.Helper()
	var lines []string
	for caller, granted := range permissions {
		lines = append(lines, caller+" "+tokenOf(caller)+" "+granted)
	}
	testkit.Must(t, os.WriteFile(s.tokenFile+".new", []byte(strings.Join(lines, "\n")), 0o600))
	testkit.Must(t, os.Rename(s.tokenFile+".new", s.tokenFile))
}

func (s guardedServer) callAs(t *testing.T, caller, method, path, body string) testkit.Reply {
	t.Helper()
	return testkit.HTTP(t, method, s.URL+path, body, "Authorization", "Bearer "+tokenOf(caller))
}

func (b *browser) submitToken(caller string) {
	b.t.Helper()
	b.write("#token", tokenOf(caller))
	b.click("form button")
}

func (b *browser) signIn(route, caller string) {
	b.t.Helper()
	b.open(route)
	b.submitToken(caller)
	b.sees("#session", caller)
}

func (b *browser) signOut() {
	b.t.Helper()
	b.click("#session button")
	b.counts("#token", 1)
}

// The browser would log any call that is refused with 403, and that fails the test.
func TestThePagesSayWhatATokenMayDo(t *testing.T) {
	t.Parallel()
	server := serveGuarded(t)
	b := newBrowser(t, server.URL, http.StatusUnauthorized)
	readingRoutes := []string{"/overview", "/cluster?name=east", "/decisions", "/subject?subject=web", server.decision}
	visit := func(route string) {
		eval[bool](b, "document.querySelector('main').replaceChildren(), location.hash = %s, true", route)
		b.counts("h1", 1)
	}
	isDenied := func(permission string, routes ...string) {
		for _, route := range routes {
			visit(route)
			b.sees("#access", "add "+permission+" to the permissions on its line in the token file")
			b.counts("[role=alert], main button", 0)
		}
	}

	b.signIn("/", "reader")
	b.sees("#permissions", "may read the history", "may not run decisions")
	b.sees(".card", "east")
	isDenied("decide", "/plan")
	b.looksRight("reader-plan")
	for _, route := range readingRoutes {
		visit(route)
		b.until("!document.querySelector('main').innerText.includes('Loading')")
		b.counts(`#access, [role=alert], a[href="#/plan"]:not([hidden])`, 0)
		b.until("![...document.querySelectorAll('button')].some(e => e.textContent.includes('Forget'))")
	}
	b.click("#curl")
	b.sees(".command", `-H "Authorization: Bearer $UMPIRE_TOKEN"`)
	b.sees(".heading", "needs the decide permission")
	b.counts("#edit", 0)
	b.looksRight("reader")
	b.signOut()

	b.signIn("/", "decider")
	b.until("location.hash === '#/plan'")
	b.sees("#permissions", "may run decisions and plans")
	b.counts(".top nav a:not([hidden])", 1)
	b.click("#example")
	b.sees(".matrix", "shop/")
	b.looksRight("decider")
	isDenied("history", readingRoutes...)
	b.signOut()

	b.signIn("/", "guest")
	b.sees("#permissions", "has no permissions")
	isDenied("decide", "/plan")
	isDenied("history", "/")
	b.looksRight("guest")
}

func TestALostPermissionOrSessionKeepsThePageCalm(t *testing.T) {
	t.Parallel()
	server := serveGuarded(t)
	b := newBrowser(t, server.URL, http.StatusUnauthorized, http.StatusForbidden)
	setAdmin := func(callers map[string]string, want int) {
		server.setCallers(t, callers)
		testkit.Eventually(t, "the new token file", func() bool {
			return server.callAs(t, "admin", http.MethodPost, splitRoute, "{}").Status == want
		})
	}
	b.signIn(server.decision, "admin")
	b.click("#edit")
	b.write("#request", split("web", "east", 25))

	setAdmin(nil, http.StatusUnauthorized)
	b.click("#run")
	b.sees("#rerun", "You are not signed in")
	b.until("document.querySelector('#request').value.includes('25')")

	setAdmin(map[string]string{"admin": "history"}, http.StatusForbidden)
	b.click("#run")
	b.sees("#permissions", "may not run decisions")
	b.sees(".heading", "needs the decide permission")
}

// proxyWith forwards to the server each request that intercept does not answer.
func proxyWith(t *testing.T, server guardedServer, intercept func(http.ResponseWriter, *http.Request) bool) string {
	t.Helper()
	target, err := url.Parse(server.URL)
	testkit.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	mux, proxyURL := startProxy(t, server.Process)
	for _, pattern := range []string{"/{$}", "/session", "/v1/decisions/{id}"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !intercept(w, r) {
				forward.ServeHTTP(w, r)
			}
		})
	}
	return proxyURL
}

func TestASessionThatFailedToLoadRecovers(t *testing.T) {
	t.Parallel()
	server := serveGuarded(t)
	var isUp atomic.Bool
	proxyURL := proxyWith(t, server, func(w http.ResponseWriter, r *http.Request) bool {
		fails := r.URL.Path == "/session" && !isUp.Load()
		if fails {
			w.WriteHeader(http.StatusBadGateway)
		}
		return fails
	})
	b := newBrowser(t, proxyURL, http.StatusUnauthorized, http.StatusBadGateway)
	b.open(server.decision)
	b.submitToken("reader")
	b.sees("#permissions", "Trying again")
	b.sees("h1", "web")
	b.counts("#access, [role=alert]", 0)
	isUp.Store(true)
	b.sees("#session", "reader")
	b.sees(".heading", "needs the decide permission")
}

func TestA401ReloadsOnlyOnce(t *testing.T) {
	t.Parallel()
	server := serveGuarded(t)
	var loads atomic.Int32
	proxyURL := proxyWith(t, server, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/" && r.Method == http.MethodGet {
			loads.Add(1)
		}
		refuses := strings.HasPrefix(r.URL.Path, "/v1/")
		if refuses {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return refuses
	})
	b := newBrowser(t, proxyURL, http.StatusUnauthorized)
	b.open(server.decision)
	b.submitToken("admin")
	b.until("performance.getEntriesByType('navigation')[0].type === 'reload' && " +
		"document.body.innerText.includes('You are not signed in')")
	b.looksRight("signed-out")
	if got := loads.Load(); got != 3 {
		t.Errorf("the page was loaded %d times, want 3: to sign in, after that, and one reload", got)
	}
}

func TestTwoServersOnOneHostStaySignedIn(t *testing.T) {
	t.Parallel()
	first, second := serveGuarded(t), serveGuarded(t)
	b := newBrowser(t, first.URL, http.StatusUnauthorized)
	b.open(first.decision)
	b.submitToken("stranger")
	b.sees("[role=alert]", "Not signed in")
	b.submitToken("admin")
	b.sees("h1", "web")
	b.until("location.hash === %s", "#"+first.decision)

	b.url = second.URL
	b.signIn("/plan", "reader")
	b.url = first.URL
	b.open("/plan")
	b.sees("#session", "admin")
	b.signOut()
	b.url = second.URL
	b.open("/plan")
	b.sees("#session", "reader")
}
