package replicas_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

type request = umpirev1.SplitReplicasRequest

func drawRequest(t *rapid.T, targets int, most int32, heaviest int64) *request {
	req := &request{Key: rapid.StringN(0, 4, -1).Draw(t, "key")}
	sometimes := func(label string) bool { return rapid.IntRange(0, 3).Draw(t, label) == 1 }
	n := rapid.IntRange(1, targets).Draw(t, "targets")
	count, floors := rapid.Int32Range(0, most), int32(0)
	for i := range n {
		target := &umpirev1.Target{Name: fmt.Sprint("c", i), Current: count.Draw(t, "current"), Weight: proto.Int64(rapid.Int64Range(0, heaviest).Draw(t, "weight"))}
		floor := count.Draw(t, "floor") / int32(n)
		switch {
		case sometimes("min"):
			target.Min, floors = structpb.NewNumberValue(float64(floor)), floors+floor
		case sometimes("pin"):
			target.Replicas, floors = structpb.NewNumberValue(float64(floor)), floors+floor
		}
		if sometimes("max") {
			target.Max = structpb.NewNumberValue(float64(max(floor, count.Draw(t, "max"))))
		}
		if sometimes("capacity") {
			target.Capacity = proto.Int32(count.Draw(t, "capacity"))
		}
		if sometimes("limit") {
			target.Limit = proto.Int32(count.Draw(t, "limit"))
		}
		if sometimes("tier") {
			target.Tier = rapid.Int32Range(1, 2).Draw(t, "tier")
		}
		req.Targets = append(req.Targets, target)
	}
	req.Replicas = proto.Int32(floors + count.Draw(t, "replicas"))
	return req
}

func drawLarge(t *rapid.T) *request {
	return drawRequest(t, 60, rapid.SampledFrom([]int32{30, 5000, 1e9}).Draw(t, "scale"), rapid.SampledFrom([]int64{3, math.MaxInt64}).Draw(t, "heaviest"))
}

func withBudget(req *request, moves int32) *request {
	req = proto.CloneOf(req)
	req.Strategy = &umpirev1.SplitReplicasRequest_Balanced{Balanced: &umpirev1.Balanced{MaxMoves: &moves}}
	return req
}

func split(t rapid.TB, req *request) []int64 {
	reply, err := replicas.Split(req)
	if err != nil {
		t.Fatal(err)
	}
	var got []int64
	for _, a := range reply.GetTargets() {
		got = append(got, int64(a.GetReplicas()))
	}
	return got
}

func fedBack(req *request, answer []int64) *request {
	req = proto.CloneOf(req)
	for i, target := range req.GetTargets() {
		target.Current = int32(answer[i])
	}
	return req
}

// boundsOf restates the documented bounds, apart from the code under test.
func boundsOf(t *umpirev1.Target) (floor, ceiling int64) {
	floor, ceiling = int64(max(t.GetMin().GetNumberValue(), t.GetReplicas().GetNumberValue())), math.MaxInt32
	for _, v := range []*structpb.Value{t.GetReplicas(), t.GetMax()} {
		if v != nil {
			ceiling = min(ceiling, int64(v.GetNumberValue()))
		}
	}
	for _, n := range []*int32{t.Capacity, t.Limit} {
		if n != nil {
			ceiling = min(ceiling, int64(*n))
		}
	}
	if floor = min(floor, ceiling); t.GetWeight() == 0 {
		ceiling = min(ceiling, max(floor, int64(t.GetCurrent())))
	}
	return floor, ceiling
}

func placeable(req *request) (sum int64) {
	for _, t := range req.GetTargets() {
		_, ceiling := boundsOf(t)
		sum += ceiling
	}
	return min(sum, int64(req.GetReplicas()))
}

func movesOf(req *request, answer []int64) int64 {
	var gains, losses int64
	for i, t := range req.GetTargets() {
		gains, losses = gains+max(0, answer[i]-int64(t.GetCurrent())), losses+max(0, int64(t.GetCurrent())-answer[i])
	}
	return min(gains, losses)
}

// goal is balanced's goal as a vector to minimise, for weights up to 5.
func goal(req *request, answer []int64) []int64 {
	cost := make([]int64, 5)
	for i, t := range req.GetTargets() {
		if cost[3-t.GetTier()] += answer[i]; t.GetWeight() == 0 {
			cost[0] += answer[i]
		} else {
			cost[4] += answer[i] * answer[i] * 60 / t.GetWeight()
		}
	}
	return append(cost, movesOf(req, answer))
}

