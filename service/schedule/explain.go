package schedule

import (
	"fmt"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
)

// explain says what a workload gets, why it gets no more, and why its running replicas stop.
func (o *outcome) explain() {
	if len(o.blocked) > 0 {
		o.explainRoom()
	}
	switch {
	case o.limits.Sum < o.total:
		o.explainOwnBounds()
	case len(o.blocked) > 0:
	case o.sum < o.total:
		o.log.Explainf(split.Unplaced, o.w.GetName(), "%s, although no resource ran out where more could go.", o.gets())
	default:
		o.explainPlaced()
	}
	// Each case above ends with a note on what the workload gets.
	o.log.Explanation[len(o.log.Explanation)-1].Message += o.describeOwnMoves()
	o.explainLeaving()
	o.explainStops()
}

// gets starts a sentence about the workload's count.
func (o *outcome) gets() string {
	if o.sum < o.total {
		return fmt.Sprintf("%s gets %d of %s", o.name, o.sum, prose.Count(o.total, "replica"))
	}
	return fmt.Sprintf("%s gets %s", o.name, prose.Count(o.sum, "replica"))
}

func (o *outcome) explainPlaced() {
	clusters := 0
	for _, replicas := range o.placed.Replicas {
		if replicas > 0 {
			clusters++
		}
	}
	text := o.gets() + " on " + prose.Count(clusters, "cluster")
	if o.sum > o.total {
		text += fmt.Sprintf(", %d more than its total", o.sum-o.total)
	}
	if o.w.balanced.MinAvailable != nil && o.sum > 0 {
		text += fmt.Sprintf(". Its worst loss is %s, which leaves %d", o.worstDomain(), o.survivors())
	}
	o.log.Explainf(codePlaced, o.w.GetName(), "%s.", text)
}

// explainRoom names the resources that ran out, and who holds them. Clusters that are too small come last.
func (o *outcome) explainRoom() {
	clusters := o.newDetails()
	for _, tooSmall := range []bool{false, true} {
		for _, b := range o.blocked {
			if b.isTooSmall == tooSmall {
				clusters.add(func() string { return o.describeBlocked(b) })
			}
		}
	}
	start := o.gets()
	if o.sum >= o.total {
		start += ", but a floor or survive needs more on other clusters"
	}
	o.log.Explainf(codeWaitsForRoom, o.w.GetName(), "%s%s.%s", start, o.cause(false), clusters.join("cluster"))
}

func (o *outcome) describeBlocked(b blockedCluster) string {
	r := o.resources[b.resource]
	name := prose.Clip(o.clusters[b.cluster].GetName())
	room := o.problem.Capacity[b.cluster][b.resource]
	need := r.describe(times(1, o.request[b.resource]))
	if b.isTooSmall {
		return fmt.Sprintf("%s offers %s %s, and a replica needs %s.",
			name, r.describe(times(1, room)), prose.Clip(r.name), need)
	}
	free := room - int64(o.usage[b.cluster].after[b.resource].low)
	return fmt.Sprintf("%s has %s %s free, and a replica needs %s; the rest is held by %s.",
		name, r.describe(times(1, free)), prose.Clip(r.name), need, o.describeHolders(b.cluster, b.resource))
}

// explainOwnBounds names the ceilings that add up to less than the total.
func (o *outcome) explainOwnBounds() {
	if len(o.targets) == 0 {
		cause := "its clusterAffinity selects no cluster"
		if len(o.clusters) == 0 {
			cause = "the request has no cluster"
		}
		o.log.Explainf(codeOwnBounds, o.w.GetName(), "%s: %s.", o.gets(), cause)
		return
	}
	ceilings := o.newDetails()
	capped := o.cappedDomains()
	for d, isCapped := range capped {
		domain := o.limits.Domains[d]
		if isCapped {
			ceilings.add(func() string {
				return fmt.Sprintf("In the domain %s its max is %d.", prose.Clip(domain.Name), domain.Ceiling)
			})
		}
	}
	for slot := range o.targets {
		if len(capped) == 0 || !capped[o.limits.DomainOf[slot]] {
			ceilings.add(func() string { return o.describeCeiling(slot) })
		}
	}
	o.log.Explainf(codeOwnBounds, o.w.GetName(), "%s: its own bounds allow at most %d on the %s that it may use.%s",
		o.gets(), o.limits.Sum, prose.Count(len(o.targets), "cluster"), ceilings.join("bound"))
}

// cappedDomains says for each domain whether its ceiling is below the sum of its targets' ceilings.
func (o *outcome) cappedDomains() []bool {
	capped := make([]bool, len(o.limits.Domains))
	sums := make([]int64, len(o.limits.Domains))
	for slot, d := range o.limits.DomainOf {
		sums[d] += o.limits.Targets[slot].Ceiling
		capped[d] = sums[d] > o.limits.Domains[d].Ceiling
	}
	return capped
}

func (o *outcome) describeCeiling(slot int) string {
	t := &o.targets[slot]
	_, ceiling := t.Bounds()
	if o.limits.Targets[slot].Ceiling < ceiling {
		return fmt.Sprintf("On %s it is draining (weight 0).", prose.Clip(t.Name))
	}
	return fmt.Sprintf("On %s %s.", prose.Clip(t.Name), t.DescribeCeiling())
}

func (o *outcome) explainLeaving() {
	clusters := o.newDetails()
	var leaving int64
	for _, t := range o.unusable {
		if t.fields.Current > 0 {
			leaving += t.fields.Current
			clusters.add(func() string {
				return fmt.Sprintf("It has %d on %s, but %s.", t.fields.Current, prose.Clip(t.fields.Name), t.whyUnusable())
			})
		}
	}
	if leaving > 0 {
		o.log.Explainf(bounds.MustLeave, o.w.GetName(), "%s must stop %s.%s",
			o.name, prose.Count(leaving, "running replica"), clusters.join("cluster"))
	}
}

// explainStops says who needed the room of the replicas that stop, or that the cluster could not hold them.
func (o *outcome) explainStops() {
	forOthers, forCapacity := o.newDetails(), o.newDetails()
	for _, stop := range o.placed.Stops {
		name := prose.Clip(o.clusters[stop.Cluster].GetName())
		if stop.OverCapacity {
			forCapacity.add(func() string { return fmt.Sprintf("It gives up %d on %s.", stop.Replicas, name) })
			continue
		}
		forOthers.add(func() string {
			return fmt.Sprintf("It gives up %d on %s for %s.", stop.Replicas, name, o.describeGainers(stop.Cluster))
		})
	}
	if forCapacity.count > 0 {
		o.log.Explainf(codeOverCapacity, o.w.GetName(), "%s runs on %s that cannot hold all current replicas.%s",
			o.name, prose.Count(forCapacity.count, "cluster"), forCapacity.join("cluster"))
	}
	if forOthers.count == 0 {
		return
	}
	code, text := codeMovedAside, "moves "+prose.Count(o.placed.MovedAside, "running replica")+" aside"
	if o.placed.Preempted > 0 {
		code, text = bounds.Preempted, "has "+prose.Count(o.placed.Preempted, "running replica")+" preempted"
	}
	if o.placed.Preempted > 0 && o.placed.MovedAside > 0 {
		text += fmt.Sprintf(", and moves %d aside", o.placed.MovedAside)
	}
	o.log.Explainf(code, o.w.GetName(), "%s %s.%s", o.name, text, forOthers.join("cluster"))
}
