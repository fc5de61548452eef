package split_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/split"
)

func withMaxMoves(moves int64) split.Balanced { return split.Balanced{MaxMoves: new(int32(moves))} }

// fedBack is the request with the answer as its current replicas.
func fedBack(req split.Request, answer []int64) split.Request {
	req.Targets = slices.Clone(req.Targets)
	for i := range req.Targets {
		req.Targets[i].Current = answer[i]
	}
	return req
}

// boundsOf states the documented bounds again, without the code under test.
func boundsOf(t split.Target) (floor, ceiling int64) {
	ceiling = min(t.Max, t.Capacity, t.Limit)
	if t.Pin != split.NoPin {
		ceiling = min(ceiling, t.Pin)
	}
	floor = min(max(t.Min, t.Pin), ceiling)
	if t.Weight == 0 {
		ceiling = min(ceiling, max(floor, t.Current))
	}
	return floor, ceiling
}

func placeable(req split.Request) int64 {
	var ceilings int64
	for _, t := range req.Targets {
		_, ceiling := boundsOf(t)
		ceilings += ceiling
	}
	return min(ceilings, req.Total)
}

func movesOf(req split.Request, answer []int64) int64 {
	var gains, losses int64
	for i, t := range req.Targets {
		gains += max(0, answer[i]-t.Current)
		losses += max(0, t.Current-answer[i])
	}
	return min(gains, losses)
}

// cost is the goal of Balanced as a list to minimize, for tiers up to 2 and weights up to 5.
func cost(req split.Request, answer []int64) []int64 {
	const multipleOfEveryWeight = 60
	var draining, squares int64
	var inTier [3]int64
	for i, t := range req.Targets {
		inTier[t.Tier] += answer[i]
		if t.Weight == 0 {
			draining += answer[i]
		} else {
			squares += answer[i] * answer[i] * multipleOfEveryWeight / t.Weight
		}
	}
	return []int64{draining, inTier[2], inTier[1], squares, movesOf(req, answer)}
}

func everyAnswer(targets []split.Target, left int64, prefix []int64) (all [][]int64) {
	if len(targets) == 0 {
		if left == 0 {
			all = append(all, slices.Clone(prefix))
		}
		return all
	}
	floor, ceiling := boundsOf(targets[0])
	for n := floor; n <= min(ceiling, left); n++ {
		all = append(all, everyAnswer(targets[1:], left-n, append(prefix, n))...)
	}
	return all
}

func TestBalancedMatchesExhaustiveSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawRequest(t, 5, 9, 5)
		byCost := func(a, b []int64) int { return slices.Compare(cost(req, a), cost(req, b)) }
		all := everyAnswer(req.Targets, placeable(req), nil)
		forced := int64(math.MaxInt32)
		for _, answer := range all {
			forced = min(forced, movesOf(req, answer))
		}
		for _, maxMoves := range []int64{0, 1, 2, 4, math.MaxInt32} {
			allowed := slices.DeleteFunc(slices.Clone(all), func(a []int64) bool { return movesOf(req, a) > forced+maxMoves })
			best := slices.MinFunc(allowed, byCost)
			got := assign(t, withMaxMoves(maxMoves), req)
			isAllowed := slices.ContainsFunc(allowed, func(a []int64) bool { return slices.Equal(a, got) })
			if !isAllowed || byCost(got, best) != 0 {
				t.Fatalf("with maxMoves %d got %v, but %v is best", maxMoves, got, best)
			}
		}
	})
}

func TestBalancedKeepsBoundsAndTotalInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLargeRequest(t)
		balanced := split.Balanced{MaxMoves: rapid.Ptr(rapid.Int32Min(0), true).Draw(t, "maxMoves")}
		var sum int64
		byName := map[string]int64{}
		for i, n := range assign(t, balanced, req) {
			target := req.Targets[i]
			if floor, ceiling := boundsOf(target); n < floor || n > ceiling {
				t.Fatalf("%s got %d, outside %d..%d", target.Name, n, floor, ceiling)
			}
			sum += n
			byName[target.Name] = n
		}
		if sum != placeable(req) {
			t.Fatalf("placed %d of %d", sum, placeable(req))
		}
		req.Targets = rapid.Permutation(req.Targets).Draw(t, "order")
		for i, n := range assign(t, balanced, req) {
			if name := req.Targets[i].Name; n != byName[name] {
				t.Fatalf("%s got %d, and %d in another order", name, byName[name], n)
			}
		}
	})
}

func TestBalancedStaysSettledAndOnlyGrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLargeRequest(t)
		got := assign(t, split.Balanced{}, req)
		settled := fedBack(req, got)
		if again := assign(t, split.Balanced{}, settled); !slices.Equal(again, got) {
			t.Fatalf("%v became %v when fed back", got, again)
		}
		settled.Total += rapid.Int64Range(1, 1e8).Draw(t, "more")
		for i, n := range assign(t, split.Balanced{}, settled) {
			if n < got[i] {
				t.Fatalf("target %d fell from %d to %d as the total rose", i, got[i], n)
			}
		}
	})
}

func TestMaxMovesIsKeptAndConverges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLargeRequest(t)
		best := assign(t, split.Balanced{}, req)
		forced := movesOf(req, assign(t, withMaxMoves(0), req))
		needed := movesOf(req, best)
		maxMoves := needed/rapid.Int64Range(1, 12).Draw(t, "steps") + 1
		var got []int64
		for range needed/maxMoves + 1 {
			got = assign(t, withMaxMoves(maxMoves), req)
			if moves := movesOf(req, got); moves > forced+maxMoves {
				t.Fatalf("%d moves, with %d forced and maxMoves %d", moves, forced, maxMoves)
			}
			req = fedBack(req, got)
			forced = 0
		}
		if !slices.Equal(got, best) {
			t.Fatalf("ended at %v, not %v", got, best)
		}
	})
}

func TestASingleReplicaGoesEverywhereEquallyOften(t *testing.T) {
	const keys = 3000
	for _, names := range [][]string{{"a", "b", "c"}, {"member1", "member2", "member3"}, {"east", "west", "north"}} {
		req := split.Request{Total: 1}
		for _, name := range names {
			req.Targets = append(req.Targets, split.NewTarget(name))
		}
		for _, format := range []string{"%d", "shop/web-%d"} {
			wins := make([]int, len(names))
			for key := range keys {
				req.Key = fmt.Sprintf(format, key)
				wins[slices.Index(assign(t, split.Balanced{}, req), 1)]++
			}
			if slices.Min(wins) < keys*30/100 || slices.Max(wins) > keys*37/100 {
				t.Errorf("with keys like %q, %v won %v of %d", format, names, wins, keys)
			}
		}
	}
}

// This is the cost for a caller that already has plain values. The benchmarks of service/replicas add validation.
func BenchmarkBalanced(b *testing.B) {
	req := split.Request{Total: 1000, Key: "shop/web"}
	for i := range int64(100) {
		target := split.NewTarget(fmt.Sprint("cluster-", i))
		target.Weight = 1 + i
		target.Capacity = 10 + i%11
		req.Targets = append(req.Targets, target)
	}
	for b.Loop() {
		assign(b, split.Balanced{}, req)
	}
}
