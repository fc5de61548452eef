package sets_test

import (
	"slices"
	"testing"

	"github.com/umpire/umpire/internal/sets"
)

func TestOfSortsACopy(t *testing.T) {
	items := []string{"c", "a", "c", "b"}
	if got := sets.Of(items); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %v", got)
	}
	if !slices.Equal(items, []string{"c", "a", "c", "b"}) {
		t.Errorf("the items became %v", items)
	}
}

func TestMinus(t *testing.T) {
	if got := sets.Minus([]string{"a", "b", "d"}, []string{"b", "c"}); !slices.Equal(got, []string{"a", "d"}) {
		t.Errorf("got %v", got)
	}
}
