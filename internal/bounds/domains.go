package bounds

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/split"
)

// DomainOf returns the name of a target's domain.
func DomainOf(t *split.Target) string { return cmp.Or(t.Domain, t.Name) }

// domainSum is the sums of the floors and of the ceilings of one domain's targets.
type domainSum struct {
	split.Range
	targetCount int
}

// sumDomains returns a sum for each of the domains, before any option of balanced changes the targets' bounds.
func sumDomains(domains []split.Domain, targets []split.Target) []domainSum {
	indexOf := make(map[string]int, len(domains))
	for i := range domains {
		indexOf[domains[i].Name] = i
	}
	sums := make([]domainSum, len(domains))
	for i, limits := range (split.Balanced{}).Limits(split.Request{Targets: targets}).Targets {
		d, listed := indexOf[DomainOf(&targets[i])]
		if listed {
			sums[d].Floor += limits.Floor
			sums[d].Ceiling += limits.Ceiling
			sums[d].targetCount++
		}
	}
	for i := range sums {
		sums[i] = sums[indexOf[domains[i].Name]] // a repeated name is refused, but not as an empty domain
	}
	return sums
}

// LoweredDomains returns the domains whose targets cannot hold their Min. Each one's Max is what they can hold.
func LoweredDomains(domains []split.Domain, targets []split.Target) []split.Domain {
	if !slices.ContainsFunc(domains, func(d split.Domain) bool { return d.Min > 0 }) {
		return nil
	}
	var lowered []split.Domain
	for i, sum := range sumDomains(domains, targets) {
		d := domains[i]
		if d.Min > sum.Ceiling {
			d.Max = sum.Ceiling
			lowered = append(lowered, d)
		}
	}
	return lowered
}
