package replicas

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// oneAtATime is Webster's method as defined, on exact fractions.
func oneAtATime(parties []party, total int64, tie tieBreak) []int64 {
	held := make([]int64, len(parties))
	for i, p := range parties {
		held[i], total = p.lo, total-p.lo
	}
	quotient := func(i int) *big.Rat { return big.NewRat(parties[i].weight, 2*held[i]+1) }
	for ; total > 0; total-- {
		best := -1
		for i, p := range parties {
			if held[i] < p.hi && (best < 0 || cmp.Or(quotient(best).Cmp(quotient(i)), tie(p.target, held[i], parties[best].target, held[best])) < 0) {
				best = i
			}
		}
		if best >= 0 {
			held[best]++
		}
	}
	return held
}

func byName(a *target, _ int64, b *target, _ int64) int {
	return strings.Compare(a.GetName(), b.GetName())
}

func drawParties(t *rapid.T, most int64) []party {
	parties := make([]party, rapid.IntRange(1, 12).Draw(t, "parties"))
	for i := range parties {
		lo := rapid.Int64Range(0, most/8).Draw(t, "lo")
		parties[i] = party{
			target: &target{Target: &umpirev1.Target{Name: fmt.Sprint(i)}},
			weight: rapid.OneOf(rapid.Int64Range(1, 9), rapid.Int64Range(1, math.MaxInt64), rapid.Int64Range(math.MaxInt64-3, math.MaxInt64)).Draw(t, "weight"),
			lo:     lo, hi: lo + rapid.OneOf(rapid.Int64Range(0, most/2), rapid.Just[int64](unbounded)).Draw(t, "room"),
		}
	}
	return parties
}

func TestApportionIsWebster(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parties, total := drawParties(t, 40), rapid.Int64Range(0, 150).Draw(t, "total")
		want := oneAtATime(parties, total, byName)
		apportion(parties, total, byName)
		for i, p := range parties {
			if p.got != want[i] {
				t.Fatalf("party %d got %d; one at a time gives %v", i, p.got, want)
			}
		}
	})
}

// At totals too large to count out, no replica that was given may rank below one that was not.
func TestApportionIsExactAtAnyTotal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parties, total := drawParties(t, math.MaxInt32/2), rapid.Int64Range(math.MaxInt32/2, math.MaxInt32).Draw(t, "total")
		apportion(parties, total, byName)
		var sum, least, most int64
		for _, a := range parties {
			sum, least, most = sum+a.got, least+a.lo, most+a.hi
			for _, b := range parties {
				if a.got > a.lo && b.got < b.hi && big.NewRat(a.weight, 2*a.got-1).Cmp(big.NewRat(b.weight, 2*b.got+1)) < 0 {
					t.Fatalf("%+v holds a replica that %+v deserves", a, b)
				}
			}
		}
		if want := min(max(total, least), most); sum != want {
			t.Fatalf("the sum is %d, not %d", sum, want)
		}
	})
}
