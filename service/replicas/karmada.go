package replicas

import (
	"cmp"
	"fmt"
	"strings"
)

func splitDuplicate(j *job) error {
	for i := range j.targets {
		t := &j.targets[i]
		if t.got = j.total; j.log.Explaining {
			j.explain(t, "DUPLICATED", "every target gets the whole total")
		}
	}
	return nil
}

func splitStaticWeight(j *job) error {
	parties := make([]party, 0, len(j.targets))
	for i := range j.targets {
		if t := &j.targets[i]; t.weight > 0 {
			parties = append(parties, party{target: t, weight: t.weight, hi: unbounded})
		}
	}
	basis := "weight"
	if len(parties) == 0 {
		basis = "equal weight, as none is above 0,"
		for i := range j.targets {
			parties = append(parties, party{target: &j.targets[i], weight: 1, hi: unbounded})
		}
	}
	why := j.handOut(parties, j.total, basis)
	if j.log.Explaining {
		for i := range j.targets {
			if t := &j.targets[i]; why[t] != "" {
				j.explain(t, "SHARE", "%s", why[t])
			} else {
				j.explain(t, "NO_WEIGHT", "its weight is 0")
			}
		}
	}
	return nil
}

// handOut adds n replicas to the parties' targets with Karmada's tie-break: to the
// one holding fewer, then by name. When explaining, it returns each one's reason.
func (j *job) handOut(parties []party, n int64, basis string) map[*target]string {
	direction, favoured := 1, "smallest"
	if key := j.req.GetKey(); key != "" && fnv1a(key)%2 == 1 {
		direction, favoured = -1, "greatest"
	}
	apportion(parties, n, func(a *target, aHeld int64, b *target, bHeld int64) int {
		if aHeld != bHeld {
			return cmp.Compare(aHeld, bHeld)
		}
		return direction * strings.Compare(a.GetName(), b.GetName())
	})
	for i := range parties {
		parties[i].target.got += parties[i].got
	}
	if !j.log.Explaining {
		return nil
	}
	var weight float64
	most := map[int64]int64{} // the most that any party of each weight got
	for _, p := range parties {
		weight, most[p.weight] = weight+float64(p.weight), max(most[p.weight], p.got)
	}
	why := make(map[*target]string, len(parties))
	for _, p := range parties {
		why[p.target] = fmt.Sprintf("by %s (%d) its share of %d is %s", basis, p.weight, n, decimal(float64(n)*float64(p.weight)/weight))
		if p.got < most[p.weight] {
			why[p.target] += fmt.Sprintf(", and with this key a tie goes to the %s name", favoured)
		}
	}
	return why
}
