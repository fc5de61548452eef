package split

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// explainNested gives the reasons for the best answer, whose shares are sorted by class.
//
// If a bound or a weight decides a domain's sum, its targets share that sum. All other targets share the rest.
func (b Balanced) explainNested(n *nested, best []share) {
	sums := make([]int64, len(n.limits.Domains))
	var weights float64
	for _, f := range n.limits.facts {
		weights += float64(f.Weight)
	}
	pools := make([][]share, len(sums))
	if len(sums) > 0 {
		for _, s := range best {
			d := n.limits.DomainOf[s.index]
			sums[d] += s.assigned
			pools[d] = append(pools[d], s)
		}
	}
	// Reasons must describe the bounds that hold, so they read the targets as Elastic leaves them.
	adjusted := n.job
	adjusted.Targets = b.adjustedTargets(n)
	causes := make([]reason, len(sums))
	for d, pool := range pools {
		causes[d] = n.limits.domainReason(d, sums[d], weights)
		if causes[d].code == "" {
			continue
		}
		adjusted.explainShares(pool, "in domain "+n.limits.Domains[d].Name)
		for _, s := range pool {
			if !n.Targets[s.index].isDraining() || s.assigned > s.floor {
				n.reasons[s.index].addCause(causes[d])
			}
		}
	}
	rest := slices.DeleteFunc(slices.Clone(best), func(s share) bool {
		return len(causes) > 0 && causes[n.limits.DomainOf[s.index]].code != ""
	})
	scope := ""
	if len(rest) < len(best) {
		scope = "in the domains that are not at a bound"
	}
	adjusted.explainShares(rest, scope)
	if b.Elastic {
		for _, s := range best {
			n.explainElastic(s)
		}
	}
	b.explainMoveBudget(&n.job, best)
	if b.MinAvailable != nil && len(sums) > 0 {
		n.explainSurvival()
	}
}

func (b Balanced) adjustedTargets(n *nested) []Target {
	if !b.Elastic {
		return n.Targets
	}
	targets := make([]Target, len(n.Targets))
	for i := range targets {
		targets[i] = n.Targets[i].elastic()
		if n.limits.ExcessFloors > 0 {
			targets[i].Min, targets[i].Pin = 0, NoPin
		}
	}
	return targets
}

// addCause adds what decided the replicas that the target shares. A bound of the target itself keeps its code.
func (r *reason) addCause(cause reason) {
	if r.code == codePinned {
		return
	}
	if r.code == codeShare {
		r.code = cause.code
	}
	r.text += "; " + cause.text
}

// domainReason says what decides a domain's sum. It is empty if only the domain's targets do.
func (l *bounds) domainReason(d int, sum int64, weights float64) reason {
	domain, f := l.Domains[d], l.facts[d]
	atCeiling := sum == domain.Ceiling && sum < min(f.targets.Ceiling, l.Sum)
	switch {
	case atCeiling && sum < f.ownCeiling:
		return reason{codeSurvivalLimit, fmt.Sprintf("%s may have at most %d, so that its loss leaves %d",
			domain.Name, sum, l.Survivors)}
	case atCeiling && l.ExcessFloors > 0:
		return reason{codeDomainAtCeiling, fmt.Sprintf("%s may have at most its floor of %d", domain.Name, sum)}
	case atCeiling && sum > f.Max:
		return reason{codeDomainAtCeiling, fmt.Sprintf("the max of %s is raised from %d to its floor of %d",
			domain.Name, f.Max, sum)}
	case atCeiling:
		return reason{codeDomainAtCeiling, fmt.Sprintf("%s is at its max of %d", domain.Name, sum)}
	case sum == domain.Floor && sum > f.targets.Floor:
		return reason{codeDomainAtFloor, fmt.Sprintf("%s is at its floor of %d", domain.Name, sum)}
	case l.isWeighted:
		return reason{codeDomainShare, fmt.Sprintf("domains share first, as tiers and bounds allow, "+
			"and %s has weight %d of %.0f", domain.Name, f.Weight, weights)}
	default:
		return reason{}
	}
}

// explainElastic adds what Elastic did to the bounds of a target.
func (n *nested) explainElastic(s share) {
	t := &n.Targets[s.index]
	r := &n.reasons[s.index]
	adjusted := t.elastic()
	switch {
	case n.limits.ExcessFloors > 0:
		cause := fmt.Sprintf("the floors add up to %d, above the total of %d, so elastic makes them ceilings",
			n.limits.ExcessFloors, n.Total)
		if s.assigned == s.ceiling && s.ceiling == adjusted.balancedRange().Floor {
			*r = reason{codeFloorsAboveTotal, fmt.Sprintf("its floor is %d; %s", s.ceiling, cause)}
		} else {
			r.addCause(reason{codeFloorsAboveTotal, cause})
		}
	case s.assigned > t.Max && t.Pin == NoPin:
		r.text += fmt.Sprintf("; elastic raises its max from %d to its min", t.Max)
	case s.assigned == t.Pin && (t.Pin > t.Max || t.Pin < t.Min):
		r.text += "; with elastic, a pin overrides min and max"
	}
}

// explainSurvival says which loss is the worst, and why any surplus is needed.
func (n *nested) explainSurvival() {
	l := &n.limits
	sums := make([]int64, len(l.Domains))
	for i, assigned := range n.assigned {
		sums[l.DomainOf[i]] += assigned
	}
	worst, highestFloor := 0, 0
	for d, domain := range l.Domains {
		if cmp.Or(cmp.Compare(sums[worst], sums[d]), cmp.Compare(domain.Name, l.Domains[worst].Name)) < 0 {
			worst = d
		}
		highest := l.Domains[highestFloor]
		if cmp.Or(cmp.Compare(highest.Floor, domain.Floor), cmp.Compare(domain.Name, highest.Name)) < 0 {
			highestFloor = d
		}
	}
	name := l.Domains[worst].Name
	*n.summary = append(*n.summary, notes.Newf(codeWorstLoss, name, "The worst loss is %s, which leaves %d of %s.",
		name, l.Sum-sums[worst], prose.Count(l.Sum, "replica")))
	if l.Sum <= max(n.Total, l.sumRanges().Floor) {
		return
	}
	// One replica fewer would need a limit that is lower by one.
	limit := l.Sum - l.Survivors - 1
	obstacle := fmt.Sprintf("the floor of %s is %d", l.Domains[highestFloor].Name, l.Domains[highestFloor].Floor)
	if l.Domains[highestFloor].Floor <= limit {
		var room int64
		for d := range l.Domains {
			room += min(l.lastingRoom(d), limit)
		}
		obstacle = fmt.Sprintf("then there is room for only %d", room)
	}
	*n.summary = append(*n.summary, notes.Newf(codeSurplusNeeded, "",
		"To keep %d after any loss takes %d more than the total of %d. With %d in all, no domain could have more "+
			"than %d, but %s.", l.Survivors, l.Sum-n.Total, n.Total, l.Sum-1, limit, obstacle))
}