func everyAnswer(targets []*umpirev1.Target, left int64, prefix []int64) (all [][]int64) {
	if len(targets) == 0 {
		if left == 0 {
			all = append(all, slices.Clone(prefix))
		}
		return all
	}
	for n, ceiling := boundsOf(targets[0]); n <= min(ceiling, left); n++ {
		all = append(all, everyAnswer(targets[1:], left-n, append(prefix, n))...)
	}
	return all
}

func TestBalancedMatchesExhaustiveSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawRequest(t, 5, 9, 5)
		all := everyAnswer(req.GetTargets(), placeable(req), nil)
		forced := int64(math.MaxInt32)
		for _, answer := range all {
			forced = min(forced, movesOf(req, answer))
		}
		for _, budget := range []int32{0, 1, 2, 4, math.MaxInt32} {
			allowed := slices.DeleteFunc(slices.Clone(all), func(a []int64) bool { return movesOf(req, a) > forced+int64(budget) })
			best := slices.MinFunc(allowed, func(a, b []int64) int { return slices.Compare(goal(req, a), goal(req, b)) })
			got := split(t, withBudget(req, budget))
			if !slices.ContainsFunc(allowed, func(a []int64) bool { return slices.Equal(a, got) }) || !slices.Equal(goal(req, got), goal(req, best)) {
				t.Fatalf("with maxMoves %d got %v, but %v is best", budget, got, best)
			}
		}
	})
}

func TestBalancedKeepsBoundsAndTotalInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLarge(t)
		if rapid.Bool().Draw(t, "budget") {
			req = withBudget(req, rapid.Int32Min(0).Draw(t, "moves"))
		}
		got, sum := split(t, req), int64(0)
		byName := map[string]int64{}
		for i, target := range req.GetTargets() {
			if floor, ceiling := boundsOf(target); got[i] < floor || got[i] > ceiling {
				t.Fatalf("%s got %d, outside %d..%d", target.GetName(), got[i], floor, ceiling)
			}
			sum, byName[target.GetName()] = sum+got[i], got[i]
		}
		if sum != placeable(req) {
			t.Fatalf("placed %d of %d", sum, placeable(req))
		}
		req.Targets = rapid.Permutation(req.GetTargets()).Draw(t, "order")
		for i, n := range split(t, req) {
			if name := req.GetTargets()[i].GetName(); n != byName[name] {
				t.Fatalf("%s got %d, and %d in another order", name, byName[name], n)
			}
		}
	})
}

func TestBalancedStaysSettledAndOnlyGrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLarge(t)
		got := split(t, req)
		settled := fedBack(req, got)
		if again := split(t, settled); !slices.Equal(again, got) {
			t.Fatalf("%v became %v when fed back", got, again)
		}
		*settled.Replicas += rapid.Int32Range(1, 1e8).Draw(t, "more")
		for i, n := range split(t, settled) {
			if n < got[i] {
				t.Fatalf("target %d fell from %d to %d as the total rose", i, got[i], n)
			}
		}
	})
}

func TestMaxMovesIsKeptAndConverges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLarge(t)
		best := split(t, req)
		forced, needed := movesOf(req, split(t, withBudget(req, 0))), movesOf(req, best)
		budget := needed/rapid.Int64Range(1, 12).Draw(t, "steps") + 1
		var got []int64
		for range needed/budget + 1 {
			if got = split(t, withBudget(req, int32(budget))); movesOf(req, got) > forced+budget {
				t.Fatalf("%d moves, with %d forced and a budget of %d", movesOf(req, got), forced, budget)
			}
			req, forced = fedBack(req, got), 0
		}
		if !slices.Equal(got, best) {
			t.Fatalf("ended at %v, not %v", got, best)
		}
	})
}

func TestALoneReplicaGoesEverywhereEquallyOften(t *testing.T) {
	const keys = 3000
	for _, names := range [][3]string{{"a", "b", "c"}, {"member1", "member2", "member3"}, {"east", "west", "north"}} {
		for _, format := range []string{"%d", "shop/web-%d"} {
			var wins [3]int64
			for key := range keys {
				got := split(t, &request{Replicas: proto.Int32(1), Key: fmt.Sprintf(format, key), Targets: []*umpirev1.Target{{Name: names[0]}, {Name: names[1]}, {Name: names[2]}}})
				wins[slices.Index(got, 1)]++
			}
			if t.Log(names, format, wins); slices.Min(wins[:]) < keys*30/100 || slices.Max(wins[:]) > keys*37/100 {
				t.Errorf("%v won %v of %d", names, wins, keys)
			}
		}
	}
}
