package auth_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server/internal/auth"
)

// test/e2e/access uses a real API server. This one also gives answers that a real one cannot be made to give.
func TestOnlyAReviewWithTheAudienceIsTrusted(t *testing.T) {
	statuses := map[string]string{
		"a.good.token":    `{"authenticated": true, "audiences": ["umpire"], "user": {"username": "scheduler"}}`,
		"with.no.support": `{"authenticated": true, "user": {"username": "scheduler"}}`,
		"a.bad.token":     `{"audiences": ["umpire"], "user": {"username": "scheduler"}}`,
	}
	var reviews atomic.Int64
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reviews.Add(1)
		var review struct{ Spec struct{ Token string } }
		if json.NewDecoder(r.Body).Decode(&review) != nil || statuses[review.Spec.Token] == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `{"status": %s}`, statuses[review.Spec.Token])
	}))
	defer api.Close()
	kubeconfig := writeFile(t, `---
{current-context: c, contexts: [{name: c, context: {cluster: c}}],
  clusters: [{name: c, cluster: {server: "`+api.URL+`"}}], kind: Config, apiVersion: v1}`)
	reviewer, err := auth.NewReviewer(kubeconfig, "umpire", zap.NewNop())
	testkit.Must(t, err)

	g := &auth.Guard{Reviewer: reviewer}
	for range 2 {
		wantCheck(t, g, auth.Credentials{Token: "a.good.token"}, auth.Known, "scheduler", codes.OK)
		wantCheck(t, g, auth.Credentials{Token: "with.no.support"}, auth.Known, "", codes.Unauthenticated)
		wantCheck(t, g, auth.Credentials{Token: "a.bad.token"}, auth.Known, "", codes.Unauthenticated)
		wantCheck(t, g, auth.Credentials{Token: "not-a-jwt"}, auth.Known, "", codes.Unauthenticated)
		wantCheck(t, g, auth.Credentials{Token: "review.is.forbidden"}, auth.Known, "", codes.Unavailable)
	}
	if got := reviews.Load(); got != 5 {
		t.Errorf("got %d reviews, want 3 that are cached and 2 that failed", got)
	}
}
