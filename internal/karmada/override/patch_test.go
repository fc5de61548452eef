package override

import (
	"encoding/json"
	"fmt"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

func TestPatchesAgreeWithTheLibrary(t *testing.T) {
	const document = `{"z": {"a/b": 1, "~": null, "0": "<"}, "list": [1, {"a": 2}, [3]], "none": [], "s": "x"}`
	parts := []string{"z", "list", "none", "s", "new", "a", "a~1b", "~", "~0", "-", "0", "1", "01", "+1", "-0", "2", "3", "4", "-1", "-2", "-3", "-4", "-5"}
	paths := []string{"", "/", "z", "x/z", "/z/", "/list/", "/z//a"}
	for _, first := range parts {
		paths = append(paths, "/"+first)
		for _, second := range parts {
			paths = append(paths, "/"+first+"/"+second, "/list/"+first+"/"+second)
		}
	}
	for _, path := range paths {
		for _, op := range []operator{add, remove, replace} {
			for _, value := range []string{`{"k":"&"}`, "7"} {
				theirs, err := jsonpatch.DecodePatch(fmt.Appendf(nil, `[{"op":%q,"path":%q,"value":%s}]`, op, path, value))
				if err != nil {
					t.Fatal(err)
				}
				want, wantErr := theirs.Apply([]byte(document))
				got, err := rewriteJSON(document, []patch{new(compiler).patch("", "", &path, op, json.RawMessage(value))})
				if (err == nil) != (wantErr == nil) || text(got.text) != string(want) {
					t.Errorf("%s %q %s: got %s, %v; want %s, %v", op, path, value, text(got.text), err, want, wantErr)
				}
			}
		}
	}
}
