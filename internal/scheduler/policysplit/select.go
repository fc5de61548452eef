package policysplit

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
)

// subject is an item, with what follows from it under every term.
type subject struct {
	*Item
	current, running map[string]int32
	// closed has the clusters that it may stay on but not grow on, such as one that is not ready.
	closed map[string]*karmada.Rejection
	// caps is Binding.Caps, with each closed cluster held to its current replicas.
	caps map[string]int32
	// emptied has the clusters where the settings allow no replica, if it has spread constraints.
	// Such a cluster would fill a group and run nothing, so it is selected only if the constraints need it.
	emptied []string
}

func newSubject(item *Item) *subject {
	b := item.Binding
	s := &subject{
		Item: item, current: karmada.ReplicasByCluster(b.Clusters), running: b.Running,
		closed: item.Scheduler.Closed(b), caps: map[string]int32{},
	}
	if s.running == nil {
		s.running = s.current
	}
	maps.Copy(s.caps, b.Caps)
	for name := range s.closed {
		s.caps[name] = some(s.current[name]).atMost(s.capOn(name)).value
	}
	if item.hasSpread() && len(item.Settings.entries) > 0 {
		s.findEmptied()
	}
	return s
}

func (s *subject) findEmptied() {
	for _, c := range s.Scheduler.Clusters() {
		t := s.resolve(c, s.Settings.fieldsOf(c))
		t.Max = max(t.Max, t.Min) // the bounds are elastic
		if _, ceiling := t.Bounds(); ceiling == 0 {
			s.emptied = append(s.emptied, c.Name)
		}
	}
}

func (s *subject) capOn(cluster string) optional[int32] { return capIn(s.caps, cluster) }

func capIn(caps map[string]int32, cluster string) optional[int32] {
	limit, isCapped := caps[cluster]
	return optional[int32]{limit, isCapped}
}

// CheckStrategy refuses a placement whose strategy has no weights. The error is a *refusal.Error.
func CheckStrategy(placement *karmada.Placement) error {
	switch placement.Strategy() {
	case karmada.Duplicated:
		return refusal.Invalid(nil, "it needs replicaSchedulingType Divided, but the placement is Duplicated")
	case karmada.Aggregated:
		return refusal.Invalid(nil, "it needs replicaDivisionPreference Weighted, but the placement is Aggregated")
	default:
		return nil
	}
}

// hasSpread reports whether spread constraints choose among its candidates. Only that choice depends on room.
func (item *Item) hasSpread() bool {
	p := item.Scheduler.Placement()
	return !p.IgnoresSpread() &&
		slices.ContainsFunc(p.Spread, func(c karmada.SpreadConstraint) bool { return c.Field == karmada.SpreadByCluster })
}

// selectFor asks Karmada's rules which clusters they would select for a total. For 0 they do not look at room.
func (s *subject) selectFor(
	term *karmada.Term, total int32, caps map[string]int32,
) ([]karmada.Candidate, *karmada.Failure) {
	b := *s.Binding
	b.Replicas, b.Caps = total, caps
	if total == 0 {
		b.Requirements = &karmada.Requirements{} // it is still a workload, and may overflow
	}
	b.Running = maps.Clone(s.running)
	for name, n := range s.current {
		b.Running[name] = max(b.Running[name], n)
	}
	if len(s.emptied) > 0 {
		others := b
		others.EvictedFrom = slices.Concat(b.EvictedFrom, s.emptied)
		selected, failure := s.Scheduler.Select(&others, term, &notes.Log{})
		if failure == nil || failure.Reason == karmada.InsufficientRoom {
			return selected, failure
		}
	}
	return s.Scheduler.Select(&b, term, &notes.Log{})
}

// selectClusters returns the clusters that it may use under a term, even if they have too little room.
// It leaves a cluster for lack of room only if that lets it place all its replicas.
// ceilings is what it may have on each cluster, and caps also leaves out the room that others are likely to take.
func (s *subject) selectClusters(
	term *karmada.Term, caps, ceilings map[string]int32,
) ([]karmada.Candidate, *karmada.Failure) {
	total := s.Binding.Replicas
	selected, failure := s.selectFor(term, total, caps)
	isShort := failure != nil && failure.Reason == karmada.InsufficientRoom
	if isShort {
		selected, failure = s.selectFor(term, total-int32(failure.Shortfall), caps)
	}
	if failure != nil || !s.hasSpread() || s.Choice == Rebalance && !isShort {
		return selected, failure
	}
	staying := s.replicasOn(selected)
	if staying == s.currentSum() {
		return selected, nil
	}
	steady, failure := s.selectFor(term, 0, s.caps)
	keepsMore := failure == nil && s.replicasOn(steady) > staying
	if keepsMore && (isShort || !s.allowsTotal(selected) || s.roomOn(steady, ceilings) >= int64(total)) {
		return steady, nil
	}
	return selected, nil
}

// allowsTotal reports whether the ceilings of the domains let the selected clusters have all its replicas.
func (s *subject) allowsTotal(selected []karmada.Candidate) bool {
	targets := s.targetsOf(selected)
	balanced := s.balanced(targets)
	balanced.MinAvailable = nil
	left := int64(s.Binding.Replicas)
	domains := balanced.Limits(split.Request{Total: left, Targets: targets}).Domains
	for _, d := range domains {
		left -= min(left, d.Ceiling)
	}
	return len(domains) == 0 || left == 0
}

func (s *subject) currentSum() (sum int64) {
	for _, n := range s.current {
		sum += int64(n)
	}
	return sum
}

func (s *subject) replicasOn(selected []karmada.Candidate) (sum int64) {
	for _, c := range selected {
		sum += int64(s.current[c.Name])
	}
	return sum
}

func (s *subject) roomOn(selected []karmada.Candidate, ceilings map[string]int32) (sum int64) {
	for _, c := range selected {
		room := c.AvailableReplicas(s.Binding) + int64(max(s.running[c.Name], s.current[c.Name]))
		if c.UnlimitedRoom {
			room = int64(s.Binding.Replicas)
		}
		sum += min(room, capIn(ceilings, c.Name).or(room))
	}
	return sum
}

// policyFields returns what the placement says about each selected cluster: its tier and its static weight.
// As in Karmada, a cluster that no rule matches has the weight 0, unless no selected cluster has a weight.
func (s *subject) policyFields(selected []karmada.Candidate) func(karmada.Candidate) fields {
	isWeighted := s.Scheduler.Placement().Strategy() == karmada.StaticWeight &&
		slices.ContainsFunc(selected, func(c karmada.Candidate) bool { return c.Weight > 0 })
	return func(c karmada.Candidate) (f fields) {
		if isWeighted && c.Weight != 1 {
			f.weight = some(c.Weight)
		}
		if c.Tier > 0 {
			f.tier = some(c.Tier)
		}
		return f
	}
}
