package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	remedyGroup = "/apis/remedy.karmada.io/v1alpha1"
	remedies    = remedyGroup + "/remedies"
)

// readFrom reads a server that has Remedies, with one path's handler replaced.
func readFrom(t *testing.T, timeout time.Duration, path string, handler http.HandlerFunc) (content, warnings string, err error) {
	t.Helper()
	bodies := map[string]string{
		"/apis":     `{"kind":"APIGroupList","groups":[{"name":"remedy.karmada.io","versions":[{"groupVersion":"remedy.karmada.io/v1alpha1"}]}]}`,
		remedyGroup: `{"resources":[{"name":"remedies","kind":"Remedy"},{"name":"remedies/status","kind":"Remedy"}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			handler(w, r)
		} else {
			fmt.Fprint(w, bodies[r.URL.Path])
		}
	}))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "config")
	testkit.Must(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, "clusters: [{name: c, cluster: {server: %q}}]\ncontexts: [{name: hub, context: {cluster: c}}]", server.URL), 0o600))
	cluster, err := Open(kubeconfig, "hub", timeout)
	testkit.Must(t, err)
	files, notes, err := cluster.Read(t.Context(), &umpirev1.PlanRequest{Namespace: "default"}, func(string, int, int) {})
	for _, file := range files {
		content += file.GetContent()
	}
	for _, note := range notes {
		warnings += note.GetCode() + " " + note.GetMessage()
	}
	return content, warnings, err
}

func TestAnExpiredListStartsAgain(t *testing.T) {
	var calls atomic.Int32
	content, _, err := readFrom(t, time.Minute, remedies, func(w http.ResponseWriter, r *http.Request) {
		switch n, token := calls.Add(1), r.URL.Query().Get("continue"); {
		case n == 1:
			fmt.Fprint(w, `{"metadata":{"continue":"old"},"items":[{"metadata":{"name":"stale"}}]}`)
		case token == "old":
			w.WriteHeader(http.StatusGone)
		case n == 3:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case token == "":
			fmt.Fprint(w, `{"metadata":{"continue":"new"},"items":[{"metadata":{"name":"first","managedFields":[{}]}}]}`)
		default:
			fmt.Fprint(w, `{"items":[{"metadata":{"name":"second"},"n":9007199254740993}]}`)
		}
	})
	testkit.Must(t, err)
	testkit.Contains(t, content, `"first"`, `"second"`, `"kind":"Remedy"`, "9007199254740993")
	if strings.Contains(content, "stale") || strings.Contains(content, "managedFields") {
		t.Errorf("kept too much: %s", content)
	}
}

func TestFailures(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for _, c := range []struct {
		path         string
		handler      http.HandlerFunc
		warning, err string
	}{
		{remedyGroup, status(503), "DISCOVERY_FAILED The plan may be incomplete: remedy.karmada.io/v1alpha1 is installed", ""},
		{remedyGroup, status(403), "FORBIDDEN The plan may be incomplete: it needs permission to get the URL " + remedyGroup, ""},
		{remedies, status(403), "list remedies.remedy.karmada.io at the cluster scope", ""},
		{remedies, status(410), "", "expired 4 times"},
		{remedies, status(500), "", "500 Internal Server Error"},
		{"/apis", status(401), "", "does not accept the kubeconfig's credentials"},
		{"/apis", status(200), "", "other than Kubernetes JSON"},
		{"/apis", http.RedirectHandler("/login", http.StatusFound).ServeHTTP, "", "302 Found"},
	} {
		_, warnings, err := readFrom(t, time.Minute, c.path, c.handler)
		if (err == nil) != (c.err == "") {
			t.Errorf("%s: got error %v, want %q", c.path, err, c.err)
		}
		testkit.Contains(t, warnings, c.warning)
		testkit.Contains(t, fmt.Sprint(err), c.err)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	_, _, err := readFrom(t, 50*time.Millisecond, "/apis", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	testkit.Contains(t, fmt.Sprint(err), "within 50ms; --timeout")
}
