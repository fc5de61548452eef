package split_test

import (
	"fmt"
	"testing"

	"github.com/umpire/umpire/internal/split"
)

// fiveDomains makes 100 uneven targets in 5 domains, and bounds and weights for those.
func fiveDomains(total int64) (req split.Request, bounded, weighted []split.Domain) {
	req = split.Request{Total: total, Key: "shop/web"}
	for d := range int64(5) {
		name := fmt.Sprint("region-", d)
		bounded = append(bounded, split.Domain{Name: name, Min: total * 15 / 100, Max: total * 25 / 100})
		weighted = append(weighted, split.Domain{Name: name, Weight: 10 + d/2, Max: split.Unbounded})
	}
	for i := range int64(100) {
		target := split.NewTarget(fmt.Sprint("cluster-", i))
		target.Domain = bounded[i/20].Name
		target.Weight = 1 + i
		target.Capacity = total / 1000 * (15 + i%11)
		target.Current = total / 1000 * (5 + i*7%11)
		req.Targets = append(req.Targets, target)
	}
	return req, bounded, weighted
}

// Compare each variant with "none" at the same total and moves.
func BenchmarkDomains(b *testing.B) {
	for _, total := range []int64{1000, 2e9} {
		req, bounded, weighted := fiveDomains(total)
		for _, moves := range []struct {
			name string
			most *int32
		}{{"any", nil}, {"10", new(int32(10))}, {"5%", new(int32(total / 20))}} {
			for _, variant := range []struct {
				name string
				split.Balanced
			}{
				{"none", split.Balanced{}},
				{"bounds", split.Balanced{Domains: bounded}},
				{"weights", split.Balanced{Domains: weighted}},
				{"survive", split.Balanced{MinAvailable: new(total * 9 / 10)}},
			} {
				variant.MaxMoves = moves.most
				b.Run(fmt.Sprintf("total=%d/moves=%s/%s", total, moves.name, variant.name), func(b *testing.B) {
					for b.Loop() {
						assign(b, variant.Balanced, req)
					}
				})
			}
		}
	}
}

// These weights are too far apart for the first guess of the moves, so exchanges do all of the work.
func BenchmarkDomainsWithAPoorGuess(b *testing.B) {
	req, bounded, _ := fiveDomains(2e9)
	for i := range req.Targets {
		req.Targets[i].Weight = 1 << (i * 13 % 63)
	}
	for b.Loop() {
		assign(b, split.Balanced{Domains: bounded, MaxMoves: new(int32(1e8))}, req)
	}
}
