package split_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/split"
)

// drawDomains puts the targets in domains, and makes options for them. The bounds may be invalid for the total.
func drawDomains(t *rapid.T, req *split.Request, maxWeight int64) split.Balanced {
	sometimes := func(label string) bool { return rapid.IntRange(0, 2).Draw(t, label) == 1 }
	req.Total = min(req.Total, math.MaxInt32)
	names := []string{"eu", "us", "ap", "", "sa", "af"}[:2+min(4, len(req.Targets)/3)]
	b := split.Balanced{Elastic: sometimes("elastic")}
	for i := range req.Targets {
		target := &req.Targets[i]
		target.Domain = rapid.SampledFrom(names).Draw(t, "domain")
		if b.Elastic && sometimes("high min") {
			target.Min = rapid.Int64Range(0, req.Total/2+1).Draw(t, "min")
		}
	}
	count := rapid.Int64Range(0, req.Total)
	isWeighted := sometimes("weighted")
	for _, name := range names {
		domain := split.Domain{Name: name, Max: split.Unbounded}
		if isWeighted {
			domain.Weight = rapid.Int64Range(0, maxWeight).Draw(t, "domain weight")
		}
		if sometimes("domain min") {
			domain.Min = count.Draw(t, "min") / 2
		}
		if sometimes("domain max") {
			domain.Max = count.Draw(t, "max")
		}
		if domain.Weight > 0 || domain.Min > 0 || domain.Max != split.Unbounded {
			b.Domains = append(b.Domains, domain)
		}
	}
	if sometimes("survive") {
		b.MinAvailable = new(count.Draw(t, "minAvailable"))
	}
	return b
}

func drawLargeNested(t *rapid.T) (split.Balanced, split.Request) {
	req := drawLargeRequest(t)
	return drawDomains(t, &req, rapid.SampledFrom([]int64{3, math.MaxInt64}).Draw(t, "maxDomainWeight")), req
}

func domainOf(t split.Target) string { return cmp.Or(t.Domain, t.Name) }

func domainSums(req split.Request, answer []int64) map[string]int64 {
	sums := map[string]int64{}
	for i, t := range req.Targets {
		sums[domainOf(t)] += answer[i]
	}
	return sums
}

// rules states the documented bounds again, without the code under test.
type rules struct {
	targets        []split.Range
	domains        map[string]split.Range
	sum, survivors int64
}

func rulesOf(b split.Balanced, req split.Request) rules {
	r := rules{domains: map[string]split.Range{}}
	inside := map[string]split.Range{}
	for _, t := range req.Targets {
		if b.Elastic {
			t.Max = max(t.Max, t.Min)
		}
		if b.Elastic && t.Pin != split.NoPin {
			t.Min, t.Max = t.Pin, t.Pin
		}
		floor, ceiling := boundsOf(t)
		r.targets = append(r.targets, split.Range{Floor: floor, Ceiling: ceiling})
		sum := inside[domainOf(t)]
		inside[domainOf(t)] = split.Range{Floor: sum.Floor + floor, Ceiling: sum.Ceiling + ceiling}
	}
	var floors, ceilings int64
	for name, sum := range inside {
		given := givenDomain(b, name)
		if b.Elastic {
			given.Max = max(given.Max, given.Min)
		}
		ceiling := min(max(given.Max, sum.Floor), sum.Ceiling)
		r.domains[name] = split.Range{Floor: max(sum.Floor, min(given.Min, ceiling)), Ceiling: ceiling}
		floors += r.domains[name].Floor
		ceilings += ceiling
	}
	r.sum = max(floors, min(req.Total, ceilings))
	if b.Elastic && floors > req.Total {
		for i, t := range req.Targets {
			if r.domains[domainOf(t)].Floor == inside[domainOf(t)].Floor {
				r.targets[i].Ceiling = r.targets[i].Floor
			}
			r.targets[i].Floor = 0
		}
		for name, domain := range r.domains {
			r.domains[name] = split.Range{Ceiling: domain.Floor}
		}
		r.sum = req.Total
	}
	if b.MinAvailable != nil {
		r.survive(req, *b.MinAvailable)
	}
	return r
}

