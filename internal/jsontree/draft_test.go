package jsontree_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/jsontree"
)

func parse(t rapid.TB, text string) *jsontree.Node {
	n, err := jsontree.Parse(text, 100)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// The library is the slow, plain way to do the same. The document has no nulls, which it takes for missing.
func TestDraftAgreesWithALibrary(t *testing.T) {
	wide := ""
	for i := range 20 {
		wide += fmt.Sprintf(`"k%d":%d,`, i, i)
	}
	document := `{"a":{` + wide + `"a":[1,{"b":"x,]\"}"}],"b":{}},"b":[[],["a"],2.50],"c/~":true}`
	pointer := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "0", "1", "k3", "c/~"}), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		root := parse(t, document)
		draft, want := jsontree.Draft{Root: root}, []byte(document)
		for range 30 {
			path, from := jsontree.Pointer(pointer.Draw(t, "path")), jsontree.Pointer(pointer.Draw(t, "from"))
			op := rapid.SampledFrom([]string{"add", "remove", "move", "copy"}).Draw(t, "op")
			value := rapid.SampledFrom([]string{`7`, `{"a":[]}`, `["<é>"]`}).Draw(t, "value")
			if op == "move" && len(from) <= len(path) && slices.Equal(from, path[:len(from)]) {
				continue // the library does not refuse a move into itself
			}
			patch, err := jsonpatch.DecodePatch(fmt.Appendf(nil, `[{"op":%q,"path":%q,"from":%q,"value":%s}]`, op, path, from, value))
			if err != nil {
				t.Fatal(err)
			}
			next, wantErr := patch.Apply(want)
			switch op {
			case "add":
				err = draft.Add(path, parse(t, value))
			case "remove":
				_, err = draft.Remove(path)
			case "move":
				err = draft.Move(from, path)
			default:
				var source *jsontree.Node
				if source, err = draft.Read(from); err == nil {
					err = draft.Add(path, source.Snapshot())
				}
			}
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("%s on %s: got %v, want %v", op, want, err, wantErr)
			} else if err != nil {
				draft.Root = parse(t, string(want))
				continue
			}
			got := draft.Root.String()
			if want = next; !json.Valid([]byte(got)) || !jsonpatch.Equal([]byte(got), want) || len(got) != draft.Root.Size() {
				t.Fatalf("got %s of size %d, want %s", got, draft.Root.Size(), want)
			}
		}
		if !jsontree.Equal(root.Get("a"), parse(t, document).Get("a")) || root.String() != document {
			t.Fatal("the template changed")
		}
	})
}

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`1`, `1.0`}: true, {`100`, `1e2`}: true, {`-0`, `0.0`}: true, {`0.5`, `5E-1`}: true, {`1e999999999`, `10e999999998`}: true,
		{`9007199254740993`, `9007199254740992`}: false, {`1`, `-1`}: false, {`1`, `"1"`}: false, {`null`, `false`}: false,
		{`"\u0061"`, `"a"`}: true, {`{"a":1,"b":2}`, `{"b":2,"a":1}`}: true, {`{"a":null}`, `{"b":null}`}: false, {`[1,2]`, `[2,1]`}: false,
	} {
		if got := jsontree.Equal(parse(t, pair[0]), parse(t, pair[1])); got != want {
			t.Errorf("Equal(%s, %s) = %t", pair[0], pair[1], got)
		}
	}
}
