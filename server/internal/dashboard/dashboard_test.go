package dashboard

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func call(method, path, etag string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, http.NoBody)
	request.Header.Set("If-None-Match", etag)
	reply := httptest.NewRecorder()
	Handler().ServeHTTP(reply, request)
	return reply
}

func TestEveryFileIsTypedGuardedAndRevalidated(t *testing.T) {
	for path := range newSite() {
		reply := call(http.MethodGet, path, "")
		header := reply.Header()
		if reply.Code != http.StatusOK || header.Get("Content-Type") == "" || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: status %d, headers %v", path, reply.Code, header)
		}
		if csp := header.Get("Content-Security-Policy"); !strings.HasPrefix(csp, "default-src 'none'") || strings.Contains(csp, "unsafe") {
			t.Errorf("%s: the policy is %q", path, csp)
		}
		if code := call(http.MethodGet, path, header.Get("ETag")).Code; code != http.StatusNotModified {
			t.Errorf("%s with its ETag: status %d", path, code)
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	for _, path := range []string{"/index.html", "/assets", "/assets/", "/assets/lib/", "/assets/../dashboard.go", "/main.js"} {
		if code := call(http.MethodGet, path, "").Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, code)
		}
	}
	if code := call(http.MethodPost, "/", "").Code; code != http.StatusMethodNotAllowed {
		t.Errorf("POST /: status %d", code)
	}
}

func TestNoFileBuildsMarkupOrStyleFromText(t *testing.T) {
	sink := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|\beval\(|[ {]style[=:]`)
	for path, f := range newSite() {
		if found := sink.Find(f.content); found != nil {
			t.Errorf("%s uses %s", path, found)
		}
	}
}
