package policysplit

import (
	"maps"
	"math"
	"slices"

	"github.com/umpire/umpire/internal/karmada"
)

// maxRetries is how often a job stays under a term that has failed.
const maxRetries = 2

// maxRounds lets every job try all its terms, and bounds the chains in which one job's move makes another's term fail.
func maxRounds(jobs []*job) int {
	terms := 0
	for _, j := range jobs {
		terms = max(terms, 1+len(j.untried))
	}
	return (2+maxRetries)*terms + 1
}

// chooseNextTerm goes to the next term that selects clusters, and reports whether there is one.
func (f *fleet) chooseNextTerm(j *job) bool {
	for len(j.untried) > 0 {
		term := j.untried[0]
		j.untried = j.untried[1:]
		selected, failure := f.selectBesideOthers(j, term)
		if failure == nil {
			j.choice, j.retries = f.newChoice(j.subject, term, selected), 0
			return true
		}
		failure.Term = term.Name
		j.failures = append(j.failures, failure)
	}
	return false
}

// selectBesideOthers selects a job's clusters. Spread constraints prefer those with the most room. So they do not see
// the room that earlier jobs are likely to take, or else all jobs would select the same few clusters.
func (f *fleet) selectBesideOthers(j *job, term *karmada.Term) ([]karmada.Candidate, *karmada.Failure) {
	if !j.hasSpread() {
		return j.selectClusters(term, j.caps, j.caps)
	}
	f.expected.takeReplicas(j, j.expected)
	j.expected = nil
	needs := j.Binding.Needs()
	ceilings := f.ceilingsOf(j)
	caps := maps.Clone(ceilings)
	for i, c := range f.clusters {
		if len(f.expected[i]) > 0 && !c.UnlimitedRoom {
			more := replicasBeside(f.room[i], f.expected[i], needs)
			caps[c.Name] = j.capacityWith(c.Name, some(int32(more))).atMost(capIn(ceilings, c.Name)).value
		}
	}
	selected, failure := j.selectClusters(term, caps, ceilings)
	if failure != nil {
		return nil, failure
	}
	more := map[int]int64{}
	for _, c := range selected {
		i := f.index[c.Name]
		more[i] = replicasBeside(f.room[i], f.expected[i], needs)
	}
	j.expected = shareOut(int64(j.Binding.Replicas)-j.replicasOn(selected), more)
	for i, n := range j.expected {
		f.expected[i].AddReplicas(j.request(), n)
	}
	return selected, nil
}

// ceilingsOf returns a job's caps, lowered to the ceilings of its settings. Room above those is of no use to it.
func (f *fleet) ceilingsOf(j *job) map[string]int32 {
	if len(j.Settings.entries) == 0 {
		return j.caps
	}
	ceilings := maps.Clone(j.caps)
	for i, given := range f.fieldsOf(j.Settings) {
		t := j.resolve(f.clusters[i], given)
		_, ceiling := t.Bounds()
		if ceiling < int64(j.Binding.Replicas) {
			ceilings[t.Name] = some(int32(ceiling)).atMost(j.capOn(t.Name)).value
		}
	}
	return ceilings
}

// shareOut spreads replicas over clusters in proportion to their room, as far as they fit.
func shareOut(replicas int64, room map[int]int64) map[int]int64 {
	var roomLeft int64
	for _, n := range room {
		roomLeft += n
	}
	shares := map[int]int64{}
	replicas = min(replicas, roomLeft)
	for _, i := range slices.Sorted(maps.Keys(room)) {
		if replicas > 0 && room[i] > 0 {
			shares[i] = replicas * room[i] / roomLeft
			replicas -= shares[i]
			roomLeft -= room[i]
		}
	}
	return shares
}

// hasFailed reports whether its term leaves replicas unplaced.
// Replicas that a higher priority stops are no reason to move all the others.
func (j *job) hasFailed() bool {
	return !j.isSettled && j.result.GetUnplaced() > j.result.GetPreempted()
}

// changeTerms gives another choice to the jobs whose terms have failed, and reports whether it changed any.
func (f *fleet) changeTerms(jobs []*job) (changed bool) {
	staying, leaving := f.sortFailed(jobs)
	for _, j := range leaving {
		changed = f.leaveTerm(j) || changed
	}
	if changed {
		for _, j := range staying {
			j.retries++
		}
		return true
	}
	for _, j := range staying {
		changed = f.leaveTerm(j) || changed
	}
	return changed
}

// leaveTerm goes to the next term, or to the best one if all have failed. It reports whether the choice changed.
func (f *fleet) leaveTerm(j *job) bool {
	tried := j.choice
	if j.best == nil || j.result.GetUnplaced() < j.bestUnplaced {
		j.best, j.bestUnplaced = tried, j.result.GetUnplaced()
	}
	if !f.chooseNextTerm(j) {
		j.choice, j.isSettled = j.best, true
	}
	return j.choice != tried
}

// sortFailed finds the failed jobs that would probably fit if the other failed jobs left. Equals share scarce room,
// so all of them can fail a term that has room for most. The next round checks this estimate.
func (f *fleet) sortFailed(jobs []*job) (staying, leaving []*job) {
	var failed, others []*job
	for _, j := range jobs {
		if j.hasFailed() && (len(j.untried) > 0 || j.best != nil) {
			failed = append(failed, j)
		} else {
			others = append(others, j)
		}
	}
	if len(failed) == 0 {
		return nil, nil
	}
	spare := f.spare(jobs)
	spare.add(f.sum(others, currentOf))
	spare.take(f.sum(others, placedOf))
	for _, j := range failed {
		if j.retries < maxRetries && len(j.result.GetWaitsFor()) > 0 && f.takeAll(j, spare) {
			staying = append(staying, j)
		} else {
			leaving = append(leaving, j)
		}
	}
	return staying, leaving
}

// takeAll takes the room for all of a job's missing replicas, if its clusters have it. It reports whether they do.
func (f *fleet) takeAll(j *job, spare ledger) bool {
	needs := j.Binding.Needs()
	missing := int64(j.Binding.Replicas)
	more := map[int]int64{}
	var sum int64
	for i, given := range j.choice.all {
		t := j.resolve(f.clusters[i], given)
		_, ceiling := t.Bounds()
		missing -= min(t.Current, ceiling)
		room := replicasIn(spare[i], needs)
		if f.clusters[i].UnlimitedRoom {
			room = math.MaxInt32
		}
		if t.Weight > 0 && room > 0 && ceiling > t.Current {
			more[i] = min(room, ceiling-t.Current)
			sum += more[i]
		}
	}
	if sum < missing {
		return false
	}
	spare.takeReplicas(j, shareOut(missing, more))
	return true
}
