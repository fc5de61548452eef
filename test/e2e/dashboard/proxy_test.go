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

// startProxy forwards to the real server. A test adds handlers to it, for answers that are hard to cause otherwise.
func startProxy(t *testing.T, server *testkit.Process) (mux *http.ServeMux, proxyURL string) {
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

// alter makes the proxy answer a path with the server's current reply, in which a pattern is replaced.
func alter(t *testing.T, mux *http.ServeMux, server *testkit.Process, path, pattern, replacement string) {
	t.Helper()
	body := testkit.HTTP(t, http.MethodGet, server.URL+path, "").Body
	altered := regexp.MustCompile(pattern).ReplaceAllString(body, replacement)
	if altered == body {
		t.Fatalf("%s is not in %s", pattern, body)
	}
	mux.Handle(path, answer(http.StatusOK, altered))
}

// apiPath is the path in the API of the decision that a route of the dashboard shows.
func apiPath(route string) string {
	return strings.Replace(route, "/decision?id=", "/v1/decisions/", 1)
}

func TestAClusterWithNoRemediesGetsNoRowInANewOrAnOldPlan(t *testing.T) {
	t.Parallel()
	const manifests = `
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east}}
---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: west}}
---
{apiVersion: remedy.karmada.io/v1alpha1, kind: Remedy, metadata: {name: drain},
 spec: {clusterAffinity: {clusterNames: [east]}, actions: [TrafficControl]}}`
	server := testkit.Serve(t)
	request := fmt.Sprintf(`{"files": [{"name": "f", "content": %s}]}`, quoted(manifests))
	current := decide(t, server.URL, planRoute, request)
	old := decide(t, server.URL, planRoute, request)
	mux, proxyURL := startProxy(t, server)
	alter(t, mux, server, apiPath(old), "PLAN_ANSWER_REMEDIES", "PLAN_ANSWER_UNSPECIFIED")

	b := newBrowser(t, proxyURL)
	for _, route := range []string{current, old} {
		testkit.Contains(t, testkit.HTTP(t, http.MethodGet, server.URL+apiPath(route), "").Body, "2 items")
		b.open(route)
		b.sees(".matrix tbody tr", "eastCluster", "TrafficControl")
		b.counts(".matrix tbody tr", 1)
	}
}

func TestGapsInTheHistoryAreShown(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	route := decide(t, server.URL, splitRoute, split("web", "east", 3))
	mux, proxyURL := startProxy(t, server)
	alter(t, mux, server, "/v1/decisions:count", `"dropped":\s*"0"`, `"dropped":"1200"`)
	alter(t, mux, server, apiPath(route), `"(differs|incomplete)":\s*false`, `"$1":true`)

	b := newBrowser(t, proxyURL)
	for _, page := range []string{"/overview", "/decisions", "/subject?subject=web"} {
		b.open(page)
		b.sees(".callout", "1,200 records dropped")
	}
	b.open(route)
	b.sees(".callout", "would answer differently", "Incomplete.")
	b.counts(".bars", 2)
	b.looksRight("differs")
}

func TestABusyStreamIsLimitedAndABrokenStreamReconnects(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t)
	mux, proxyURL := startProxy(t, server)
	var connections atomic.Int32
	mux.HandleFunc("/v1/decisions:watch", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `{"result":{}}`+"\n")
		if connections.Add(1) == 1 {
			_, _ = io.WriteString(w, `{"error":{"code":14,"message":"stopping"}}`+"\n")
			return
		}
		const record = `{"id":"%05d","time":"2026-03-01T12:00:00Z","subject":"app/%[1]d","warnings":[]}`
		for i := range 50_000 {
			_, _ = fmt.Fprintf(w, `{"result":{"decision":`+record+"}}\n", i)
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	b := newBrowser(t, proxyURL)
	b.open("/decisions")
	b.sees(rows+":first-child", "app/49999")
	b.sees(rows+":last-child", "app/49900")
	b.counts("[role=alert]", 0)
}

func TestMissedRecordsAndTheStartOfTheHistoryAreShown(t *testing.T) {
	t.Parallel()
	server := testkit.Serve(t, "--history-memory-bytes", "4096")
	b := newBrowser(t, server.URL)
	b.open("/decisions")
	b.sees(".state", "Live")
	for range 3 {
		// The record is larger than the store.
		testkit.HTTP(t, http.MethodPost, server.URL+splitRoute, `{"key":"`+strings.Repeat("a", 9000)+`"}`)
	}
	decide(t, server.URL, splitRoute, split("web", "east", 3))
	b.sees(".callout", "3 records missed")
	b.counts(rows, 1)
	b.looksRight("missed")

	b.open("/?span=5m") // a released link to the overview
	b.sees(".callout", "The history begins at", "Large records from before")
	b.looksRight("beginning")
}
