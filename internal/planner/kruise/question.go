package kruise

import (
	"slices"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// question is a UnitedDeployment as one scenario leaves it.
type question struct {
	*unit
	schedule   schedule
	explaining bool
	total      int32
	subsets    []subset
	// places is each subset's index in the manifest.
	places []int
	// counts is the current state, or nil if it is unknown.
	counts map[string]int32
}

func (u *unit) question(s *fleet.Scenario) *question {
	q := &question{unit: u, schedule: u.spec.Topology.ScheduleStrategy, explaining: s.Explain, total: 1, counts: u.current}
	if total, ok := s.Scale[u.object.Key]; ok {
		q.total = total
	} else if u.spec.Replicas != nil {
		q.total = *u.spec.Replicas
	}
	for i, sub := range u.spec.Topology.Subsets {
		if !s.Removed(sub.Name) {
			q.subsets, q.places = append(q.subsets, sub), append(q.places, i)
		}
	}
	if before := s.Before(system, u.object.Key); before != nil {
		q.counts = make(map[string]int32, len(before.GetTargets()))
		for _, t := range before.GetTargets() {
			q.counts[t.GetName()] = t.GetReplicas()
		}
	}
	return q
}

func pinned(s subset) bool { return s.Replicas != nil }

func bounded(s subset) bool { return s.MinReplicas != nil || s.MaxReplicas != nil }

func (q *question) request() *umpirev1.SplitReplicasRequest {
	req := &umpirev1.SplitReplicasRequest{Subject: q.object.String(), Explain: q.explaining, Replicas: &q.total}
	for _, sub := range q.subsets {
		// Once admitted, a topology sets only the amounts that its strategy reads.
		req.Targets = append(req.Targets, &umpirev1.Target{Name: sub.Name, Replicas: sub.Replicas, Min: sub.MinReplicas, Max: sub.MaxReplicas})
	}
	switch {
	case q.schedule.adaptive():
		req.Strategy = &umpirev1.SplitReplicasRequest_Adaptive{Adaptive: &umpirev1.Adaptive{Reserve: q.schedule.reserves()}}
		for _, t := range req.GetTargets() {
			q.addPodState(t)
		}
	case slices.ContainsFunc(q.subsets, bounded):
		req.Strategy = &umpirev1.SplitReplicasRequest_Fill{Fill: &umpirev1.Fill{}}
	default:
		req.Strategy = &umpirev1.SplitReplicasRequest_Even{Even: &umpirev1.Even{}}
		for _, t := range req.GetTargets() {
			t.Current = q.counts[t.GetName()]
		}
	}
	return req
}

func (q *question) addPodState(t *umpirev1.Target) {
	pods := q.pods[t.GetName()]
	t.Current = q.counts[t.GetName()]
	if !q.schedule.reserves() {
		t.Ready, t.Unschedulable = pods.ReadyReplicas, pods.unschedulable()
		return
	}
	t.Reserved, t.Unschedulable = pods.ReservedPods, pods.ReservedPods > 0
	t.Recovering = pods.unschedulable() && pods.ReservedPods == 0
	if t.GetUnschedulable() || t.GetRecovering() {
		// Current less reserved is how many pods run there. A first plan starts
		// none, so its count beside the status's reserved pods would invent a move.
		t.Current = q.current[t.GetName()]
	}
}

func (q *question) explain(log *notes.Log) {
	if !log.Explaining {
		return
	}
	how := "No subset has minReplicas or maxReplicas, so those without a pin share equally"
	switch {
	case q.schedule.adaptive():
		how = "The schedule strategy is Adaptive, so subsets fill in order as far as they can schedule pods"
	case slices.ContainsFunc(q.subsets, bounded):
		how = "A subset has minReplicas or maxReplicas, so subsets fill in order"
	}
	log.Explainf("STRATEGY", "", "%s; the total is %d.", how, q.total)
}

// warnAssumed says where state that the manifests lack could change the answer.
func (q *question) warnAssumed(reply *umpirev1.SplitReplicasResponse, log *notes.Log) {
	switch {
	case !q.schedule.adaptive():
		if q.counts == nil && !slices.ContainsFunc(q.subsets, bounded) && q.hasOddReplica(reply) {
			log.Warnf("CURRENT_UNKNOWN", "", "The subsets cannot share equally, and what is over goes to those that have most now; with no child workloads or status given, this is the split of a new UnitedDeployment.")
		}
	case len(q.pods) == 0 && len(q.subsets) > 1 && q.total > 0:
		log.Warnf("POD_STATE_UNKNOWN", "", "Adaptive goes by the pods' state, but status.subsetStatuses is not given, so every subset counts as schedulable with no pod ready%s.", q.ifReady(reply))
	}
}

func (q *question) hasOddReplica(reply *umpirev1.SplitReplicasResponse) bool {
	var shares []int32
	for i, t := range reply.GetTargets() {
		if !pinned(q.subsets[i]) {
			shares = append(shares, t.GetReplicas())
		}
	}
	return len(slices.Compact(shares)) > 1
}

// ifReady names the subsets whose count would differ if the current replicas were all ready.
func (q *question) ifReady(reply *umpirev1.SplitReplicasResponse) string {
	req := q.request()
	req.Explain = false
	for _, t := range req.GetTargets() {
		t.Ready = t.GetCurrent()
	}
	other, err := replicas.Split(req)
	if err != nil {
		return ""
	}
	var differ []string
	for i, t := range other.GetTargets() {
		if t.GetReplicas() != reply.GetTargets()[i].GetReplicas() {
			differ = append(differ, prose.Clip(t.GetName())+" would get "+prose.Count(t.GetReplicas(), "replica"))
		}
	}
	if len(differ) == 0 {
		return ""
	}
	return "; if the current replicas are ready, " + prose.List(differ)
}
