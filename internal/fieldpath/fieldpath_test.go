package fieldpath

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAPathIsWrittenAndReadBack(t *testing.T) {
	for text, path := range map[string]Path{
		"":                          nil,
		"replicas":                  New("replicas"),
		"targets[2].min":            New("targets").Index(2).Field("min"),
		`clusters[0].labels["a.b"]`: New("clusters").Index(0).Field("labels").Key("a.b"),
		"[1][2].kind":               New().Index(1).Index(2).Field("kind"),
	} {
		if got := path.String(); got != text {
			t.Errorf("String() = %q, want %q", got, text)
		}
		if got := Parse(text); !slices.Equal(got, path) {
			t.Errorf("Parse(%q) = %#v, want %#v", text, got, path)
		}
	}
}

func TestParseLosesNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune(`ab01.[]"\é`))).Draw(t, "text")
		if got := Parse(text).String(); got != text {
			t.Fatalf("got %q", got)
		}
	})
}

func TestLongerPathsShareNoMemory(t *testing.T) {
	parent := New("spec", "a", "b").Parent()
	first, second := parent.Field("x"), parent.Index(1)
	if first.String() != "spec.a.x" || second.String() != "spec.a[1]" {
		t.Errorf("got %s and %s", first, second)
	}
}

func TestCutElement(t *testing.T) {
	path := New("targets").Index(3).Field("min")
	if index, rest, found := path.CutElement(New("targets")); !found || index != 3 || rest.String() != "min" {
		t.Errorf("got %d, %s, %t", index, rest, found)
	}
	for _, other := range []Path{New("target"), path, nil} {
		if _, _, found := path.CutElement(other); found {
			t.Errorf("%s counts as an element of %q", path, other)
		}
	}
}
