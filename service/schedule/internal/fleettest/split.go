package fleettest

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// question asks SplitReplicas about one workload. Its lists have an entry for each cluster.
type question struct {
	current []int64
	// room is nil for a workload that is alone.
	room []int64
	// maxMoves replaces the workload's own, if it is set.
	maxMoves *int32
	// bounds asks for floors and ceilings.
	bounds bool
}

// answer is the reply to a question, with an entry for each cluster.
type answer struct {
	placed, floor, ceiling []int64
}

// domain returns the failure domain of a cluster for w, or "" if it names none.
func (f *Fleet) domain(w *Workload, c int) string {
	return cmp.Or(w.fields[f.name(c)].GetDomain(), f.Request.GetClusters()[c].GetLabels()[w.GetDomainLabel()])
}

// domainSums adds up a workload's replicas by failure domain.
func (f *Fleet) domainSums(w *Workload, placed []int64) map[string]int64 {
	sums := map[string]int64{}
	for _, c := range w.Allowed {
		sums[cmp.Or(f.domain(w, c), f.name(c))] += placed[c]
	}
	return sums
}

// survivors counts the replicas that run after the worst loss of one domain.
func (f *Fleet) survivors(w *Workload, placed []int64) int64 {
	var largest int64
	for _, sum := range f.domainSums(w, placed) {
		largest = max(largest, sum)
	}
	return Sum(placed) - largest
}

func (f *Fleet) splitTarget(w *Workload, c int, q question) *umpirev1.Target {
	target := &umpirev1.Target{Name: f.name(c), Current: int32(q.current[c]), Domain: f.domain(w, c)}
	fields := w.fields[target.GetName()]
	if fields != nil {
		target.Replicas, target.Min, target.Max = fields.GetReplicas(), fields.GetMin(), fields.GetMax()
		target.Weight, target.Capacity, target.Limit = fields.Weight, fields.Capacity, fields.Limit
		target.Tier = fields.GetTier()
	}
	if q.room != nil && (target.Capacity == nil || q.room[c] < int64(target.GetCapacity())) {
		target.Capacity = new(int32(min(max(0, q.room[c]), math.MaxInt32)))
	}
	return target
}

func (f *Fleet) trySplit(w *Workload, q question) (answer, error) {
	n := len(f.capacity)
	result := answer{make([]int64, n), make([]int64, n), make([]int64, n)}
	if len(w.Allowed) == 0 {
		return result, nil
	}
	balanced := &umpirev1.Balanced{}
	proto.Merge(balanced, w.GetBalanced())
	balanced.MaxMoves = cmp.Or(q.maxMoves, balanced.MaxMoves)
	req := &umpirev1.SplitReplicasRequest{
		Replicas: w.Replicas,
		Key:      cmp.Or(w.GetKey(), w.GetName()),
		Explain:  q.bounds,
		Strategy: &umpirev1.SplitReplicasRequest_Balanced{Balanced: balanced},
	}
	for _, c := range w.Allowed {
		req.Targets = append(req.Targets, f.splitTarget(w, c, q))
	}
	reply, err := replicas.Split(req)
	for k, target := range reply.GetTargets() {
		c := w.Allowed[k]
		result.placed[c] = int64(target.GetReplicas())
		result.floor[c] = int64(target.GetFloor())
		result.ceiling[c] = math.MaxInt32
		if target.Ceiling != nil {
			result.ceiling[c] = int64(target.GetCeiling())
		}
	}
	return result, err
}

func (f *Fleet) split(w *Workload, q question) answer { return must(f.trySplit(w, q)) }

// room returns how many replicas of w each cluster can hold, with those that it has.
func (f *Fleet) room(w *Workload, has []int64, used []amounts) []int64 {
	room := make([]int64, len(has))
	for _, c := range w.Allowed {
		room[c] = has[c] + f.fitting(w, c, used[c])
	}
	return room
}

func (f *Fleet) ledger(p Placement) []amounts {
	used := make([]amounts, len(f.capacity))
	for c := range used {
		used[c] = f.used(p, c)
	}
	return used
}

// OneAtATime splits one workload after another in the room that is left, highest priority first. With preempt,
// the running replicas of a workload that can be preempted hold no room until the turn of their priority.
func (f *Fleet) OneAtATime() Placement {
	p := f.Running()
	for i, w := range f.Workloads {
		if f.Preemptable(w) {
			clear(p[i])
		}
	}
	used := f.ledger(p)
	set := func(i int, placed []int64) {
		for c, count := range placed {
			if count != p[i][c] {
				used[c].add(f.Workloads[i].needs, count-p[i][c])
			}
		}
		p[i] = placed
	}
	for _, priority := range f.Priorities() {
		turn := f.withPriority(priority)
		for _, i := range turn {
			w := f.Workloads[i]
			kept := slices.Clone(w.Running)
			for c, room := range f.room(w, p[i], used) {
				kept[c] = max(0, min(kept[c], room))
			}
			set(i, kept)
		}
		for _, i := range turn {
			w := f.Workloads[i]
			set(i, f.split(w, question{current: p[i], room: f.room(w, p[i], used)}).placed)
		}
	}
	return p
}

func (f *Fleet) withPriority(priority int32) []int {
	var indexes []int
	for i, w := range f.Workloads {
		if w.GetPriority() == priority {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
