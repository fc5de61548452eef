package dashboard

import (
	"net/http"
	"net/http/httptest"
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

func TestEveryFileHasATypeAPolicyAndAnETag(t *testing.T) {
	for path := range newSite() {
		reply := call(http.MethodGet, path, "")
		header := reply.Header()
		if reply.Code != http.StatusOK || header.Get("Content-Type") == "" ||
			header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: status %d, headers %v", path, reply.Code, header)
		}
		csp := header.Get("Content-Security-Policy")
		if !strings.HasPrefix(csp, "default-src 'none'") || strings.Contains(csp, "unsafe") {
			t.Errorf("%s: the policy is %q", path, csp)
		}
		if code := call(http.MethodGet, path, header.Get("ETag")).Code; code != http.StatusNotModified {
			t.Errorf("%s with its ETag: status %d", path, code)
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	paths := []string{"/index.html", "/assets", "/assets/", "/assets/lib/", "/assets/../dashboard.go", "/main.js"}
	for _, path := range paths {
		if code := call(http.MethodGet, path, "").Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, code)
		}
	}
	if code := call(http.MethodPost, "/", "").Code; code != http.StatusMethodNotAllowed {
		t.Errorf("POST /: status %d", code)
	}
}
