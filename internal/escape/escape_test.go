package escape_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/escape"
)

// unsafe has C0, DEL, C1, every bidirectional control, and the line and paragraph separators.
const unsafe = "\x00\r\x1b\x7f\u0080\u0085\u009b\u009f\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e" +
	"\u2066\u2067\u2068\u2069\u2028\u2029\uffff"

var texts = rapid.Custom(func(t *rapid.T) string {
	plain := []string{
		"a", " ", "\n", "\t", "'", `"`, `\`, ": ", " #", "- ", `\u202e`, `\0`, "界", "😀", strings.Repeat("long ", 20),
	}
	part := rapid.OneOf(rapid.SampledFrom(plain), rapid.SampledFrom(strings.Split(unsafe, "")))
	return strings.Join(rapid.SliceOfN(part, 0, 8).Draw(t, "parts"), "")
})

func TestDataIsSafeAndReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOfN(texts, rapid.SliceOfN(texts, 1, 3), 1, 3).Draw(t, "data")
		encoded, _ := json.Marshal(want)
		asYAML, err := escape.YAML(encoded)
		if err != nil {
			t.Fatal(err)
		}
		var logged strings.Builder
		if n, err := (escape.LogWriter{Out: &logged}).Write(encoded); err != nil || n != len(encoded) {
			t.Fatalf("wrote %d of %d bytes: %v", n, len(encoded), err)
		}
		check := func(text []byte, decode func([]byte, any) error) {
			var got map[string][]string
			if err := decode(text, &got); err != nil || strings.ContainsAny(string(text), unsafe) {
				t.Fatalf("got %q: %v", text, err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s reads back changed (-want +got):\n%s", text, diff)
			}
		}
		check(escape.JSON(encoded), json.Unmarshal)
		check([]byte(logged.String()), json.Unmarshal)
		check(asYAML, func(text []byte, into any) error { return yaml.Unmarshal(text, into) })
	})
}

func TestTextIsOneSafeLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if got := escape.Text(texts.Draw(t, "text")); strings.ContainsAny(got, unsafe+"\n") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestYAMLQuotesOnlyWhatItMust(t *testing.T) {
	got, err := escape.YAML([]byte(`{"a": "x\u202ey", "b": "x\\u202ey", "c": "one\ntwo"}`))
	const want = "a: \"x\\u202ey\"\nb: x\\u202ey\nc: |-\n  one\n  two\n"
	if err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALogEntryIsOneLine(t *testing.T) {
	var out strings.Builder
	_, err := io.WriteString(escape.LogWriter{Out: &out}, "info\ta\nb\x1b\x9b\u202e\n")
	if want := "info\t" + `a\u000ab\u001b\ufffd\u202e` + "\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
