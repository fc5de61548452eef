package split

import (
	"cmp"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// oneAtATime is Webster's method as it is defined, on exact fractions.
func oneAtATime(shares []share, total int64, tie tieBreak) []int64 {
	held := make([]int64, len(shares))
	for i, s := range shares {
		held[i] = s.floor
		total -= s.floor
	}
	quotient := func(i int) *big.Rat { return big.NewRat(shares[i].weight, 2*held[i]+1) }
	next := func(i int) replica { return replica{&shares[i], held[i]} }
	for range total {
		best := -1
		for i, s := range shares {
			if held[i] == s.ceiling {
				continue
			}
			if best < 0 || cmp.Or(quotient(best).Cmp(quotient(i)), tie(next(i), next(best))) < 0 {
				best = i
			}
		}
		if best >= 0 {
			held[best]++
		}
	}
	return held
}

func byIndex(a, b replica) int { return cmp.Compare(a.index, b.index) }

func drawShares(t *rapid.T, scale int64) []share {
	weight := rapid.OneOf(
		rapid.Int64Range(1, 9), rapid.Int64Range(1, math.MaxInt64), rapid.Int64Range(math.MaxInt64-3, math.MaxInt64))
	room := rapid.OneOf(rapid.Int64Range(0, scale/2), rapid.Just[int64](Unbounded))
	shares := make([]share, rapid.IntRange(1, 12).Draw(t, "shares"))
	for i := range shares {
		floor := rapid.Int64Range(0, scale/8).Draw(t, "floor")
		shares[i] = share{index: i, weight: weight.Draw(t, "weight"), floor: floor, ceiling: floor + room.Draw(t, "room")}
	}
	return shares
}

func TestApportionIsWebster(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shares := drawShares(t, 40)
		total := rapid.Int64Range(0, 150).Draw(t, "total")
		want := oneAtATime(shares, total, byIndex)
		apportion(shares, total, byIndex)
		for i, s := range shares {
			if s.assigned != want[i] {
				t.Fatalf("share %d got %d; one at a time gives %v", i, s.assigned, want)
			}
		}
	})
}

// These totals are too large to assign one at a time. No assigned replica may rank below an unassigned one.
func TestApportionIsExactAtAnyTotal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shares := drawShares(t, math.MaxInt32/2)
		total := rapid.Int64Range(math.MaxInt32/2, math.MaxInt32).Draw(t, "total")
		apportion(shares, total, byIndex)
		var sum, floors, ceilings int64
		for _, a := range shares {
			sum += a.assigned
			floors += a.floor
			ceilings += a.ceiling
			last := big.NewRat(a.weight, 2*a.assigned-1)
			for _, b := range shares {
				next := big.NewRat(b.weight, 2*b.assigned+1)
				if a.assigned > a.floor && b.assigned < b.ceiling && last.Cmp(next) < 0 {
					t.Fatalf("%+v has a replica that belongs to %+v", a, b)
				}
			}
		}
		if want := min(max(total, floors), ceilings); sum != want {
			t.Fatalf("the sum is %d, not %d", sum, want)
		}
	})
}

func TestPortionIsExactForAnySumOfWeights(t *testing.T) {
	weight := rapid.OneOf(rapid.Int64Range(1, 9), rapid.Int64Range(math.MaxInt64-9, math.MaxInt64))
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOfN(weight, 1, 6).Draw(t, "weights")
		n := rapid.Int64Range(0, math.MaxInt32).Draw(t, "n")
		var sum uint128
		exactSum := new(big.Rat)
		for _, w := range weights {
			sum.add(w)
			exactSum.Add(exactSum, big.NewRat(w, 1))
		}
		exact := new(big.Rat).Mul(big.NewRat(n, 1), big.NewRat(weights[0], 1))
		exact.Quo(exact, exactSum)
		got := sum.portion(n, weights[0])
		if big.NewRat(got, 1).Cmp(exact) < 0 || big.NewRat(got-1, 1).Cmp(exact) >= 0 {
			t.Fatalf("%d is not %v rounded up", got, exact)
		}
	})
}
