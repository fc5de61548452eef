package capacity

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func quantities(t *testing.T, text string) Quantities {
	t.Helper()
	var q Quantities
	if err := json.Unmarshal([]byte(text), &q); err != nil {
		t.Fatal(err)
	}
	return q
}

func TestMinus(t *testing.T) {
	total := quantities(t, `{"cpu": 2, "memory": "1Ki", "pods": 1, "half": "1500m", "huge": "1e30"}`)
	used := quantities(t, `{"cpu": "250m", "pods": 2, "half": "250m", "other": 1}`)
	want := Amounts{CPU: 1500, "memory": 1024, Pods: -3, "half": 1, "huge": MaxAmount}
	for range 2 { // the first call must not change the total
		if got := total.Minus(used, used); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAQuantityThatIsSlowToExpandIsRefused(t *testing.T) {
	for _, text := range []string{`"1e999999999"`, `"1E-999"`, strings.Repeat("9", 65)} {
		if json.Unmarshal([]byte(text), new(Quantity)) == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestFitIsTheMostThatFit(t *testing.T) {
	amounts := rapid.MapOf(rapid.SampledFrom([]string{CPU, "memory", "gpu"}), rapid.Int64Range(-2, 30))
	rapid.Check(t, func(t *rapid.T) {
		request := Amounts(amounts.Draw(t, "request"))
		free := Amounts(amounts.Draw(t, "free"))
		limit := rapid.Int64Range(0, 20).Draw(t, "limit")
		fits := func(n int64) bool {
			for resource, amount := range request {
				if amount > 0 && n*amount > free[resource] {
					return false
				}
			}
			return n <= limit
		}
		var want int64
		for fits(want + 1) {
			want++
		}
		if got := request.Needs().Fit(free, limit); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
