package bounds

import (
	"cmp"

	"github.com/umpire/umpire/internal/split"
)

// DomainOf returns the name of a target's domain.
func DomainOf(t *split.Target) string { return cmp.Or(t.Domain, t.Name) }

// DomainSum is the sums of the floors and of the ceilings of one domain's targets.
type DomainSum struct {
	split.Range
	// Targets counts them.
	Targets int
}

// SumDomains returns a sum for each of the domains, before any option of balanced changes the targets' bounds.
func SumDomains(domains []split.Domain, targets []split.Target) []DomainSum {
	indexOf := make(map[string]int, len(domains))
	for i := range domains {
		indexOf[domains[i].Name] = i
	}
	sums := make([]DomainSum, len(domains))
	for i, limits := range (split.Balanced{}).Limits(split.Request{Targets: targets}).Targets {
		d, listed := indexOf[DomainOf(&targets[i])]
		if listed {
			sums[d].Floor += limits.Floor
			sums[d].Ceiling += limits.Ceiling
			sums[d].Targets++
		}
	}
	for i := range sums {
		sums[i] = sums[indexOf[domains[i].Name]] // a repeated name is refused, but not as an empty domain
	}
	return sums
}

// Survivors returns how many replicas are left after the worst loss of one domain, and that domain's name.
// Of equal domains it names the first in the order of names.
func Survivors(targets []split.Target, assigned []int64) (survivors int64, worst string) {
	sums := map[string]int64{}
	var all, largest int64
	for i, replicas := range assigned {
		if replicas == 0 {
			continue
		}
		name := DomainOf(&targets[i])
		sum := sums[name] + replicas
		sums[name] = sum
		all += replicas
		if sum > largest || sum == largest && name < worst {
			largest, worst = sum, name
		}
	}
	return all - largest, worst
}
