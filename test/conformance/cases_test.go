// Package conformance_test checks that umpire gives the answers of the systems that it matches.
package conformance_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
)

// testCase is a line of a file in testdata.
type testCase struct {
	Name string
	// RPC names the decision. The default is the first word of the file's name.
	RPC     string
	Request json.RawMessage
	// Objects makes the case a plan.
	Objects []json.RawMessage
	Want    json.RawMessage
	Error   codes.Code

	// kind is nil for a plan.
	kind *decision.Kind
}

func (c testCase) isPlan() bool     { return c.kind == nil }
func (c testCase) isDecision() bool { return c.kind != nil }

// forEachCase runs a subtest FILE/NAME for each selected case. It reads only the files that -run matches.
func forEachCase(t *testing.T, selects func(testCase) bool, test func(*testing.T, testCase)) {
	files, err := filepath.Glob("testdata/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".jsonl"), func(t *testing.T) {
			for _, c := range readCases(t, file) {
				if selects(c) {
					t.Run(c.Name, func(t *testing.T) { test(t, c) })
				}
			}
		})
	}
}

func readCases(t *testing.T, file string) []testCase {
	text, err := os.ReadFile(file)
	testkit.Must(t, err)
	firstWord, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".jsonl"), "-")
	var cases []testCase
	for line := range bytes.Lines(text) {
		c := testCase{RPC: firstWord}
		testkit.Must(t, json.Unmarshal(line, &c))
		if c.Objects == nil {
			c.kind = decision.Find(c.RPC)
			if c.kind == nil {
				t.Fatalf("the case %q has no objects, and %q is not a decision", c.Name, c.RPC)
			}
		}
		cases = append(cases, c)
	}
	return cases
}
