package replicas_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// fleet has uneven weights, capacities that are often reached, and replicas that need to move.
// Its counts are in proportion to the total.
func fleet(strategy string, targets int, total int32) *request {
	random := rand.New(rand.NewPCG(1, 2))
	req := &request{Replicas: &total, Key: "shop/web"}
	each := total / int32(targets)
	for i := range targets {
		t := &umpirev1.Target{Name: fmt.Sprint("cluster-", i), Weight: proto.Int64(1 + random.Int64N(100))}
		if strategy != "staticWeight" {
			t.Current = random.Int32N(each + 1)
			t.Capacity = proto.Int32(each + random.Int32N(each+1))
		}
		if strategy == "dynamicWeight" || strategy == "aggregated" {
			t.Weight = nil
		}
		req.Targets = append(req.Targets, t)
	}
	if strategy == "maxMoves" {
		req.Strategy = &umpirev1.SplitReplicasRequest_Balanced{Balanced: &umpirev1.Balanced{MaxMoves: new(total / 100)}}
		return req
	}
	return decision.WithStrategy(req, strategy)
}

var benchmarked = []string{"balanced", "maxMoves", "staticWeight", "dynamicWeight", "aggregated", "preference"}

func benchmark(b *testing.B, name string, req *request) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if _, err := replicas.Split(req); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// Two billion replicas should cost at most 3 times what a thousand do.
func BenchmarkByTotal(b *testing.B) {
	for _, strategy := range benchmarked {
		for _, total := range []int32{1000, 2e9} {
			benchmark(b, fmt.Sprintf("%s/total=%d", strategy, total), fleet(strategy, 100, total))
		}
	}
}

// Ten times the targets should cost at most 15 times as much.
func BenchmarkByTargets(b *testing.B) {
	for _, strategy := range benchmarked {
		for _, targets := range []int{10, 100, 1000, 10000} {
			benchmark(b, fmt.Sprintf("%s/targets=%d", strategy, targets), fleet(strategy, targets, 1e6))
		}
	}
}

// 100 targets in 5 domains should cost at most 5 times what they cost without domains, at any total.
func BenchmarkWithDomains(b *testing.B) {
	options := []struct {
		name     string
		balanced *umpirev1.Balanced
	}{
		{"none", nil},
		{"weights", &umpirev1.Balanced{Domains: []*umpirev1.Domain{
			{Name: "region-0", Weight: proto.Int64(3), Max: structpb.NewStringValue("25%")},
			{Name: "region-1", Min: structpb.NewStringValue("20%")},
		}}},
		{"survive", &umpirev1.Balanced{Survive: &umpirev1.Survive{MinAvailable: structpb.NewStringValue("90%")}}},
	}
	for _, total := range []int32{1000, 2e9} {
		for _, option := range options {
			req := fleet("balanced", 100, total)
			if option.balanced != nil {
				req.Strategy = &umpirev1.SplitReplicasRequest_Balanced{Balanced: option.balanced}
				for i, t := range req.GetTargets() {
					t.Domain = fmt.Sprint("region-", i%5)
				}
			}
			benchmark(b, fmt.Sprintf("%s/total=%d", option.name, total), req)
		}
	}
}
