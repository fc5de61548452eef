package prose

import (
	"strings"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(1, "replica"), "1 replica"},
		{Count(0, "replica"), "0 replicas"},
		{List(nil), "none"},
		{List([]string{"a", "b", "c"}), "a, b and c"},
		{List(strings.Split("abcdefghi", "")), "a, b, c, d, e, f, g and 2 more"},
		{Choices([]string{"a", "b"}), "a or b"},
		{Clip("x" + strings.Repeat("é", 50)), "x" + strings.Repeat("é", 39) + "…"},
		{Quote("a\nb"), `"a\nb"`},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestSuggestions(t *testing.T) {
	known := []string{"weight", "capacity"}
	for word, want := range map[string]struct{ hint, suggestion, typoOf string }{
		"wieght":   {`did you mean "weight"?`, "weight", ""},
		"Capacty":  {`did you mean "capacity"?`, "capacity", "capacity"},
		"cap":      {`did you mean "capacity"?`, "capacity", ""},
		"region":   {"expected one of weight, capacity", "", ""},
		"capacity": {`did you mean "capacity"?`, "capacity", ""},
	} {
		if hint, suggestion := Suggest(word, known); hint != want.hint || suggestion != want.suggestion {
			t.Errorf("Suggest(%q) = %q, %q", word, hint, suggestion)
		}
		if got := TypoOf(word, known); got != want.typoOf {
			t.Errorf("TypoOf(%q) = %q", word, got)
		}
	}
}
