package split_test

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/split"
)

// slowPlan gives out the mins and then rounded-up shares, with a plain sort and big numbers. Its maps are by name.
func slowPlan(targets []split.Target, total int64, key string) (planned, overflow map[string]int64, left int64) {
	hash := func(t split.Target) uint32 {
		h := fnv.New32()
		h.Write([]byte(t.Name + key))
		return h.Sum32()
	}
	open := slices.SortedFunc(slices.Values(targets), func(a, b split.Target) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(hash(a), hash(b)), cmp.Compare(a.Name, b.Name))
	})
	planned, overflow, left = map[string]int64{}, map[string]int64{}, total
	takesAll := func(t split.Target, offer int64) bool {
		wanted := planned[t.Name] + min(offer, left)
		allowed := min(wanted, t.Max, t.Limit)
		overflow[t.Name] += max(0, allowed-t.Capacity)
		left -= min(allowed, t.Capacity) - planned[t.Name]
		planned[t.Name] = min(allowed, t.Capacity)
		return planned[t.Name] == wanted
	}
	for _, t := range open {
		takesAll(t, t.Min)
	}
	for before := int64(-1); left > 0 && left != before; {
		before = left
		weights := new(big.Int)
		for _, t := range open {
			weights.Add(weights, big.NewInt(t.Weight))
		}
		if weights.Sign() == 0 {
			break
		}
		var stillOpen []split.Target
		for _, t := range open {
			// Div rounds down, so the negative of the share is rounded.
			share := new(big.Int).Mul(big.NewInt(-before), big.NewInt(t.Weight))
			if takesAll(t, -share.Div(share, weights).Int64()) {
				stillOpen = append(stillOpen, t)
			}
		}
		open = stillOpen
	}
	return planned, overflow, left
}

// slowChange moves from the current counts to the plan's sum, with a second whole plan.
func slowChange(req split.Request, planned map[string]int64) map[string]int64 {
	counts := map[string]int64{}
	var difference int64
	for _, t := range req.Targets {
		counts[t.Name] = min(t.Current, t.Limit, t.Capacity)
		difference += planned[t.Name] - counts[t.Name]
	}
	direction := int64(cmp.Compare(difference, 0))
	var changing []split.Target
	for _, t := range req.Targets {
		change := split.NewTarget(t.Name)
		change.Weight = direction * (planned[t.Name] - counts[t.Name])
		change.Max = counts[t.Name]
		if direction > 0 {
			change.Max = t.Max - counts[t.Name]
		}
		if change.Weight > 0 {
			changing = append(changing, change)
		}
	}
	changes, _, _ := slowPlan(changing, direction*difference, req.Key)
	for name, change := range changes {
		counts[name] += direction * change
	}
	return counts
}

func slowPreference(p split.Preference, req split.Request) (answer []int64) {
	counts, overflow, left := slowPlan(req.Targets, req.Total, req.Key)
	if p.AvoidDisruption {
		counts = slowChange(req, counts)
	}
	for _, t := range req.Targets {
		extra := overflow[t.Name]
		if p.AvoidDisruption && !p.KeepUnschedulable {
			extra = min(extra, left)
		}
		answer = append(answer, counts[t.Name]+extra)
	}
	return answer
}

func TestPreferenceAgreesWithItsSlowTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLargeRequest(t)
		if rapid.Bool().Draw(t, "weights differ only in their last bits") {
			for i := range req.Targets {
				req.Targets[i].Weight = math.MaxInt64 - req.Targets[i].Weight%4
			}
			req.Targets[0].Weight = 0
		}
		for _, p := range []split.Preference{{}, {AvoidDisruption: true}, {AvoidDisruption: true, KeepUnschedulable: true}} {
			if got, want := assign(t, p, req), slowPreference(p, req); !slices.Equal(got, want) {
				t.Fatalf("%+v gave %v, want %v", p, got, want)
			}
		}
	})
}

func TestBalancedWouldMoveAgreesWithASplit(t *testing.T) {
	seen := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		req := drawRequest(t, 6, 12, rapid.SampledFrom([]int64{3, math.MaxInt64}).Draw(t, "maxWeight"))
		// The counts are the best ones, and then more and more wrong.
		counts := assign(t, split.Balanced{}, req)
		for range 6 {
			req.Total = 0
			for _, count := range counts {
				req.Total += count
			}
			result, _ := split.Split(split.Balanced{}, fedBack(req, counts))
			got := split.BalancedWouldMove(req.Targets, counts)
			if got != (result.Moves > 0) {
				t.Fatalf("for %v it says %v, but the split gives %v", counts, got, result.Assigned)
			}
			seen[got]++
			i := rapid.IntRange(0, len(counts)-1).Draw(t, "index")
			counts[i] = max(0, counts[i]+rapid.Int64Range(-2, 2).Draw(t, "change"))
		}
	})
	if len(seen) < 2 {
		t.Errorf("the answers were %v, so the test compares too little", seen)
	}
}
