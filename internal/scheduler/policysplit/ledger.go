package policysplit

import "github.com/umpire/umpire/internal/capacity"

// ledger has an amount of each resource for each cluster.
type ledger []capacity.Amounts

func (f *fleet) newLedger() ledger {
	l := make(ledger, len(f.clusters))
	for i := range l {
		l[i] = capacity.Amounts{}
	}
	return l
}

// sum adds up what some replicas of the jobs take, on the clusters where they may stay.
func (f *fleet) sum(jobs []*job, replicasOf func(*job) map[string]int32) ledger {
	l := f.newLedger()
	for _, j := range jobs {
		for name, n := range replicasOf(j) {
			i, exists := f.index[name]
			if exists && j.choice.group.has(i) {
				l[i].AddReplicas(j.request(), int64(n))
			}
		}
	}
	return l
}

func currentOf(j *job) map[string]int32 { return j.current }

func runningOf(j *job) map[string]int32 { return j.running }

func placedOf(j *job) map[string]int32 {
	placed := map[string]int32{}
	for _, t := range j.result.GetTargets() {
		placed[t.GetName()] = t.GetReplicas()
	}
	return placed
}

func (l ledger) add(other ledger) {
	for i := range l {
		l[i].Add(other[i])
	}
}

// take subtracts, and stops at 0.
func (l ledger) take(other ledger) {
	for i := range l {
		l.takeFrom(i, other[i])
	}
}

func (l ledger) takeFrom(cluster int, amounts capacity.Amounts) {
	for resource, amount := range amounts {
		l[cluster][resource] = max(0, l[cluster][resource]-amount)
	}
}

func (l ledger) takeReplicas(j *job, replicas map[int]int64) {
	for i, n := range replicas {
		amounts := capacity.Amounts{}
		amounts.AddReplicas(j.request(), n)
		l.takeFrom(i, amounts)
	}
}

// spare returns the room that is left beside the jobs' current replicas.
func (f *fleet) spare(jobs []*job) ledger {
	spare := f.sum(jobs, runningOf)
	spare.add(f.room)
	spare.take(f.sum(jobs, currentOf))
	return spare
}
