package yamldoc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each fault is one line, in a mapping that is indented by two spaces.
var faults = []string{
	"  list: [east}", "  list: [east, west", "  map: {a: b", "  a: b: c", "  no colon", `  open: "text`, "  open: 'text",
	"  - item", " short: 1", "\ttab: 1", "  a: @b", "  a: *b", "  a: !!int b", `  a: "\q"`, "  a: ]", "  a: \x01",
	"  a: !b!c d",
}

func TestAnErrorNamesTheLineOfItsFault(t *testing.T) {
	good := rapid.SampledFrom([]string{"  k%d: [a, b]", `  k%d: "b"`, "  k%d: {}", "  k%d: [\n    a,\n  ]", "  # %d"})
	rapid.Check(t, func(t *rapid.T) {
		fields := rapid.SliceOfN(good, 0, 5).Draw(t, "fields")
		for i := range fields {
			fields[i] = fmt.Sprintf(fields[i], i)
		}
		at := rapid.IntRange(0, len(fields)).Draw(t, "at")
		start := rapid.SampledFrom([]string{"", "---\n", "# a\n\n--- # b\n", "null\n---\n"}).Draw(t, "start")
		before := append([]string{start + "data:", "  first: []"}, fields[:at]...)
		fault := rapid.SampledFrom(faults).Draw(t, "fault")
		text := strings.Join(slices.Concat(before, []string{fault}, fields[at:]), "\n") + "\n"
		want := fmt.Sprintf("line %d: not valid YAML", strings.Count(strings.Join(before, "\n"), "\n")+2)
		if got := read(text); !strings.HasPrefix(got, want) {
			t.Fatalf("got %s, want %s, for\n%s", got, want, text)
		}
	})
}

func TestAnErrorInsideBracketsStaysThere(t *testing.T) {
	if got := read("{\n  \"a\": 1,\n  \"b\": \"c\"\n  \"d\": 3\n}\n"); !strings.HasPrefix(got, "line 4: ") {
		t.Error(got)
	}
}

func TestALineIsQuotedUnlessItMayHoldASecret(t *testing.T) {
	for text, isQuoted := range map[string]bool{
		"kind: ConfigMap\ndata:\n  a: [hunter}":                        true,
		"kind: Pod\nsecretName: a\nb: 1\nc: [hunter}":                  true,
		"kind: Secret\ndata:\n  a: [hunter}":                           false,
		"data:\n  a: [hunter}\nkind: 'Secret'":                         false,
		"kind: List\nitems:\n- kind: Secret\n  data:\n    a: [hunter}": false,
		"data:\n  a: [hunter}":                                         false,
		"kind: ConfigMap\ndata:\n  password: [hunter}":                 false,
		"kind: Pod\nenv:\n- name: API_TOKEN\n  value: [hunter}":        false,
		"kind: Pod\nurl: [db://a:hunter@b}":                            false,
	} {
		if got := read(text); !strings.Contains(got, "not valid YAML") || strings.Contains(got, "hunter") != isQuoted {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestTwoObjectsInOneDocumentSuggestAMarkerOnce(t *testing.T) {
	const object = "apiVersion: v1\nkind: Pod\nmetadata: {}\n"
	const want = `[{4 the key "apiVersion" is given twice (is a --- missing between two documents?) false}]`
	if got := read(object + object); !strings.HasSuffix(got, want) {
		t.Error(got)
	}
	if got := read("a: {b: 1, b: 2}"); strings.Contains(got, "---") {
		t.Error(got)
	}
}
