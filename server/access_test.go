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

// guarded has a caller for each permission, and one with none. Each token is the name and tokenPadding.
func guarded(t *testing.T) *testkit.Server {
	tokens := tokenFile(t, "decide decide-… decide\nhistory history-… # granted by a flag\nknown known-…\n")
	return testkit.Start(t, server.Config{
		Profiling: true, Auth: server.Auth{TokenFile: tokens, HistoryReaders: []string{"hist*"}},
	})
}

// expect checks one route for every sort of caller. It needs "decide", "history", "known" or "nothing".
func expect(t *testing.T, route, needs string, call func(token string) codes.Code) {
	for _, caller := range []string{"", "stranger", "known", "decide", "history"} {
		want := codes.OK
		switch {
		case needs == "nothing":
		case caller == "" || caller == "stranger":
			want = codes.Unauthenticated
		case needs != "known" && needs != caller:
			want = codes.PermissionDenied
		}
		token := ""
		if caller != "" {
			token = caller + tokenPadding
		}
		got := call(token)
		if got != codes.Unauthenticated && got != codes.PermissionDenied {
			got = codes.OK // it was authorized, even if it then failed
		}
		if got != want {
			t.Errorf("%s as %q: got %s, want %s", route, caller, got, want)
		}
	}
}

// serviceNeeds is what each service needs of a caller.
var serviceNeeds = map[string]string{
	"DecisionService": "decide", "PlanService": "decide", "StateService": "decide", "HistoryService": "history",
	"Health": "nothing", "ServerReflection": "known",
}

// The RPCs come from the server, so a new one cannot be missed.
func TestEveryRPCIsGuarded(t *testing.T) {
	s := guarded(t)
	conn := s.Dial(t)
	for service, info := range s.GRPCServices() {
		needs := serviceNeeds[service[strings.LastIndex(service, ".")+1:]]
		for _, m := range info.Methods {
			fullName := "/" + service + "/" + m.Name
			expect(t, fullName, needs, func(token string) codes.Code {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
				stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, fullName)
				testkit.Must(t, err)
				_ = stream.SendMsg(&emptypb.Empty{}) // RecvMsg gives the status
				return status.Code(stream.RecvMsg(&emptypb.Empty{}))
			})
		}
	}
}

// httpRoutes says what each route needs. It reads the server and the OpenAPI document, so a new route cannot be missed.
func httpRoutes(t *testing.T, s *testkit.Server) map[string]string {
	routes := map[string]string{
		"GET /healthz": "nothing", "GET /readyz": "nothing", "POST /logout": "nothing", "GET /debug/pprof/{name}": "history",
	}
	var api struct {
		Paths map[string]map[string]struct{ Tags []string }
	}
	testkit.Must(t, json.Unmarshal([]byte(gateway.OpenAPI), &api))
	for path, methods := range api.Paths {
		for method, operation := range methods {
			routes[strings.ToUpper(method)+" "+path] = serviceNeeds[operation.Tags[0]]
		}
	}
	for _, pattern := range s.HTTPPatterns() {
		routes[pattern] = cmp.Or(routes[pattern], "known")
	}
	if len(routes) < 19 {
		t.Fatalf("found only %v", routes)
	}
	return routes
}

func TestEveryRouteIsGuarded(t *testing.T) {
	s := guarded(t)
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for route, needs := range httpRoutes(t, s) {
		method, path, _ := strings.Cut(strings.NewReplacer("{$}", "", "{id}", "0", "{name}", "heap").Replace(route), " ")
		for _, viaCookie := range []bool{false, true} {
			expect(t, route, needs, func(token string) codes.Code {
				req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader("token="+token))
				testkit.Must(t, err)
				req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
				if viaCookie {
					value := base64.RawURLEncoding.EncodeToString([]byte(token))
					req.AddCookie(&http.Cookie{Name: "umpire-token-" + req.URL.Port(), Value: value})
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
	const reader = "Bearer history" + tokenPadding
	records := testkit.HTTP(t, "GET", s.URL+"/v1/decisions?caller=decide", "", "Authorization", reader)
	testkit.Contains(t, records.Body, `"decide"`)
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
		testkit.Must(t, res.Body.Close())
		if res.StatusCode != step.want {
			t.Errorf("%+v ended in %d", step, res.StatusCode)
		}
	}
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	open := testkit.Start(t, server.Config{})
	closed := guarded(t)
	for _, got := range []testkit.Reply{
		testkit.HTTP(t, "GET", open.URL+"/v1/decisions", "", "Host", "rebound.example"),
		testkit.HTTP(t, "POST", open.URL+decision.Split.Route, splitBody, "Sec-Fetch-Site", "cross-site"),
		testkit.HTTP(t, "POST", closed.URL+decision.Split.Route, splitBody,
			"Origin", "https://other.example", "Authorization", "Bearer decide"+tokenPadding),
		testkit.HTTP(t, "POST", closed.URL+"/", "", "Sec-Fetch-Site", "same-site"),
	} {
		if got.Status != http.StatusForbidden {
			t.Errorf("got %+v", got)
		}
	}
	insecure := testkit.Start(t, server.Config{Auth: server.Auth{Insecure: true}})
	anyHost := testkit.HTTP(t, "GET", insecure.URL+"/v1/decisions", "", "Host", "umpire.example")
	testkit.Contains(t, anyHost.Body, `"decisions"`)
	openMetrics := testkit.Start(t, server.Config{Auth: server.Auth{TokenFile: tokenFile(t, ""), OpenMetrics: true}})
	testkit.Contains(t, testkit.HTTP(t, "GET", openMetrics.URL+"/metrics", "").Body, "umpire_build_info")
}

func TestAnUnsafeConfigDoesNotStart(t *testing.T) {
	for want, config := range map[string]server.Config{
		"only on loopback":      {HTTPAddr: ":0"},
		"authentication is off": {Auth: server.Auth{Deciders: []string{"*"}}},
		"needs both":            {TLS: server.TLS{ClientCAFile: "ca.pem"}},
		"PEM":                   {TLS: server.TLS{CertFile: tokenFile(t, "x"), KeyFile: tokenFile(t, "x")}},
		":2: the token":         {Auth: server.Auth{TokenFile: tokenFile(t, "\nhunter-… name")}},
		":2: an earlier line":   {Auth: server.Auth{TokenFile: tokenFile(t, "a hunter-…\nb hunter-…")}},
		"must be memory, off":   {History: server.History{Store: "mysql://u:hunter@db"}},
	} {
		_, err := server.New(t.Context(), config)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
