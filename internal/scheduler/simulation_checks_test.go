package scheduler_test

import (
	"slices"
	"time"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

func sumOf(replicas map[string]int32) (sum int32) {
	for _, n := range replicas {
		sum += n
	}
	return sum
}

// isRefused reports whether its annotation is bad, or cannot be used with its strategy.
func (a *app) isRefused() bool {
	isWeighted := a.placement.strategy == karmada.StaticWeight || a.placement.strategy == karmada.DynamicWeight
	return a.settings().isBad || a.settings().text != "" && !isWeighted
}

func (a *app) readsRoom() bool {
	strategy := a.placement.strategy
	return a.settings().text != "" || strategy == karmada.DynamicWeight || strategy == karmada.Aggregated
}

// live returns spec.clusters without the clusters that are being deleted.
func (s *simulation) live(a *app) map[string]int32 {
	live := map[string]int32{}
	for name, n := range a.Counts() {
		if !s.hub.Member(name).Deleting {
			live[name] = n
		}
	}
	return live
}

func (s *simulation) checkWrite(a *app, w scheduler.Write) {
	if !a.Ours {
		s.failf(a, "it is another scheduler's")
	}
	if changesClusters(w) && s.isSettled(a) {
		s.failf(a, "it moves, although nothing has asked for that")
	}
	next := a.Counts()
	if w.Spec != nil {
		next = karmada.ReplicasByCluster(w.Spec.Clusters)
		s.checkGains(a, next)
		s.checkLosses(a, next, w.Spec)
	}
	if w.Status != nil && w.Status.Complete {
		s.checkComplete(a, w, next)
	}
}

// isSettled reports whether a binding must stay as it is, whatever happens to the other clusters and bindings.
func (s *simulation) isSettled(a *app) bool {
	r := scheduler.ReadRecord(a.RecordText)
	if r == nil || r.Goal != nil || r.Growth != nil || len(r.Caps) > 0 || r.Outcome.Reason != scheduler.Success {
		return false
	}
	isAnswered := a.Status.ObservedGeneration == a.Generation && len(s.live(a)) == len(a.Clusters)
	isDivided := a.Replicas > 0 && a.placement.strategy != karmada.Duplicated
	return isAnswered && isDivided && s.hasNoReasonToMove(a, r.Inputs.Split)
}

// hasNoReasonToMove reports whether its annotation is the one that was decided for, and sets no bound or budget.
func (s *simulation) hasNoReasonToMove(a *app, decidedFor *string) bool {
	if decidedFor == nil {
		return a.settings().text == ""
	}
	isPlain := *decidedFor == "{}" && a.settings().text == "{}"
	return isPlain && s.hub.Options.MaxMoves == 0 && a.placement.region == ""
}

func (s *simulation) checkGains(a *app, next map[string]int32) {
	current := a.Counts()
	for name, n := range next {
		m := s.hub.Member(name)
		switch {
		case m == nil || m.Deleting:
			s.failf(a, "it lists %s, which is deleted", name)
		case a.isRefused() && n != current[name]:
			s.failf(a, "it changes although its annotation is refused")
		case n == 0 && a.API != hubmodel.ConfigMap && !a.Lists(name):
			s.failf(a, "it lists %s with no replicas", name)
		case !a.Lists(name) && (m.IsTainted() || a.IsEvictedFrom(name)):
			s.failf(a, "it goes to %s, which is tainted or evicts it", name)
		}
	}
}

// mayLose returns how many running replicas a patch may drop for a higher priority.
func (s *simulation) mayLose(a *app, patch *scheduler.SpecPatch) int32 {
	record := scheduler.ReadRecord(patch.Record)
	if record == nil {
		return 0
	}
	if len(record.Caps) > 0 {
		s.seen[capped]++
	}
	if !record.Outcome.GivesWay {
		return 0
	}
	s.seen[gaveWay]++
	if s.hub.Options.MaxMoves == 0 || a.settings().text == "{immovable: true}" {
		s.failf(a, "it gives way, which is not allowed")
	}
	isOutranked := slices.ContainsFunc(s.apps, func(other *app) bool { return other.Ours && other.Priority > a.Priority })
	if !s.hub.Options.Preempt || !isOutranked || a.DispatchSuspended {
		return 0
	}
	return s.hub.Options.MaxMoves - s.preempted
}

// checkLosses checks the first rule. A replica is protected once it is reported ready,
// but its replacement must be ready in truth, whatever the reports say.
func (s *simulation) checkLosses(a *app, next map[string]int32, patch *scheduler.SpecPatch) {
	mayLose := s.mayLose(a, patch)
	live := s.live(a)
	if a.API == hubmodel.ConfigMap && len(live) > 0 && len(next) == 0 {
		s.failf(a, "it is deleted everywhere")
	}
	var before, after, dropped int32
	for name, n := range live {
		protected := min(n, a.Ready(name), a.ReportedReady(name))
		before, after = before+protected, after+min(n, next[name], a.Ready(name))
		dropped += max(0, protected-next[name])
	}
	if a.API == hubmodel.Worker {
		before, after = sumOf(live), sumOf(next) // it reports no count, so room has to be enough
		s.checkSuspendedWorker(a, next)
	}
	needed := a.needsReady(next, scheduler.ReadRecord(patch.Record)) - s.crashedIn(a, next)
	if a.isAdopted && a.highestTotal > a.Replicas {
		needed = min(needed, before-(sumOf(live)-sumOf(next))) // the lower total may take ready ones first
	}
	if a.API == hubmodel.Deployment {
		needed = max(needed, a.Replicas) // nothing excuses fewer than the total: no crash, takeover or lower total
	}
	lost := min(before, needed) - after
	switch {
	case lost > mayLose:
		s.failf(a, "%d replicas were ready, and now %d are, for a total of %d", before, after, a.Replicas)
	case lost > 0:
		s.seen[preempted]++
		s.preempted += lost
	case dropped > 0 && a.highestTotal == a.Replicas && a.API == hubmodel.Deployment:
		s.seen[movedReady]++
	}
}

// crashedIn counts the replicas that stay and have crashed. A surplus need not wait for them.
func (s *simulation) crashedIn(a *app, next map[string]int32) (crashed int32) {
	for name, n := range next {
		crashed += min(s.hub.Member(name).Crashed(a.Binding), max(0, n-a.Ready(name)))
	}
	if record := scheduler.ReadRecord(a.RecordText); crashed > 0 && record != nil && record.Goal != nil {
		s.seen[movedWithCrash]++
	}
	return crashed
}

// needsReady returns how many replicas must be ready before others may go.
func (a *app) needsReady(next map[string]int32, record *scheduler.Record) int32 {
	needed := a.Replicas
	switch {
	case a.highestTotal > a.Replicas:
	case a.isAdopted && a.RecordText == "" && record != nil && record.Goal != nil:
		needed = max(needed, sumOf(*record.Goal)) // the replicas above the goal may be from a higher total
	default:
		needed = max(needed, sumOf(next)) // a surplus and a duplicate are replaced too
	}
	if a.API == hubmodel.Deployment {
		for name, n := range a.adopted {
			needed -= max(0, min(n, next[name])-a.Ready(name))
		}
	}
	return needed
}

// checkSuspendedWorker checks that it leaves no cluster on which it runs, while its replacements are held back.
func (s *simulation) checkSuspendedWorker(a *app, next map[string]int32) {
	if !a.DispatchSuspended || a.highestTotal > a.Replicas {
		return
	}
	var dropped, heldBack int32
	for name, n := range s.live(a) {
		if next[name] == 0 {
			dropped += min(n, a.Ready(name))
		}
	}
	for name, n := range next {
		heldBack += max(0, n-s.hub.Member(name).Pods(a.Binding))
	}
	if dropped > 0 && sumOf(next)-heldBack < a.Replicas {
		s.failf(a, "it drops %d running replicas, while %d are held back", dropped, heldBack)
	}
}

// checkComplete checks a write of the observed generation, on which Karmada ends a graceful eviction.
func (s *simulation) checkComplete(a *app, w scheduler.Write, next map[string]int32) {
	if w.Status.Reason != scheduler.Success || sumOf(next) < a.Replicas {
		s.failf(a, "the generation is observed for a partial result")
	}
	if !a.IsEvicting() || a.API != hubmodel.Deployment {
		return
	}
	s.seen[endedEviction]++
	for name, n := range next {
		if a.Ready(name) < n {
			s.failf(a, "the eviction may end, but only %d of %d replicas on %s are ready", a.Ready(name), n, name)
		}
	}
}

// checkRoom checks that the strategies which read room take no more than there truly is.
// The writes may be made in any order, so none may count on room that another gives up.
func (s *simulation) checkRoom(writes []scheduler.Write) {
	const slowestReport = 90 * time.Second
	if s.hub.Now.Before(s.recordDeletedAt.Add(slowestReport)) {
		return
	}
	taken := map[string]int64{}
	for _, w := range writes {
		a := s.app(w.Binding.Key)
		if w.Spec == nil || !a.readsRoom() {
			continue
		}
		for _, target := range w.Spec.Clusters {
			m := s.hub.Member(target.Name)
			if m == nil || target.Replicas <= m.Holds(a.Binding) {
				continue
			}
			taken[m.Name] += int64(target.Replicas-m.Holds(a.Binding)) * a.CPU()
			if taken[m.Name] > m.Room() {
				s.logWrite(a, w)
				s.failf(a, "%dm CPU are taken on %s, which has %dm", taken[m.Name], m.Name, m.Room())
			}
			if taken[m.Name] == m.Room() {
				s.seen[filledCluster]++
			}
		}
	}
}

// checkResult checks the hub at rest.
func (s *simulation) checkResult() {
	for _, a := range s.apps {
		switch {
		case !a.Ours:
		case len(s.live(a)) < len(a.Clusters):
			s.failf(a, "it keeps a cluster from being deleted")
		case !a.Policy.Found && a.RecordText == "":
			// Its policy went before it was decided.
		case a.isRefused():
			s.seen[refusedBadPolicy]++
			if a.Status.Reason == scheduler.Success {
				s.failf(a, "its annotation is not refused")
			}
		case a.Status.Reason == scheduler.Success:
			s.checkSuccess(a)
		default:
			s.checkFailure(a)
		}
	}
}

func (s *simulation) checkSuccess(a *app) {
	if a.Status.ObservedGeneration != a.Generation || a.Status.ScheduledAt.Before(a.TriggeredAt) {
		s.failf(a, "it has succeeded, but its status is behind: %+v", a.Status)
	}
	if a.Applied != string(a.Placement) {
		s.failf(a, "its applied placement is %s", a.Applied)
	}
	sum := sumOf(a.Counts())
	switch {
	case a.API == hubmodel.ConfigMap || a.placement.strategy == karmada.Duplicated:
		isWrong := func(t karmada.TargetCluster) bool { return t.Replicas != a.Replicas }
		if slices.ContainsFunc(a.Clusters, isWrong) {
			s.failf(a, "not every cluster has %d replicas", a.Replicas)
		}
	case sum > a.Replicas && a.settings().hasSurplus:
		s.seen[restedWithExtra]++
	case sum != a.Replicas:
		s.failf(a, "it has %d replicas, and should have %d", sum, a.Replicas)
	}
	s.checkClusters(a)
}

// checkClusters checks that a binding is only where its placement allows.
func (s *simulation) checkClusters(a *app) {
	if a.placement.maxClusters > 0 && len(a.Clusters) > a.placement.maxClusters {
		s.failf(a, "it is on more clusters than its spread constraint allows")
	}
	for name := range a.Counts() {
		// Karmada leaves divided replicas where they are when a label changes.
		if a.placement.region == "" && !slices.Contains(s.allowed(a), s.hub.Member(name)) {
			s.failf(a, "its placement does not allow %s", name)
		}
	}
}

// allowed returns the clusters that its placement allows. With terms, those are the clusters of the term that is in
// use after a success, and otherwise those of the last term, which is always tried.
func (s *simulation) allowed(a *app) []*hubmodel.Member {
	names := a.placement.names
	if a.placement.terms != nil {
		names = a.placement.terms[1]
		if a.Status.Reason == scheduler.Success && a.Status.Term == "term1" {
			names = a.placement.terms[0]
		}
	}
	return slices.DeleteFunc(slices.Clone(s.hub.Members), func(m *hubmodel.Member) bool {
		return m.Deleting || m.IsTainted() && !a.Lists(m.Name) || names != nil && !slices.Contains(names, m.Name) ||
			a.placement.region != "" && m.Label("region") != a.placement.region
	})
}

// checkFailure checks that a binding has not given up where there is room.
func (s *simulation) checkFailure(a *app) {
	allowed := s.allowed(a)
	if len(allowed) == 0 && (a.Replicas > 0 || a.API == hubmodel.ConfigMap) {
		return
	}
	if a.Replicas == 0 {
		s.failf(a, "it needs no room, but says %s", a.Status.Reason)
	}
	s.seen[restedShort]++
	if !a.settings().isBounded && a.placement.maxClusters == 0 {
		s.checkNoRoomIsLeft(a, allowed)
	}
}

func (s *simulation) checkNoRoomIsLeft(a *app, allowed []*hubmodel.Member) {
	var held, free, least int32 = 0, 0, a.Replicas
	for _, m := range allowed {
		fit := int32(m.Room() / a.CPU())
		if m.IsTainted() && a.settings().text != "" {
			fit = 0 // with the annotation it may stay there, but not grow
		}
		held, free, least = held+m.Holds(a.Binding), free+fit, min(least, m.Holds(a.Binding)+fit)
	}
	switch {
	case !a.readsRoom():
		if least == a.Replicas && a.placement.terms == nil { // these strategies take the first term, with room or not
			s.failf(a, "it says %s, but each of its clusters has room for all its replicas", a.Status.Reason)
		}
	case held+free >= a.Replicas:
		s.failf(a, "it says %s, but it holds %d replicas and %d more fit", a.Status.Reason, held, free)
	case a.settings().text != "" && a.placement.terms == nil && free > 0 && sumOf(a.Counts()) < a.Replicas:
		s.failf(a, "it lacks replicas, and %d more fit", free)
	}
}
