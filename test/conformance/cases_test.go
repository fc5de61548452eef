// Package conformance_test holds umpire to the answers of the systems that it matches.
package conformance_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
)

type testCase struct {
	Name, RPC string
	Request   json.RawMessage
	Objects   []json.RawMessage
	Want      json.RawMessage
	Error     codes.Code
	kind      *decision.Kind // nil for a plan
}

func load(t *testing.T) []testCase {
	files, err := filepath.Glob("testdata/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var cases []testCase
	for _, file := range files {
		text, err := os.ReadFile(file)
		testkit.Must(t, err)
		family, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".jsonl"), "-")
		for line := range bytes.Lines(text) {
			var c testCase
			testkit.Must(t, json.Unmarshal(line, &c))
			if c.kind = decision.Find(c.RPC); c.kind == nil && c.Objects == nil {
				c.kind = decision.Find(family)
			}
			c.Name = filepath.Base(file) + ": " + c.Name
			cases = append(cases, c)
		}
	}
	return cases
}

func parse(text []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return err.Error()
	}
	return v
}

func empty(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || value.IsZero() || v == json.Number("0") || (value.Kind() == reflect.Map || value.Kind() == reflect.Slice) && value.Len() == 0
}

// mismatch says where got departs from want, under the rules of testdata/README.md.
func mismatch(want, got any, path string) string {
	differs := fmt.Sprintf("%s: want %v, got %v", path, want, got)
	key := path[strings.LastIndex(path, ".")+1:]
	if key == "objectJson" || key == "valueJson" {
		want, got, key = parse(fmt.Append(nil, want)), parse(fmt.Append(nil, got)), "object"
	}
	wantMap, isMap := want.(map[string]any)
	wantList, isList := want.([]any)
	switch {
	case key == "object" || key == "value":
	case want == "*" && !empty(got), !isMap && empty(want) && empty(got):
		return ""
	case isMap:
		gotMap, _ := got.(map[string]any)
		for name, member := range wantMap {
			if problem := mismatch(member, gotMap[name], path+"."+name); problem != "" {
				return problem
			}
		}
		return ""
	case isList:
		gotList, _ := got.([]any)
		if len(gotList) != len(wantList) {
			return differs
		}
		for i := range wantList {
			if problem := mismatch(wantList[i], gotList[i], fmt.Sprintf("%s[%d]", path, i)); problem != "" {
				return problem
			}
		}
		return ""
	}
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return differs
}

func TestMismatchFindsDifferences(t *testing.T) {
	for want, got := range map[string]string{
		`{"a":1}`: `{"a":2}`, `{"a":[]}`: `{"a":[1]}`, `{"a":"*"}`: `{"a":[]}`, `{"a":false}`: `{"a":true}`, `{"object":{}}`: `{"object":{"a":0}}`,
	} {
		if mismatch(parse([]byte(want)), parse([]byte(got)), "") == "" {
			t.Errorf("%s passes for %s", got, want)
		}
	}
}
