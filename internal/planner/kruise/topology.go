package kruise

import (
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// topology is a UnitedDeployment with one scenario applied to it.
type topology struct {
	*unit
	schedule scheduleStrategy
	total    int32
	// subsets is those that the scenario does not remove.
	subsets []subset
	// previous is the replicas of each subset in the first plan, or else in the manifests. It is nil if unknown.
	previous map[string]int32
}

func (u *unit) inScenario(s *fleet.Scenario) *topology {
	t := &topology{unit: u, schedule: u.spec.Topology.ScheduleStrategy, total: u.spec.Replicas, previous: u.current}
	if total, scaled := s.Scale[u.object.Key]; scaled {
		t.total = total
	}
	for _, sub := range u.spec.Topology.Subsets {
		if !s.Removed(sub.Name) {
			t.subsets = append(t.subsets, sub)
		}
	}
	if before := s.Before(systemName, u.object.Key); before != nil {
		t.previous = map[string]int32{}
		for _, target := range before.GetTargets() {
			t.previous[target.GetName()] = target.GetReplicas()
		}
	}
	if u.replacesWorkloadsOf(u.storedBefore(s)) {
		t.previous = map[string]int32{}
	}
	return t
}

// split gives the item its targets and notes, or its error.
func (t *topology) split(item *fleet.Item, explain bool) error {
	item.Error = t.validate()
	item.RemovedOnError = len(t.spec.Topology.Subsets) == 0
	if item.GetError() != nil {
		return nil
	}
	req, reason := t.request()
	req.Explain = explain
	reply, err := replicas.Split(req)
	if err != nil {
		fields := refusal.From(err).Fields
		if len(fields) == 0 {
			return err
		}
		item.Error = t.toManifestError(fields[0])
		for _, field := range fields[1:] {
			item.Warnings = append(item.Warnings, t.toManifestError(field))
		}
		return nil
	}
	for _, target := range reply.GetTargets() {
		item.Targets = append(item.Targets, &umpirev1.PlanTarget{
			Name: target.GetName(), Replicas: &target.Replicas, Error: t.subsetErrors[target.GetName()],
		})
	}
	log := &notes.Log{Explaining: explain, Warnings: reply.GetWarnings()}
	log.Explainf(strategyChosen, "", "%s; the total is %d.", reason, t.total)
	log.Explanation = append(log.Explanation, reply.GetExplanation()...)
	t.warnUnknownState(req, reply, log)
	item.AddNotes(log)
	return nil
}

// request returns the split of a valid topology, and the reason for its strategy.
func (t *topology) request() (req *umpirev1.SplitReplicasRequest, reason string) {
	req = &umpirev1.SplitReplicasRequest{Subject: t.object.String(), Replicas: &t.total}
	for _, sub := range t.subsets {
		// A valid topology sets only the amounts that its strategy reads.
		req.Targets = append(req.Targets, &umpirev1.Target{
			Name: sub.Name, Replicas: sub.Replicas, Min: sub.MinReplicas, Max: sub.MaxReplicas,
		})
	}
	switch {
	case t.schedule.isAdaptive():
		req.Strategy = &umpirev1.SplitReplicasRequest_Adaptive{
			Adaptive: &umpirev1.Adaptive{Reserve: t.schedule.reservesPods()},
		}
		for _, target := range req.GetTargets() {
			t.addPodState(target)
		}
		return req, "The schedule strategy is Adaptive, so subsets fill in order as far as they can schedule pods"
	case slices.ContainsFunc(t.subsets, subset.hasMinOrMax):
		req.Strategy = &umpirev1.SplitReplicasRequest_Fill{Fill: &umpirev1.Fill{}}
		return req, "A subset has minReplicas or maxReplicas, so subsets fill in order"
	default:
		req.Strategy = &umpirev1.SplitReplicasRequest_Even{Even: &umpirev1.Even{}}
		for _, target := range req.GetTargets() {
			target.Current = t.previous[target.GetName()]
		}
		return req, "No subset has minReplicas or maxReplicas, so those without a pin share equally"
	}
}

func (t *topology) addPodState(target *umpirev1.Target) {
	st := t.statuses[target.GetName()]
	target.Current = t.previous[target.GetName()]
	if !t.schedule.reservesPods() {
		target.Ready = st.ReadyReplicas
		target.Unschedulable = st.isUnschedulable()
		return
	}
	target.Reserved = st.ReservedPods
	target.Unschedulable = st.ReservedPods > 0
	target.Recovering = st.isUnschedulable() && st.ReservedPods == 0
	if target.GetUnschedulable() || target.GetRecovering() {
		// The split counts current minus reserved as running pods. A first plan starts no pods,
		// so both numbers must come from the manifests. Otherwise the plan shows a false move.
		target.Current = t.current[target.GetName()]
	}
}

// warnUnknownState warns if the answer may depend on state that the manifests do not show.
func (t *topology) warnUnknownState(
	req *umpirev1.SplitReplicasRequest, reply *umpirev1.SplitReplicasResponse, log *notes.Log,
) {
	if req.GetEven() != nil && t.previous == nil && t.isUneven(reply) {
		log.Warnf(currentUnknown, "", "The subsets cannot share equally, and the extra replicas go to those that "+
			"have the most now. No child workloads or status are given, so this is the split of a new UnitedDeployment.")
	}
	if req.GetAdaptive() != nil && len(t.statuses) == 0 && len(t.subsets) > 1 && t.total > 0 {
		log.Warnf(podStateUnknown, "", "Adaptive depends on the state of the pods, but status.subsetStatuses is not "+
			"given. Every subset counts as schedulable with no pod ready.%s", t.describeIfReady(reply))
	}
}

// isUneven reports whether the subsets without a pin get different numbers of replicas.
func (t *topology) isUneven(reply *umpirev1.SplitReplicasResponse) bool {
	var counts []int32
	for i, target := range reply.GetTargets() {
		if !t.subsets[i].isPinned() {
			counts = append(counts, target.GetReplicas())
		}
	}
	return len(slices.Compact(counts)) > 1
}

// describeIfReady says how the reply would differ if all current replicas were ready. It is "" if it would not.
func (t *topology) describeIfReady(reply *umpirev1.SplitReplicasResponse) string {
	req, _ := t.request()
	for _, target := range req.GetTargets() {
		target.Ready = target.GetCurrent()
	}
	ifReady, err := replicas.Split(req)
	if err != nil {
		return ""
	}
	var changes []string
	for i, target := range ifReady.GetTargets() {
		if target.GetReplicas() != reply.GetTargets()[i].GetReplicas() {
			changes = append(changes, prose.Clip(target.GetName())+" would get "+prose.Count(target.GetReplicas(), "replica"))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return " If the current replicas are ready, " + prose.List(changes) + "."
}
