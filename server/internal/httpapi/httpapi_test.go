package httpapi

import (
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestEachErrorHasItsStatusAndHeaders(t *testing.T) {
	for _, c := range []struct {
		err                      error
		status                   int
		retryAfter, authenticate string
	}{
		{refusal.Invalid(nil, "bad \xff"), 400, "", ""},
		{&refusal.Error{Code: codes.Unauthenticated}, 401, "", "Bearer"},
		{refusal.TooLarge("size", 1), 413, "", ""},
		{refusal.Limit("items", 1, "too many"), 429, "", ""},
		{&refusal.Error{Code: codes.ResourceExhausted, Reason: refusal.ReasonOverloaded}, 429, "1", ""},
	} {
		w := httptest.NewRecorder()
		writeError(w, c.err)
		if w.Code != c.status || !strings.Contains(w.Body.String(), `"code"`) ||
			w.Header().Get("Retry-After") != c.retryAfter || w.Header().Get("WWW-Authenticate") != c.authenticate {
			t.Errorf("%v gave %d %v %s", c.err, w.Code, w.Header(), w.Body)
		}
	}
}

func TestAQueryIsAsStrictAsABody(t *testing.T) {
	req := &umpirev1.ListDecisionsRequest{Kind: "from the path"}
	err := decodeQuery("pageSize=3&subject=a%2Fb", req)
	if err != nil || req.GetPageSize() != 3 || req.GetSubject() != "a/b" || req.GetKind() != "from the path" {
		t.Errorf("got %v, %v", req, err)
	}
	for query, path := range map[string]string{
		"subjet=a": "subjet", "kind=a&kind=b": "kind", "pageSize=x": "pageSize", "%": "",
	} {
		err := decodeQuery(query, &umpirev1.ListDecisionsRequest{})
		if err == nil || refusal.From(err).Fields[0].Path.String() != path {
			t.Errorf("%s gave %v", query, err)
		}
	}
	err = decodeQuery("since=5m", &umpirev1.ListDecisionsRequest{})
	if got := refusal.From(err).Error(); !strings.Contains(got, "since") || !strings.Contains(got, "an RFC 3339 time") {
		t.Errorf("since=5m gave %s", got)
	}
}

func TestTheSignInPageEscapesItsErrorAndAllowsItsStyle(t *testing.T) {
	w := httptest.NewRecorder()
	showSignIn(w, &refusal.Error{Code: codes.Unauthenticated, Message: "<b>wrong</b>"}, true)
	page := w.Body.String()
	if w.Code != http.StatusUnauthorized || !strings.Contains(page, "&lt;b&gt;wrong") {
		t.Errorf("got %d:\n%s", w.Code, page)
	}
	_, style, _ := strings.Cut(page, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	digest := sha256.Sum256([]byte(style))
	policy := w.Header().Get("Content-Security-Policy")
	if style == "" || !strings.Contains(policy, base64.StdEncoding.EncodeToString(digest[:])) {
		t.Errorf("the policy %q does not allow the style %q", policy, style)
	}

	w = httptest.NewRecorder()
	showSignIn(w, &refusal.Error{Code: codes.Unavailable, Message: "the cause"}, false)
	if w.Code != http.StatusServiceUnavailable || strings.Contains(w.Body.String(), "the cause") {
		t.Errorf("got %d:\n%s", w.Code, w.Body)
	}
}
