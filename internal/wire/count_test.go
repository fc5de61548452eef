package wire_test

import (
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
)

func TestCountJSONSkipsStringsInAnyEncoding(t *testing.T) {
	const text = `{"a": "\",[{", "b": [1, 2, {"c": 3}]}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, data := range []string{text, utf16} {
		if got := wire.CountJSON([]byte(data)); got != 6 {
			t.Errorf("%q has 6 values, not %d", data, got)
		}
	}
}

func TestCountFindsNestedEntriesAndStopsEarly(t *testing.T) {
	tree := newTree(t, `name: "a" children {children {} children {}} children {}
		amounts {key: "cpu" value: 1} named {key: "a" value {children {}}}`)
	data, err := proto.Marshal(tree)
	must(t, err)
	if got := wire.Count(data, tree, 100); got != 7 {
		t.Errorf("got %d entries, want 7", got)
	}
	if got := wire.Count(data, tree, 2); got != 3 {
		t.Errorf("with a limit of 2, it counted to %d", got)
	}
}
