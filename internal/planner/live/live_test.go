package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	remedyGroup = "/apis/remedy.karmada.io/v1alpha1"
	remedies    = remedyGroup + "/remedies"
)

type reading struct {
	content, warnings string
	err               error
}

// readFrom reads a server that has Remedies, with one path's handler replaced.
func readFrom(t *testing.T, timeout time.Duration, path string, handler http.HandlerFunc) reading {
	t.Helper()
	bodies := map[string]string{
		"/apis":     `{"kind":"APIGroupList","groups":[{"name":"remedy.karmada.io","versions":[{"version":"v1alpha1"}]}]}`,
		remedyGroup: `{"resources":[{"name":"remedies","kind":"Remedy"},{"name":"remedies/status","kind":"Remedy"}]}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == path {
			handler(w, r)
		} else {
			fmt.Fprint(w, bodies[r.URL.Path])
		}
	}))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "config")
	const config = "clusters: [{name: c, cluster: {server: %q}}]\ncontexts: [{name: hub, context: {cluster: c}}]"
	testkit.Must(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, config, server.URL), 0o600))
	cluster, err := Open(kubeconfig, "hub", timeout)
	testkit.Must(t, err)

	req := &umpirev1.PlanRequest{}
	gaps, err := cluster.Read(t.Context(), req, func(string, int, int) {})
	result := reading{err: err}
	for _, file := range req.GetLive() {
		result.content += file.GetContent()
	}
	for _, note := range slices.Concat(gaps.Warnings, gaps.Errors) {
		result.warnings += note.GetCode() + " " + note.GetMessage()
	}
	return result
}

func TestAnExpiredListStartsAgain(t *testing.T) {
	var calls atomic.Int32
	got := readFrom(t, time.Minute, remedies, func(w http.ResponseWriter, r *http.Request) {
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
	testkit.Must(t, got.err)
	testkit.Contains(t, got.content, `"first"`, `"second"`, `"kind":"Remedy"`, "9007199254740993")
	if strings.Contains(got.content, "stale") || strings.Contains(got.content, "managedFields") {
		t.Errorf("kept too much: %s", got.content)
	}
}

func TestFailures(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for _, c := range []struct {
		path         string
		handler      http.HandlerFunc
		warning, err string
	}{
		{remedyGroup, status(503), "DISCOVERY_FAILED The plan may be incomplete: remedy.karmada.io/v1alpha1 is", ""},
		{remedyGroup, status(403), "FORBIDDEN The plan may be incomplete: it needs permission to get the URL /apis/", ""},
		{remedies, status(403), "list remedies.remedy.karmada.io at the cluster scope", ""},
		{remedies, body(`{"items":[{}]}`), "INVALID_FIELD live remedies.remedy.karmada.io", ""},
		{remedies, status(410), "", "expired 4 times"},
		{remedies, status(500), "", "500 Internal Server Error"},
		{"/apis", status(401), "", "does not accept the kubeconfig's credentials"},
		{"/apis", status(200), "", "other than Kubernetes JSON"},
		{"/apis", body("{}"), "", "is not a Kubernetes API server"},
		{"/apis", http.RedirectHandler("/login", http.StatusFound).ServeHTTP, "", "302 Found"},
	} {
		got := readFrom(t, time.Minute, c.path, c.handler)
		if (got.err == nil) != (c.err == "") {
			t.Errorf("%s: got error %v, want %q", c.path, got.err, c.err)
		}
		testkit.Contains(t, got.warnings, c.warning)
		testkit.Contains(t, fmt.Sprint(got.err), c.err)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	got := readFrom(t, 50*time.Millisecond, "/apis", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	testkit.Contains(t, fmt.Sprint(got.err), "within 50ms")
}

func TestOnlySecretsAreAskedForOneByOne(t *testing.T) {
	needs := []fleet.Need{
		{Namespace: "a", Name: "x"}, {Namespace: "a", LabelSelector: "k=v"}, {Namespace: "b", Name: "y", GetByName: true},
	}
	for kind, want := range map[string]string{"ConfigMap": "a// b/y/ ", "Secret": "a/x/ a//k=v b/y/ "} {
		var got string
		res := &resource{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: kind}, namespaced: true}
		for _, q := range queriesFor(res, needs) {
			got += fmt.Sprintf("%s/%s/%s ", q.namespace, q.name, q.labels)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}

func TestAnObjectMatchesIfAnyNeedDescribesIt(t *testing.T) {
	needed, err := newMatcher([]fleet.Need{
		{Namespace: "a", Name: "named"}, {LabelSelector: "k=v"},
		{Namespace: "b", Owner: schema.GroupKind{Group: "apps", Kind: "Deployment"}},
	})
	testkit.Must(t, err)
	for metadata, want := range map[string]bool{
		"namespace: a, name: named": true, "namespace: c, name: named": false,
		"namespace: c, name: x, labels: {k: v}": true, "namespace: a, name: x, labels: {k: w}": false,
		"namespace: b, name: x, ownerReferences: [{apiVersion: apps/v1, kind: Deployment}]": true,
		"namespace: b, name: x, ownerReferences: [{apiVersion: x.io/v1, kind: Deployment}]": false,
	} {
		file := &umpirev1.File{Content: "{apiVersion: v1, kind: Pod, metadata: {" + metadata + "}}"}
		parsed, err := manifest.Parse(t.Context(), file)
		testkit.Must(t, err)
		if got := needed.matches(parsed.Objects[0]); got != want {
			t.Errorf("%s: got %t", metadata, got)
		}
	}
}