func givenDomain(b split.Balanced, name string) split.Domain {
	if i := slices.IndexFunc(b.Domains, func(d split.Domain) bool { return d.Name == name }); i >= 0 {
		return b.Domains[i]
	}
	return split.Domain{Max: split.Unbounded}
}

func (r *rules) survive(req split.Request, minAvailable int64) {
	room := map[string]int64{}
	for i, t := range req.Targets {
		if t.Weight == 0 {
			room[domainOf(t)] += r.targets[i].Floor
		} else {
			room[domainOf(t)] += r.targets[i].Ceiling
		}
	}
	var allRoom, largest int64
	for name, domain := range r.domains {
		room[name] = max(domain.Floor, min(domain.Ceiling, room[name]))
		allRoom += room[name]
		largest = max(largest, room[name])
	}
	r.survivors = min(minAvailable, allRoom-largest)
	fits := func(total int64) bool {
		var held int64
		for name, domain := range r.domains {
			if domain.Floor > total-r.survivors {
				return false
			}
			held += min(room[name], total-r.survivors)
		}
		return held >= total
	}
	for allRoom > req.Total && !fits(r.sum) {
		r.sum++
	}
	for name, domain := range r.domains {
		r.domains[name] = split.Range{Floor: domain.Floor, Ceiling: min(domain.Ceiling, r.sum-r.survivors)}
	}
}

func isWithin(n int64, r split.Range) bool { return r.Floor <= n && n <= r.Ceiling }

func (r *rules) everyAnswer(req split.Request, left int64, prefix []int64) (all [][]int64) {
	if len(prefix) < len(r.targets) {
		next := r.targets[len(prefix)]
		for n := next.Floor; n <= min(next.Ceiling, left); n++ {
			all = append(all, r.everyAnswer(req, left-n, append(prefix, n))...)
		}
		return all
	}
	if left != 0 {
		return nil
	}
	for name, sum := range domainSums(req, prefix) {
		if !isWithin(sum, r.domains[name]) {
			return nil
		}
	}
	return [][]int64{slices.Clone(prefix)}
}

// nestedCost is cost, with the goal of the domains' weights after the tiers.
func nestedCost(b split.Balanced, req split.Request, answer []int64) []int64 {
	const multipleOfEveryWeight, afterTiers = 60, 3
	var squares int64
	isWeighted := false
	for name, sum := range domainSums(req, answer) {
		weight := givenDomain(b, name).Weight
		isWeighted = isWeighted || weight > 0
		squares += sum * sum * multipleOfEveryWeight / max(1, weight)
	}
	if !isWeighted {
		squares = 0
	}
	return slices.Insert(cost(req, answer), afterTiers, squares)
}

func TestDomainsMatchExhaustiveSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawRequest(t, 6, 9, 5)
		req.Total = min(req.Total, 12)
		b := drawDomains(t, &req, 5)
		r := rulesOf(b, req)
		if limits := b.Limits(req); limits.Sum != r.sum || limits.Survivors != r.survivors {
			t.Fatalf("the limits are %+v, but the rules are %+v", limits, r)
		}
		all := r.everyAnswer(req, r.sum, nil)
		forced := int64(math.MaxInt32)
		for _, answer := range all {
			forced = min(forced, movesOf(req, answer))
		}
		for _, maxMoves := range []int64{0, 1, 2, 3, 5, math.MaxInt32} {
			b.MaxMoves = new(int32(maxMoves))
			got := assign(t, b, req)
			isValid := slices.ContainsFunc(all, func(a []int64) bool { return slices.Equal(a, got) })
			if !isValid || movesOf(req, got) > forced+maxMoves {
				t.Fatalf("with maxMoves %d, %v breaks a rule of %+v", maxMoves, got, r)
			}
			gotCost := nestedCost(b, req, got)
			for _, answer := range all {
				if movesOf(req, answer) <= forced+maxMoves && slices.Compare(nestedCost(b, req, answer), gotCost) < 0 {
					t.Fatalf("with maxMoves %d got %v, but %v is better", maxMoves, got, answer)
				}
			}
		}
	})
}

func TestDomainsKeepTheirLimitsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, req := drawLargeNested(t)
		b.MaxMoves = rapid.Ptr(rapid.Int32Range(0, int32(req.Total/4)), true).Draw(t, "maxMoves")
		limits := b.Limits(req)
		got := assign(t, b, req)
		var sum int64
		byName := map[string]int64{}
		for i, n := range got {
			if !isWithin(n, limits.Targets[i]) {
				t.Fatalf("target %d got %d, outside %v", i, n, limits.Targets[i])
			}
			sum += n
			byName[req.Targets[i].Name] = n
		}
		if sum != limits.Sum {
			t.Fatalf("placed %d of %d", sum, limits.Sum)
		}
		sums := domainSums(req, got)
		for _, domain := range limits.Domains {
			if n := sums[domain.Name]; !isWithin(n, domain.Range) || sum-n < limits.Survivors {
				t.Fatalf("%v got %d of %d, and %d must survive", domain, n, sum, limits.Survivors)
			}
		}
		req.Targets = rapid.Permutation(req.Targets).Draw(t, "order")
		req.Explain = true
		for i, n := range assign(t, b, req) {
			if name := req.Targets[i].Name; n != byName[name] {
				t.Fatalf("%s got %d, and %d in another order", name, byName[name], n)
			}
		}
	})
}

func TestDomainsStaySettled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, req := drawLargeNested(t)
		for i, target := range req.Targets {
			// With Elastic, a draining target may lose replicas that its domain's floor counted on. That floor then falls.
			if b.Elastic && givenDomain(b, domainOf(target)).Min > 0 {
				req.Targets[i].Weight = max(1, target.Weight)
			}
		}
		got := assign(t, b, req)
		if again := assign(t, b, fedBack(req, got)); !slices.Equal(again, got) {
			t.Fatalf("%v became %v when fed back", got, again)
		}
	})
}

// Exhaustive search cannot reach large counts. But the best m+k moves are the best m and then the best k.
func TestMovesInDomainsAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, req := drawLargeNested(t)
		for i := range req.Targets {
			// A draining target's bounds would change between the steps.
			req.Targets[i].Weight = max(1, req.Targets[i].Weight)
		}
		withMoves := func(moves int64, req split.Request) []int64 {
			b.MaxMoves = new(int32(moves))
			return assign(t, b, req)
		}
		req = fedBack(req, withMoves(0, req))
		needed := min(math.MaxInt32, movesOf(req, withMoves(math.MaxInt32, req)))
		all := needed * rapid.Int64Range(0, 10).Draw(t, "tenths") / 10
		first := rapid.Int64Range(0, all).Draw(t, "first")
		atOnce, inSteps := withMoves(all, req), withMoves(all-first, fedBack(req, withMoves(first, req)))
		if !slices.Equal(atOnce, inSteps) || movesOf(req, atOnce) != all {
			t.Fatalf("%d moves give %v, but %d and then the rest give %v", all, atOnce, first, inSteps)
		}
	})
}

func TestDomainsWithNoRoom(t *testing.T) {
	b := split.Balanced{
		MaxMoves: new(int32(1)), MinAvailable: new(int64(3)),
		Domains: []split.Domain{{Name: "a", Weight: 2, Min: 4, Max: 9}, {Name: "none", Weight: 1, Min: 4, Max: 9}},
	}
	for _, targets := range []string{"", "{capacity: 0, min: 2, current: 4}, {capacity: 0, pin: 1}"} {
		for _, b.Elastic = range []bool{false, true} {
			req := split.Request{Total: 5, Targets: parseTargets(t, targets), Explain: true}
			result, err := split.Split(b, req)
			if limits := b.Limits(req); err != nil || result.Sum != 0 || limits.Sum != 0 || limits.Survivors != 0 {
				t.Errorf("targets %q got %+v and %v, with the limits %+v", targets, result, err, limits)
			}
		}
	}
}
