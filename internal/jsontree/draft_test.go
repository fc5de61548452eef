package jsontree_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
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

type operation struct {
	op, value  string
	path, from jsontree.Pointer
}

var operations = rapid.Custom(func(t *rapid.T) operation {
	pointer := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "0", "1", "k3", "c/~"}), 1, 3)
	return operation{
		op:    rapid.SampledFrom([]string{"add", "remove", "move", "copy"}).Draw(t, "op"),
		value: rapid.SampledFrom([]string{`7`, `{"a":[]}`, `["<é>"]`}).Draw(t, "value"),
		path:  pointer.Draw(t, "path"),
		from:  pointer.Draw(t, "from"),
	}
}).Filter(func(o operation) bool {
	// The library does not refuse a move into itself.
	return o.op != "move" || len(o.from) > len(o.path) || !slices.Equal(o.from, o.path[:len(o.from)])
})

func (o operation) applyToDraft(t *rapid.T, draft *jsontree.Draft) error {
	switch o.op {
	case "add":
		return draft.Add(o.path, parse(t, o.value))
	case "remove":
		_, err := draft.Remove(o.path)
		return err
	case "move":
		return draft.Move(o.from, o.path)
	default:
		source, err := draft.Read(o.from)
		if err != nil {
			return err
		}
		return draft.Add(o.path, source.Snapshot())
	}
}

func (o operation) applyWithLibrary(t *rapid.T, document []byte) ([]byte, error) {
	text := fmt.Appendf(nil, `[{"op":%q,"path":%q,"from":%q,"value":%s}]`, o.op, o.path, o.from, o.value)
	patch, err := jsonpatch.DecodePatch(text)
	if err != nil {
		t.Fatal(err)
	}
	return patch.Apply(document)
}

// The document has an object that is large enough for an index. It has no nulls, which the library treats as absent.
func TestDraftAgreesWithALibrary(t *testing.T) {
	var manyKeys strings.Builder
	for i := range 20 {
		fmt.Fprintf(&manyKeys, `"k%d":%d,`, i, i)
	}
	document := `{"a":{` + manyKeys.String() + `"a":[1,{"b":"x,]\"}"}],"b":{}},"b":[[],["a"],2.50],"c/~":true}`
	rapid.Check(t, func(t *rapid.T) {
		root := parse(t, document)
		draft := jsontree.Draft{Root: root}
		want := []byte(document)
		for range 30 {
			o := operations.Draw(t, "operation")
			next, wantErr := o.applyWithLibrary(t, want)
			err := o.applyToDraft(t, &draft)
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("%v on %s: got %v, want %v", o, want, err, wantErr)
			}
			if err != nil {
				draft.Root = parse(t, string(want))
				continue
			}
			want = next
			got := []byte(draft.Root.String())
			if !json.Valid(got) || !jsonpatch.Equal(got, want) || len(got) != draft.Root.Size() {
				t.Fatalf("got %s of size %d, want %s", got, draft.Root.Size(), want)
			}
		}
		if !jsontree.Equal(root.Get("a"), parse(t, document).Get("a")) || root.String() != document {
			t.Fatal("the template changed")
		}
	})
}

func TestMoveRefusesOnlyAMoveIntoItself(t *testing.T) {
	draft := jsontree.Draft{Root: parse(t, `{"a":{},"b":1}`)}
	if err := draft.Move(jsontree.Pointer{"a"}, jsontree.Pointer{"a"}); err != nil {
		t.Errorf("a move to the same path gave %v", err)
	}
	if err := draft.Move(jsontree.Pointer{"a"}, jsontree.Pointer{"a", "b"}); err == nil {
		t.Error("a move into itself succeeded")
	}
	if got := draft.Root.String(); got != `{"a":{},"b":1}` {
		t.Errorf("got %s", got)
	}
}

func TestReplaceAddsAKeyButNotAnElement(t *testing.T) {
	draft := jsontree.Draft{Root: parse(t, `{"l":[1,2]}`)}
	for _, path := range []jsontree.Pointer{{"l", "0"}, {"k"}} {
		if err := draft.Replace(path, jsontree.Int(7)); err != nil {
			t.Fatal(err)
		}
	}
	if got := draft.Root.String(); got != `{"l":[7,2],"k":7}` {
		t.Errorf("got %s", got)
	}
	if err := draft.Replace(jsontree.Pointer{"l", "2"}, jsontree.Int(7)); err == nil {
		t.Error("a replace after the last element succeeded")
	}
}

func TestPutMakesTheObjectsAbove(t *testing.T) {
	draft := jsontree.Draft{Root: parse(t, `{"a":{"b":1,"z":2}}`)}
	draft.Put(jsontree.Pointer{"a", "b", "c", "d"}, jsontree.String(`"`))
	if got := draft.Root.String(); got != `{"a":{"b":{"c":{"d":"\""}},"z":2}}` {
		t.Errorf("got %s", got)
	}
}
