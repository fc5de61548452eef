package policysplit

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Keeps reports whether an item's current replicas add up to what it needs, are on clusters that one of its terms
// selects, and are within all its bounds. It returns that term. It does not ask whether there is a better split.
// With survive, any surplus is kept. Too little free room is never a reason not to keep a split.
func (item *Item) Keeps() (term string, ok bool) {
	t, _ := newSubject(item).keptUnder()
	if t == nil {
		return "", false
	}
	return t.Name, true
}

// Keeper answers for the items that keep their splits. Items share what it works out from the clusters.
type Keeper struct{ fleet *fleet }

// NewKeeper takes the clusters of the items' schedulers.
func NewKeeper(clusters []*karmada.Cluster) *Keeper { return &Keeper{newFleet(clusters)} }

// Keep is like Item.Keeps. It returns the current replicas as an answer, with the warnings that a decision would give.
func (k *Keeper) Keep(item *Item) (answer Answer, ok bool) {
	s := newSubject(item)
	term, selected := s.keptUnder()
	if term == nil {
		return Answer{}, false
	}
	kept := &umpirev1.ScheduledWorkload{}
	sums := map[string]int32{}
	var all int32
	for _, t := range s.targetsOf(selected) {
		kept.Targets = append(kept.Targets, &umpirev1.Assignment{Name: t.Name, Replicas: s.current[t.Name]})
		sums[t.Domain] += s.current[t.Name]
		all += s.current[t.Name]
	}
	slices.SortFunc(kept.Targets, func(a, b *umpirev1.Assignment) int { return cmp.Compare(a.GetName(), b.GetName()) })
	survivors := all
	for _, n := range sums {
		survivors = min(survivors, all-n)
	}
	kept.Survivors = &survivors
	k.fleet.writeAnswers([]*job{{
		subject: s, answer: &answer, choice: k.fleet.newChoice(s, term, selected), result: result{ScheduledWorkload: kept},
	}})
	return answer, true
}

// keptUnder returns the term under which it keeps its split, or nil, and the clusters that the term selects.
func (s *subject) keptUnder() (*karmada.Term, []karmada.Candidate) {
	if CheckStrategy(s.Scheduler.Placement()) != nil {
		return nil, nil
	}
	sum, total := s.currentSum(), int64(s.Binding.Replicas)
	if sum < total || sum > total && s.Settings.balanced.GetSurvive() == nil {
		return nil, nil
	}
	// Spread constraints choose by room, which has changed since the split was made. So try it without room too.
	totals := []int32{0}
	if s.hasSpread() {
		totals = append(totals, s.Binding.Replicas)
	}
	for _, t := range s.Scheduler.Terms(s.Binding) {
		for _, selectedFor := range totals {
			selected, failure := s.selectFor(t, selectedFor, s.caps)
			if failure == nil && s.replicasOn(selected) == sum && s.isWithinBounds(selected) {
				return t, selected
			}
		}
	}
	return nil, nil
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
