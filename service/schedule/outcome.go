package schedule

import (
	"slices"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/solver"
	"github.com/umpire/umpire/internal/split"
)

// outcome compares the answer for one workload with what it asked for. It is valid until the next one is made.
// A slot is an index into the clusters that the workload may use.
type outcome struct {
	*job
	w       *workload
	name    string // for messages
	request solver.Amounts
	placed  *solver.Placement
	// targets has one for each slot, and unusable has the workload's other targets.
	targets    []split.Target
	unusable   []*target
	total, sum int64
	// limits is the workload's own bounds, as if every cluster had room. It leaves out the ceilings
	// that survive puts on domains, because those depend on the room.
	limits split.Limits
	// domainSums has a sum for each of limits.Domains, and worst is the index of the largest.
	domainSums []int64
	worst      int
	// domainMins has the min of each of limits.Domains, or 0.
	domainMins []int64
	// isWorstTied says that another domain is as large.
	isWorstTied bool
	// canSurvive is how many survivors its own bounds allow, up to minAvailable.
	canSurvive int64
	// blocked has the clusters where a missing replica could go if they had room, and waitsFor what they lack.
	blocked  []blockedCluster
	waitsFor []string
}

// blockedCluster is a cluster that has too little of a resource for one more replica.
type blockedCluster struct {
	cluster, resource int
	// isTooSmall says that a replica would not fit even if the cluster were empty.
	isTooSmall bool
}

func (j *job) newOutcome(i int) *outcome {
	w := &j.workloads[i]
	o := &outcome{
		job: j, w: w, name: prose.Clip(w.GetName()), request: j.problem.Workloads[i].Request,
		placed: &j.result.Workloads[i], targets: j.targetsOf(w), total: w.scale.Total,
	}
	for t := range w.allTargets {
		if !w.mayUse(t) {
			o.unusable = append(o.unusable, t)
		}
	}
	balanced := w.balanced
	if balanced.MinAvailable != nil {
		balanced.MinAvailable = new(int64(0))
	}
	req := split.Request{Total: o.total, Targets: o.targets}
	o.limits = balanced.Limits(req)
	o.addUp()
	o.findDomainMins()
	if balanced.MinAvailable != nil {
		o.canSurvive = *w.balanced.MinAvailable
	}
	if o.survivors() < o.canSurvive {
		o.canSurvive = w.balanced.Limits(req).Survivors
	}
	o.findBlocked()
	return o
}

func (o *outcome) addUp() {
	o.domainSums = make([]int64, len(o.limits.Domains))
	for slot, replicas := range o.placed.Replicas {
		o.sum += replicas
		if len(o.domainSums) > 0 {
			o.domainSums[o.limits.DomainOf[slot]] += replicas
		}
	}
	if len(o.domainSums) > 0 {
		o.worst = slices.Index(o.domainSums, slices.Max(o.domainSums))
		o.isWorstTied = slices.Contains(o.domainSums[o.worst+1:], o.domainSums[o.worst])
	}
}

func (o *outcome) findDomainMins() {
	mins := make(map[string]int64, len(o.w.balanced.Domains))
	for _, d := range o.w.balanced.Domains {
		mins[d.Name] = d.Min
	}
	o.domainMins = make([]int64, len(o.limits.Domains))
	for d, domain := range o.limits.Domains {
		o.domainMins[d] = mins[domain.Name]
	}
}

// isBelowOwnFloor reports whether a domain lacks replicas that its own min asks for, and its own bounds allow.
func (o *outcome) isBelowOwnFloor(d int) bool {
	return o.domainSums[d] < min(o.domainMins[d], o.limits.Domains[d].Floor)
}

// survivors is how many replicas are left after the worst loss of a domain. It has a meaning only with survive.
func (o *outcome) survivors() int64 {
	if len(o.domainSums) == 0 {
		return 0
	}
	return o.sum - o.domainSums[o.worst]
}

// wantsMore reports whether one more replica in a slot would help, and would be within the workload's own bounds.
func (o *outcome) wantsMore(slot int) bool {
	replicas, own := o.placed.Replicas[slot], o.limits.Targets[slot]
	if replicas >= own.Ceiling {
		return false
	}
	helps := o.sum < o.limits.Sum || replicas < own.Floor
	if len(o.domainSums) == 0 {
		return helps
	}
	d := o.limits.DomainOf[slot]
	sum, domain := o.domainSums[d], o.limits.Domains[d]
	helpsSurvive := o.survivors() < o.canSurvive && sum < o.canSurvive && (d != o.worst || o.isWorstTied)
	return replicas < own.Floor || o.isBelowOwnFloor(d) || sum < domain.Ceiling && (helps || helpsSurvive)
}

// findBlocked sets o.blocked and o.waitsFor.
func (o *outcome) findBlocked() {
	var lacks []bool
	for slot, c := range o.w.clusters {
		if !o.wantsMore(slot) {
			continue
		}
		if lacks == nil {
			lacks = make([]bool, len(o.request))
		}
		// Of a cluster that is too small, only what it is too small for is worth naming.
		if !o.block(c, lacks, true) {
			o.block(c, lacks, false)
		}
	}
	for r, isLacking := range lacks {
		if isLacking {
			o.waitsFor = append(o.waitsFor, o.resources[r].name)
		}
	}
}

// block marks the resources that a cluster lacks for one more replica, and reports whether there are any.
func (o *outcome) block(c int, lacks []bool, asIfEmpty bool) bool {
	isBlocked := false
	for r, need := range o.request {
		var taken wideSum
		if !asIfEmpty {
			taken = o.usage[c].after[r]
		}
		taken.add(1, need)
		if need == 0 || !o.isOver(c, r, taken) {
			continue
		}
		if !isBlocked {
			o.blocked = append(o.blocked, blockedCluster{c, r, asIfEmpty})
		}
		isBlocked = true
		lacks[r] = true
	}
	return isBlocked
}
