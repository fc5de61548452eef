package kubeadmiral

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// warnOfScheduler warns if the scenario changes what KubeAdmiral's scheduler reads, since the plan does not run it.
func (u *unit) warnOfScheduler(s *fleet.Scenario, removed []string, log *notes.Log) {
	if schedulerEntry(u.spec.GetPlacements()) == nil {
		return
	}
	if len(removed) > 0 {
		log.Warnf(notRescheduled, "", "KubeAdmiral's scheduler is not modelled, so no cluster replaces %s in this plan. "+
			"Its policy may choose one.", prose.List(removed))
		return
	}
	before := s.Before(systemName, u.object.Key)
	if before == nil {
		return
	}
	old, _ := before.State.(*unit)
	if old == nil || old == u {
		return
	}
	const consequence = "KubeAdmiral's scheduler is not modelled, so the plan keeps what it chose before."
	if !maps.EqualFunc(u.members, old.members, member.schedulesLike) {
		log.Warnf(notRescheduled, "", "The FederatedClusters change. %s", consequence)
	} else if u.keepsSharesOf(old) && !jsontree.Equal(u.templateReplicas(), old.templateReplicas()) {
		log.Warnf(notRescheduled, "", "The template's replicas change. %s", consequence)
	}
}

func (u *unit) templateReplicas() *jsontree.Node {
	return replicasOf(u.object.Tree.Get("spec", "template"))
}

// keepsSharesOf reports whether the scheduler has divided the replicas, and its patches are still the old ones.
func (u *unit) keepsSharesOf(old *unit) bool {
	shares := schedulerEntry(u.spec.GetOverrides())
	return shares != nil && proto.Equal(shares, schedulerEntry(old.spec.GetOverrides()))
}

// schedulerEntry returns the scheduler's placement or overrides, or nil.
func schedulerEntry[Entry interface{ GetController() string }](entries []Entry) (found Entry) {
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.GetController() == schedulerController })
	if i >= 0 {
		found = entries[i]
	}
	return found
}
