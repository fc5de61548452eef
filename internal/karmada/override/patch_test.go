package override

import (
	"encoding/json"
	"fmt"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/umpire/umpire/internal/refusal"
)

func TestPatchesAgreeWithTheLibrary(t *testing.T) {
	tokens := []string{
		"z", "list", "none", "s", "new", "a", "a~1b", "~", "~0", "-",
		"0", "1", "01", "+1", "-0", "2", "3", "4", "-1", "-2", "-3", "-4", "-5",
	}
	paths := []string{"", "/", "z", "x/z", "/z/", "/list/", "/z//a"}
	for _, first := range tokens {
		paths = append(paths, "/"+first)
		for _, second := range tokens {
			paths = append(paths, "/"+first+"/"+second, "/list/"+first+"/"+second)
		}
	}
	for _, path := range paths {
		for _, operator := range []string{add, remove, replace} {
			compareWithLibrary(t, operator, path, `{"k":"&"}`)
			compareWithLibrary(t, operator, path, "7")
		}
	}
}

func compareWithLibrary(t *testing.T, operator, path, value string) {
	const document = `{"z": {"a/b": 1, "~": null, "0": "<"}, "list": [1, {"a": 2}, [3]], "none": [], "s": "x"}`
	theirs, err := jsonpatch.DecodePatch(fmt.Appendf(nil, `[{"op":%q,"path":%q,"value":%s}]`, operator, path, value))
	if err != nil {
		t.Fatal(err)
	}
	want, wantErr := theirs.Apply([]byte(document))
	c := &compiler{bad: &refusal.Fields{}}
	ours := c.patch(nil, "path", plaintextOverrider{&path, operator, json.RawMessage(value)})
	got := NewRenderer().editJSON(document, []patch{ours})
	if (got.err == nil) != (wantErr == nil) || got.text.TextAt() != string(want) {
		t.Errorf("%s %q %s: got %s, %v; want %s, %v", operator, path, value, got.text.TextAt(), got.err, want, wantErr)
	}
}
