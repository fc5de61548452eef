package server_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/proto/umpire/v1/gateway"
	"github.com/umpire/umpire/server"
)

const tokenPadding = "-0123456789abcdef"

func tokenFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "tokens")
	testkit.Must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "-…", tokenPadding)), 0o600))
	return path
}

// guarded has a caller for each permission, one with none, and tokens that are NAME + tokenPadding.
func guarded(t *testing.T) *testkit.Server {
	return testkit.Start(t, server.Config{Profiling: true, Auth: server.Auth{
		TokenFile: tokenFile(t, "\uFEFF# callers\r\ndecide decide-… decide\r\n\r\nhistory history-…  # granted by a flag\r\nknown known-…\r\n"), HistoryReaders: []string{"hist*"},
	}})
}

// expect checks one route for every sort of caller. It needs "decide", "history", "known" or "nothing".
func expect(t *testing.T, route, needs string, call func(token string) codes.Code) {
	for _, caller := range []string{"", "stranger", "known", "decide", "history"} {
		want, token := codes.OK, caller+tokenPadding
		switch {
		case needs == "nothing":
		case caller == "" || caller == "stranger":
			want = codes.Unauthenticated
		case needs != "known" && needs != caller:
			want = codes.PermissionDenied
		}
		if caller == "" {
			token = ""
		}
		got := call(token)
		if got != codes.Unauthenticated && got != codes.PermissionDenied {
			got = codes.OK // it was let in, whatever came of it
		}
		if got != want {
			t.Errorf("%s as %q: got %s, want %s", route, caller, got, want)
		}
	}
}

// TestEveryRouteIsGuarded takes its routes from the server and from the OpenAPI document, so a new one cannot be missed.
func TestEveryRouteIsGuarded(t *testing.T) {
	s := guarded(t)
	conn := s.Dial(t)
	needs := map[string]string{"DecisionService": "decide", "PlanService": "decide", "HistoryService": "history", "Health": "nothing", "ServerReflection": "known"}
	for service, info := range s.GRPCServices() {
		for _, m := range info.Methods {
			expect(t, service+"/"+m.Name, needs[service[strings.LastIndex(service, ".")+1:]], func(token string) codes.Code {
				ctx, cancel := context.WithCancel(metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+token))
				defer cancel()
				stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+service+"/"+m.Name)
				testkit.Must(t, err)
				_ = stream.SendMsg(&emptypb.Empty{}) // RecvMsg gives the status
				return status.Code(stream.RecvMsg(&emptypb.Empty{}))
			})
		}
	}

	routes := map[string]string{}
	var api struct {
		Paths map[string]map[string]struct{ Tags []string }
	}
	testkit.Must(t, json.Unmarshal([]byte(gateway.OpenAPI), &api))
	for path, methods := range api.Paths {
		for method, operation := range methods {
			routes[strings.ToUpper(method)+" "+path] = needs[operation.Tags[0]]
		}
	}
	special := map[string]string{"GET /healthz": "nothing", "GET /readyz": "nothing", "POST /logout": "nothing", "GET /debug/pprof/{name}": "history"}
	for _, pattern := range s.HTTPPatterns() {
		if pattern != "/v1/" && routes[pattern] == "" {
			routes[pattern] = cmp.Or(special[pattern], "known")
		}
	}
	if len(routes) < 19 {
		t.Fatalf("found only %v", routes)
	}
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for route, needs := range routes {
		method, path, _ := strings.Cut(strings.NewReplacer("{$}", "", "{id}", "0", "{name}", "heap").Replace(route), " ")
		for _, viaCookie := range []bool{false, true} {
			expect(t, route, needs, func(token string) codes.Code {
				req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader("token="+token))
				testkit.Must(t, err)
				if req.Header.Set("Content-Type", "application/x-www-form-urlencoded"); viaCookie {
					req.AddCookie(&http.Cookie{Name: "umpire-token", Value: base64.RawURLEncoding.EncodeToString([]byte(token))})
				} else {
					req.Header.Set("Authorization", "bearer "+token)
				}
				res, err := client.Do(req)
				testkit.Must(t, err)
				defer res.Body.Close()
				return map[int]codes.Code{401: codes.Unauthenticated, 403: codes.PermissionDenied}[res.StatusCode]
			})
		}
	}
	testkit.Contains(t, testkit.HTTP(t, "GET", s.URL+"/v1/decisions?caller=decide", "", "Authorization", "Bearer history"+tokenPadding).Body, `"decide"`)
}

func TestSigningInAndOut(t *testing.T) {
	s := guarded(t)
	jar, err := cookiejar.New(nil)
	testkit.Must(t, err)
	browser := &http.Client{Jar: jar}
	for _, step := range []struct {
		path, token string
		want        int
	}{{"/", "wrong", 401}, {"/", "history" + tokenPadding, 200}, {"/logout", "", 401}} {
		res, err := browser.PostForm(s.URL+step.path, url.Values{"token": {step.token}})
		testkit.Must(t, err)
		if res.Body.Close(); res.StatusCode != step.want {
			t.Errorf("%+v ended in %d", step, res.StatusCode)
		}
	}
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	open, closed := testkit.Start(t, server.Config{}), guarded(t)
	for _, got := range []testkit.Reply{
		testkit.HTTP(t, "GET", open.URL+"/v1/decisions", "", "Host", "rebound.example"),
		testkit.HTTP(t, "POST", open.URL+decision.Split.Route, splitBody, "Sec-Fetch-Site", "cross-site"),
		testkit.HTTP(t, "POST", closed.URL+decision.Split.Route, splitBody, "Origin", "https://other.example", "Authorization", "Bearer decide"+tokenPadding),
		testkit.HTTP(t, "POST", closed.URL+"/", "", "Sec-Fetch-Site", "same-site"),
	} {
		if got.Status != http.StatusForbidden {
			t.Errorf("got %+v", got)
		}
	}
	lax := testkit.Start(t, server.Config{Auth: server.Auth{Insecure: true}})
	testkit.Contains(t, testkit.HTTP(t, "GET", lax.URL+"/v1/decisions", "", "Host", "umpire.example").Body, `"decisions"`)
	watched := testkit.Start(t, server.Config{Auth: server.Auth{TokenFile: tokenFile(t, ""), OpenMetrics: true}})
	testkit.Contains(t, testkit.HTTP(t, "GET", watched.URL+"/metrics", "").Body, "umpire_build_info")
}

func TestAnUnsafeConfigDoesNotStart(t *testing.T) {
	for says, config := range map[string]server.Config{
		"only on loopback":        {HTTPAddr: ":0"},
		"no way to know a caller": {Auth: server.Auth{Deciders: []string{"*"}}},
		"needs both":              {TLS: server.TLS{ClientCAFile: "ca.pem"}},
		"PEM":                     {TLS: server.TLS{CertFile: tokenFile(t, "x"), KeyFile: tokenFile(t, "x")}},
		":2: the token":           {Auth: server.Auth{TokenFile: tokenFile(t, "\nhunter-… name")}},
		":2: an earlier line":     {Auth: server.Auth{TokenFile: tokenFile(t, "a hunter-…\nb hunter-…")}},
		"must be memory, off":     {History: server.History{Store: "mysql://u:hunter@db"}},
	} {
		if _, err := server.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("want %q, got %v", says, err)
		}
	}
}
