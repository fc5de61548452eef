package replicas

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// findLimits sets j.limits, if more than a target's own fields can bound it and the reply needs to know.
func (j *job) findLimits() {
	b := j.balanced
	if b.MinAvailable != nil || j.Explain && (b.Elastic || len(b.Domains) > 0) {
		j.limits = new(b.Limits(j.Request))
	}
}

func (j *job) warnAboutDomains() {
	for _, d := range bounds.LoweredDomains(j.balanced.Domains, j.Targets) {
		j.log.Warnf(bounds.FloorLowered, d.Name, "The domain %s asks for at least %d, but its targets can hold only %d.",
			d.Name, d.Min, d.Max)
	}
	wanted := j.balanced.MinAvailable
	if wanted != nil && j.limits.Survivors < *wanted {
		j.log.Warnf(bounds.CannotSurvive, "",
			"minAvailable is %d, but the other domains can keep only %s if the largest one is lost.",
			*wanted, prose.Count(j.limits.Survivors, "replica"))
	}
}

// addDomains sets the reply's domains and survivors, if the request uses domains.
func (j *job) addDomains(reply *umpirev1.SplitReplicasResponse) {
	if !j.namesDomain && len(j.balanced.Domains) == 0 && j.balanced.MinAvailable == nil {
		return
	}
	named := map[string]*umpirev1.DomainAssignment{}
	var largest int32
	for i := range j.Targets {
		t := &j.Targets[i]
		d := named[bounds.DomainOf(t)]
		if d == nil {
			d = &umpirev1.DomainAssignment{Name: bounds.DomainOf(t)}
			named[d.Name] = d
			reply.Domains = append(reply.Domains, d)
		}
		d.Targets = append(d.Targets, t.Name)
		d.Replicas += int32(j.result.Assigned[i]) // no domain gets more than the total
		largest = max(largest, d.Replicas)
	}
	slices.SortFunc(reply.Domains, func(a, b *umpirev1.DomainAssignment) int { return cmp.Compare(a.Name, b.Name) })
	if j.balanced.MinAvailable != nil {
		reply.Survivors = new(bounds.ToInt32(&j.log, j.result.Sum-int64(largest), "survivors"))
	}
}
