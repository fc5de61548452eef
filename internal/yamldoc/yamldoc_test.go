package yamldoc_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/yamldoc"
)

func read(text string) string {
	var parts []string
	for d := range yamldoc.Read([]byte(text)) {
		if d.Err != nil {
			parts = append(parts, d.Err.Error())
		} else {
			parts = append(parts, fmt.Sprintf("%s@%d%v", d.JSON, d.LineOf(fieldpath.New("b").Index(1)), d.Repeats))
		}
	}
	return strings.Join(parts, " | ")
}

func TestRead(t *testing.T) {
	const clean, want = "a: 1\nb:\n- x\n- é\n", `{"a":1,"b":["x","é"]}@4[]`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	bomb := "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]"
	for _, c := range []struct{ text, want string }{
		{clean, want},
		{"\uFEFF" + clean, want},
		{strings.ReplaceAll(clean, "\n", "\r\n"), want},
		{utf16, want},
		{clean + "---\n# nothing\n---\n...\n", want},
		{"%YAML 1.2\n--- # one\na: 9007199254740993", `{"a":9007199254740993}@3[]`},
		{`{"a":"\ud83d\ude00"}` + "\n" + `{"c":2}`, `{"a":"\ud83d\ude00"}@1[] | {"c":2}@2[]`},
		{"x: &x {a: 1}\nc: {<<: *x, a: 2}", `{"c":{"a":2},"x":{"a":1}}@1[]`},
		{"a: 1\na: 2", `{"a":2}@1[{2 the key "a" is given twice (is a --- missing between two documents?) false}]`},
		{
			"a: 1\n---\nb: c: d\n---\nc: 3",
			`{"a":1}@1[] | line 3: not valid YAML: mapping values are not allowed in this context | {"c":3}@5[]`,
		},
		{
			"a: 1\nb: {{ .Values.b }}",
			"line 2: {{ .Values.b }} is an unrendered template; run `helm template` and give its output",
		},
		{bomb, "line 1: its aliases (*name) expand this document to more than 20 times its size"},
		{utf16[2:], "line 1: the file is not text, or is UTF-16 with no byte-order mark; save it as UTF-8"},
	} {
		if got := read(c.text); got != c.want {
			t.Errorf("%.60q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestAnErrorQuotesNoValue(t *testing.T) {
	for _, text := range []string{
		"a: *hunter", "a: !!int hunter", "{a: hunter}: 1", "~: hunter", "a: &hunter [*hunter]", `a: {{ default "hunter" }}`,
	} {
		if got := read(text); !strings.HasPrefix(got, "line 1: ") || strings.Contains(got, "hunter") {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
