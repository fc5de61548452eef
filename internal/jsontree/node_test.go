package jsontree_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/jsontree"
)

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{`1`, `1.0`, true},
		{`100`, `1e2`, true},
		{`-0`, `0.0`, true},
		{`0.5`, `5E-1`, true},
		{`1e999999999`, `10e999999998`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`1`, `-1`, false},
		{`1`, `"1"`, false},
		{`null`, `false`, false},
		{`"\u0061"`, `"a"`, true},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, true},
		{`{"a":1,"a":2}`, `{"a":2}`, true},
		{`{"a":null}`, `{"b":null}`, false},
		{`{"a":1}`, `{"a":1,"b":2}`, false},
		{`[1,2]`, `[2,1]`, false},
	} {
		if got := jsontree.Equal(parse(t, c.a), parse(t, c.b)); got != c.want {
			t.Errorf("Equal(%s, %s) = %t", c.a, c.b, got)
		}
	}
}

func TestAValueKeepsItsMeaningThroughProtobuf(t *testing.T) {
	node := parse(t, `{"b": [1.5, 1e-9, true, null, {}], "a": "<\t\n\"é>"}`)
	value, err := node.Value()
	if err != nil {
		t.Fatal(err)
	}
	back, err := jsontree.FromValue(value, 3)
	if err != nil {
		t.Fatal(err)
	}
	if !jsontree.Equal(node, parse(t, back.String())) {
		t.Errorf("%s became %s", node, back)
	}
	if _, err := jsontree.FromValue(value, 2); !errors.Is(err, jsontree.ErrTooDeep) {
		t.Errorf("with a depth of 2, got %v", err)
	}
}

func TestValueRefusesANumberThatMayBeRounded(t *testing.T) {
	if _, err := parse(t, `[9007199254740991]`).Value(); err != nil {
		t.Errorf("2^53 - 1 gave %v", err)
	}
	if _, err := parse(t, `[-9007199254740992]`).Value(); !errors.Is(err, jsontree.ErrRounded) {
		t.Errorf("-2^53 gave %v", err)
	}
}

func TestParseCountsOnlyBracketsOutsideStrings(t *testing.T) {
	const text = `[["\"[[[["]]`
	if _, err := jsontree.Parse(text, 2); err != nil {
		t.Errorf("with a depth of 2, got %v", err)
	}
	if _, err := jsontree.Parse(text, 1); !errors.Is(err, jsontree.ErrTooDeep) {
		t.Errorf("with a depth of 1, got %v", err)
	}
}

func TestAPointerIsReadAsItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := jsontree.Pointer(rapid.SliceOf(rapid.StringMatching(`[~/01a]{0,4}`)).Draw(t, "tokens"))
		if got, err := jsontree.ParsePointer(want.String()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s became %q, %v", want, []string(got), err)
		}
	})
	for _, text := range []string{"a", "/~", "/~2"} {
		if _, err := jsontree.ParsePointer(text); err == nil {
			t.Errorf("%q is not a pointer, but it was read", text)
		}
	}
}
