package policysplit

import (
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
)

// Keeps reports whether an item's current replicas add up to what it needs, are on clusters that one of its terms
// selects, and are within all its bounds. It returns that term. It does not ask whether there is a better split.
// With survive, any surplus is kept. Too little free room is never a reason not to keep a split.
func (item *Item) Keeps() (term string, ok bool) {
	if CheckStrategy(item.Scheduler.Placement()) != nil {
		return "", false
	}
	s := newSubject(item)
	sum, total := s.currentSum(), int64(item.Binding.Replicas)
	if sum < total || sum > total && item.Settings.balanced.GetSurvive() == nil {
		return "", false
	}
	// Spread constraints choose by room, which has changed since the split was made. So try it without room too.
	totals := []int32{0}
	if item.hasSpread() {
		totals = append(totals, item.Binding.Replicas)
	}
	for _, t := range item.Scheduler.Terms(item.Binding) {
		for _, selectedFor := range totals {
			selected, failure := s.selectFor(t, selectedFor, s.caps)
			if failure == nil && s.replicasOn(selected) == sum && s.isWithinBounds(selected) {
				return t.Name, true
			}
		}
	}
	return "", false
}

// targetsOf returns the selected clusters with their bounds.
func (s *subject) targetsOf(selected []karmada.Candidate) []split.Target {
	fromPolicy := s.policyFields(selected)
	targets := make([]split.Target, len(selected))
	for i, c := range selected {
		f := fromPolicy(c).with(s.Settings.fieldsOf(c.Cluster))
		f.capacity = f.capacity.atMost(s.capOn(c.Name))
		targets[i] = s.resolve(c.Cluster, f)
	}
	return targets
}

func (s *subject) isWithinBounds(selected []karmada.Candidate) bool {
	targets := s.targetsOf(selected)
	balanced := s.balanced(targets)
	request := split.Request{Total: int64(s.Binding.Replicas), Targets: targets}
	survivors := balanced.Limits(request).Survivors
	// Survive lowers the domains' ceilings to those of the least surplus, and a larger one is kept too.
	balanced.MinAvailable = nil
	limits := balanced.Limits(request)
	sums := map[string]int64{}
	var largest int64
	for i, t := range targets {
		if !isWithin(t.Current, limits.Targets[i]) {
			return false
		}
		if t.Current > 0 {
			sums[t.Domain] += t.Current
			largest = max(largest, sums[t.Domain])
		}
	}
	isOutside := func(d split.DomainRange) bool { return !isWithin(sums[d.Name], d.Range) }
	return !slices.ContainsFunc(limits.Domains, isOutside) && s.currentSum()-largest >= survivors
}

func isWithin(n int64, r split.Range) bool { return r.Floor <= n && n <= r.Ceiling }

func (s *subject) scale() bounds.Scale { return bounds.NewScale(&s.Binding.Replicas, true) }

// resolve returns the target that ScheduleFleet makes of a cluster's fields.
func (s *subject) resolve(c *karmada.Cluster, f fields) split.Target {
	t := split.Target{
		Name: c.Name, Domain: s.Settings.domainOf(c, f), Current: int64(s.current[c.Name]), Weight: f.weight.or(1),
		Capacity: f.capacity.or(split.Unbounded), Limit: f.limit.or(split.Unbounded), Tier: f.tier.value,
	}
	s.scale().Resolve(f.amounts, &t)
	return t
}

// balanced returns the options that ScheduleFleet makes of the settings. Parse has checked them.
func (s *subject) balanced(targets []split.Target) split.Balanced {
	b := bounds.Reader{Scale: s.scale(), Bad: &refusal.Fields{}, AllowsAnyDomain: true}
	return b.Read(s.Settings.balanced, targets)
}
