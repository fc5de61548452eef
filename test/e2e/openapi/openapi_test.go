//go:build e2e

// Package openapi_test generates TypeScript from the served document, and type-checks real calls against it.
package openapi_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
)

const watchPath = "/v1/decisions:watch"

// session makes calls, and writes each body as a TypeScript value that must have the document's type.
type session struct {
	t      *testing.T
	url    string
	source strings.Builder
	called map[string]bool
}

func (s *session) expectType(body, method, route, part, mediaType string) {
	method = strings.ToLower(method)
	s.called[method+" "+route] = true
	fmt.Fprintf(&s.source, "(%s) satisfies paths[%q][%q]%s['content'][%q];\n", body, route, method, part, mediaType)
}

func (s *session) call(method, route, path, body string, wantStatus int) testkit.Reply {
	reply := testkit.HTTP(s.t, method, s.url+path, body)
	if reply.Status != wantStatus {
		s.t.Fatalf("%s %s: status %d: %s", method, path, reply.Status, reply.Body)
	}
	if body != "" {
		s.expectType(body, method, route, "['requestBody']", "application/json")
	}
	part := "['responses'][200]"
	if reply.Status != http.StatusOK {
		part = "['responses']['default']"
	}
	s.expectType(reply.Body, method, route, part, reply.Header.Get("Content-Type"))
	return reply
}

func read(t *testing.T, path string) []byte {
	text, err := os.ReadFile(filepath.Join(testkit.Root(), path))
	testkit.Must(t, err)
	return text
}

// example is a kind's example request in standard form, where a 64-bit integer is a string.
func example(t *testing.T, kind *decision.Kind) string {
	text, err := yaml.YAMLToJSON(read(t, "examples/"+kind.Name+".yaml"))
	testkit.Must(t, err)
	req := kind.NewRequest()
	testkit.Must(t, protojson.Unmarshal(text, req))
	decision.SetExplain(req, true)
	return protojson.Format(req)
}

// decide makes each decision alone and in a batch, and reads its record.
func (s *session) decide() {
	var batch []string
	for _, kind := range decision.All {
		request := example(s.t, kind)
		reply := s.call("POST", kind.Route, kind.Route, request, http.StatusOK)
		s.call("GET", "/v1/decisions/{id}", "/v1/decisions/"+reply.Header.Get("X-Decision-Id"), "", http.StatusOK)
		batch = append(batch, fmt.Sprintf("{%q: %s}", kind.Name, request))
	}
	requests := `{"requests": [` + strings.Join(batch, ",") + `, {"split": {}}]}`
	s.call("POST", "/v1/decisions:batch", "/v1/decisions:batch", requests, http.StatusOK)
	s.call("POST", "/v1/replicas:split", "/v1/replicas:split", `{"replicas": -1}`, http.StatusBadRequest)
}

func (s *session) plan() {
	var files []string
	for _, name := range []string{"clusters.yaml", "policies.yaml", "workloads.yaml"} {
		content, err := json.Marshal(string(read(s.t, "examples/fleet/"+name)))
		testkit.Must(s.t, err)
		files = append(files, fmt.Sprintf(`{"name": %q, "content": %s}`, name, content))
	}
	request := `{"explain": true, "render": true, "files": [` + strings.Join(files, ",") + "]}"
	s.call("POST", "/v1/plan", "/v1/plan", request, http.StatusOK)
}

func (s *session) readState() {
	const split, forget = "/v1/replicas:split", "/v1/placements:forget"
	s.call("POST", split, split, `{"subject": "web", "replicas": 5,
		"targets": [{"name": "east", "capacity": 1}, {"name": "west", "current": 1, "capacity": 0}]}`, http.StatusOK)
	s.call("POST", split, split, `{"subject": "web", "replicas": -1}`, http.StatusBadRequest)
	s.call("GET", "/v1/placements", "/v1/placements", "", http.StatusOK)
	s.call("GET", "/v1/placements:summary", "/v1/placements:summary", "", http.StatusOK)
	s.call("POST", forget, forget, `{"subject": "web"}`, http.StatusOK)
	s.call("POST", forget, forget, `{"subject": "web"}`, http.StatusNotFound)
}

func TestCallsHaveTheGeneratedTypes(t *testing.T) {
	generator, compiler := testkit.Program(t, "openapi-typescript"), testkit.Program(t, "tsc")
	s := &session{t: t, url: testkit.Start(t, server.DefaultConfig()).URL, called: map[string]bool{}}
	s.source.WriteString("import type {paths} from './umpire';\n")

	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+watchPath, nil)
	testkit.Must(t, err)
	watch, err := http.DefaultClient.Do(req)
	testkit.Must(t, err)
	defer watch.Body.Close()
	s.decide()
	s.plan()
	lines := bufio.NewReader(watch.Body)
	for range 2 { // the first line says only that the watch has begun
		line, err := lines.ReadString('\n')
		testkit.Must(t, err)
		s.expectType(line, "GET", watchPath, "['responses'][200]", watch.Header.Get("Content-Type"))
	}
	s.call("GET", watchPath, watchPath+"?outcome=odd", "", http.StatusBadRequest)
	s.call("GET", "/v1/decisions", "/v1/decisions", "", http.StatusOK)
	s.call("GET", "/v1/decisions:count", "/v1/decisions:count", "", http.StatusOK)
	s.readState()

	// These fail if the types accept anything.
	for _, wrong := range []string{`{"changed": "yes"}`, `{"conditions": [{"colour": "red"}]}`} {
		s.source.WriteString("// @ts-expect-error\n")
		s.expectType(wrong, "POST", "/v1/conditions:update", "['responses'][200]", "application/json")
	}

	document := testkit.HTTP(t, "GET", s.url+"/openapi.v3.json", "").Body
	s.checkEveryRouteIsCalled(document)
	dir := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "umpire.json"), []byte(document), 0o600))
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "calls.ts"), []byte(s.source.String()), 0o600))
	run(t, dir, generator, "umpire.json", "-o", "umpire.d.ts")
	run(t, dir, compiler, "--strict", "--noEmit", "--lib", "es5", "calls.ts")
}

func (s *session) checkEveryRouteIsCalled(document string) {
	var api struct {
		Paths map[string]map[string]struct{}
	}
	testkit.Must(s.t, json.Unmarshal([]byte(document), &api))
	for route, methods := range api.Paths {
		for method := range methods {
			if !s.called[method+" "+route] {
				s.t.Errorf("the test does not call %s %s", method, route)
			}
		}
	}
}

func run(t *testing.T, dir, program string, args ...string) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	if r := testkit.Run(t, cmd); r.Status != 0 || r.Err != "" {
		t.Fatalf("%s: exit status %d:\n%s%s", program, r.Status, r.Out, r.Err)
	}
}
