// Package fleettest judges answers of ScheduleFleet for tests. It shares no code with the solver: it reads the
// request itself, counts room in integers of any size, and asks SplitReplicas about each workload's own bounds.
package fleettest

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Placement is the replicas of each workload on each cluster, both in request order.
type Placement [][]int64

// Fleet is a valid request, with its affinities, target sets and quantities resolved.
type Fleet struct {
	Request   *umpirev1.ScheduleFleetRequest
	Workloads []*Workload
	// capacity is nil for an unbounded cluster.
	capacity []amounts
	index    map[string]int
}

// Workload is one workload of a Fleet.
type Workload struct {
	*umpirev1.Workload
	// Allowed holds the indexes of the clusters that it may use.
	Allowed []int
	// Running is its current replicas on each cluster that it may use, and 0 on the others.
	Running []int64
	// fields is its targets by name, merged with its target set.
	fields map[string]*umpirev1.WorkloadTarget
	needs  amounts
}

// amounts is the thousandths of each resource.
type amounts map[string]*big.Int

const pods = "pods"

// must is for a call that can fail only if a test builds a bad request.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func thousandths(text string) *big.Int {
	quantity := resource.MustParse(text)
	exact, _ := new(big.Rat).SetString(quantity.AsDec().String())
	exact.Mul(exact, big.NewRat(1000, 1))
	return new(big.Int).Quo(exact.Num(), exact.Denom())
}

func readAmounts(values map[string]*structpb.Value) amounts {
	if len(values) == 0 {
		return nil
	}
	result := amounts{}
	for name, value := range values {
		text := value.GetStringValue()
		if text == "" {
			text = strconv.FormatFloat(value.GetNumberValue(), 'f', -1, 64)
		}
		result[name] = thousandths(text)
	}
	return result
}

func (a amounts) get(name string) *big.Int {
	if a[name] == nil {
		return new(big.Int)
	}
	return a[name]
}

// add adds count times each.
func (a amounts) add(each amounts, count int64) {
	for name, amount := range each {
		product := new(big.Int).Mul(amount, big.NewInt(count))
		a[name] = product.Add(product, a.get(name))
	}
}

// Read resolves a request.
func Read(req *umpirev1.ScheduleFleetRequest) *Fleet {
	f := &Fleet{Request: req, index: map[string]int{}}
	for c, cluster := range req.GetClusters() {
		f.index[cluster.GetName()] = c
		f.capacity = append(f.capacity, readAmounts(cluster.GetCapacity()))
	}
	for _, source := range req.GetWorkloads() {
		f.Workloads = append(f.Workloads, f.readWorkload(source))
	}
	return f
}

func (f *Fleet) readWorkload(source *umpirev1.Workload) *Workload {
	w := &Workload{
		Workload: source,
		Running:  make([]int64, len(f.capacity)),
		fields:   map[string]*umpirev1.WorkloadTarget{},
		needs:    amounts{pods: big.NewInt(1000)},
	}
	w.needs.add(readAmounts(source.GetRequest()), 1)
	for _, set := range f.Request.GetTargetSets() {
		if set.GetName() == source.GetTargetSet() {
			w.merge(set.GetTargets())
		}
	}
	w.merge(source.GetTargets())
	affinity := source.GetClusterAffinity()
	selector := must(labels.Parse(affinity.GetLabelSelector()))
	for c, cluster := range f.Request.GetClusters() {
		named := slices.Contains(affinity.GetClusterNames(), cluster.GetName())
		anyName := len(affinity.GetClusterNames()) == 0 && affinity.GetLabelSelector() != ""
		if affinity == nil || (named || anyName) && selector.Matches(labels.Set(cluster.GetLabels())) {
			w.Allowed = append(w.Allowed, c)
			w.Running[c] = int64(w.fields[cluster.GetName()].GetCurrent())
		}
	}
	return w
}

func (w *Workload) merge(targets []*umpirev1.WorkloadTarget) {
	for _, target := range targets {
		if w.fields[target.GetName()] == nil {
			w.fields[target.GetName()] = &umpirev1.WorkloadTarget{}
		}
		proto.Merge(w.fields[target.GetName()], target)
	}
}

func (w *Workload) total() int64 { return int64(w.GetReplicas()) }

func (f *Fleet) name(c int) string { return f.Request.GetClusters()[c].GetName() }

// Sum adds counts.
func Sum(counts []int64) int64 {
	var sum int64
	for _, count := range counts {
		sum += count
	}
	return sum
}

// Lost counts the replicas that stop on their cluster.
func Lost(before, after []int64) int64 {
	var sum int64
	for c := range before {
		sum += max(0, before[c]-after[c])
	}
	return sum
}

// Running returns the current replicas on the clusters that each workload may use.
func (f *Fleet) Running() Placement {
	var p Placement
	for _, w := range f.Workloads {
		p = append(p, slices.Clone(w.Running))
	}
	return p
}

// Placement reads a reply that lists the workloads in request order.
func (f *Fleet) Placement(reply *umpirev1.ScheduleFleetResponse) Placement {
	var p Placement
	for _, w := range reply.GetWorkloads() {
		row := make([]int64, len(f.capacity))
		for _, target := range w.GetTargets() {
			c, known := f.index[target.GetName()]
			if known {
				row[c] = int64(target.GetReplicas())
			}
		}
		p = append(p, row)
	}
	return p
}

// FeedBack returns a copy of the request in which p is what runs.
func (f *Fleet) FeedBack(p Placement) *umpirev1.ScheduleFleetRequest {
	req := proto.CloneOf(f.Request)
	for i, w := range req.GetWorkloads() {
		for _, target := range w.GetTargets() {
			target.Current = nil
		}
		for c, count := range p[i] {
			if count > 0 {
				targetOf(w, f.name(c)).Current = new(int32(count))
			}
		}
	}
	return req
}

// targetOf returns a workload's own target, and adds it if there is none.
func targetOf(w *umpirev1.Workload, name string) *umpirev1.WorkloadTarget {
	for _, target := range w.GetTargets() {
		if target.GetName() == name {
			return target
		}
	}
	target := &umpirev1.WorkloadTarget{Name: name}
	w.Targets = append(w.Targets, target)
	return target
}

// used returns what p takes of a cluster.
func (f *Fleet) used(p Placement, c int) amounts {
	used := amounts{}
	for i, w := range f.Workloads {
		if p[i][c] != 0 {
			used.add(w.needs, p[i][c])
		}
	}
	return used
}

// limits reports whether a cluster has a bound on a resource.
func (f *Fleet) limits(c int, name string) bool {
	return f.capacity[c] != nil && (name != pods || f.capacity[c][pods] != nil)
}

// over reports whether p takes more of a cluster than it has.
func (f *Fleet) over(p Placement, c int) bool {
	for name, amount := range f.used(p, c) {
		if f.limits(c, name) && amount.Cmp(f.capacity[c].get(name)) > 0 {
			return true
		}
	}
	return false
}

// Fits reports whether p is within the capacity of every cluster.
func (f *Fleet) Fits(p Placement) bool {
	for c := range f.capacity {
		if f.over(p, c) {
			return false
		}
	}
	return true
}

// fitting returns how many more replicas of w fit on a cluster. It is negative if the cluster is over.
func (f *Fleet) fitting(w *Workload, c int, used amounts) int64 {
	count := int64(math.MaxInt32)
	var free big.Int
	for name, each := range w.needs {
		if each.Sign() == 0 || !f.limits(c, name) {
			continue
		}
		free.Sub(f.capacity[c].get(name), used.get(name))
		free.Div(&free, each)
		if free.IsInt64() {
			count = min(count, free.Int64())
		} else if free.Sign() < 0 {
			return math.MinInt32
		}
	}
	return count
}

// Worth returns what one replica of each workload counts for: its largest share of any of the fleet's resources.
func (f *Fleet) Worth() []float64 {
	whole := amounts{}
	for _, capacity := range f.capacity {
		whole.add(capacity, 1)
	}
	worth := make([]float64, len(f.Workloads))
	for i, w := range f.Workloads {
		for name, each := range w.needs {
			if whole.get(name).Sign() > 0 {
				share, _ := new(big.Rat).SetFrac(each, whole[name]).Float64()
				worth[i] = max(worth[i], share)
			}
		}
	}
	return worth
}

// Priorities returns the priorities in use, highest first.
func (f *Fleet) Priorities() []int32 {
	var priorities []int32
	for _, w := range f.Workloads {
		priorities = append(priorities, w.GetPriority())
	}
	slices.Sort(priorities)
	slices.Reverse(priorities)
	return slices.Compact(priorities)
}

// Demand returns the worth of what p places at a priority and above. Surplus does not count.
func (f *Fleet) Demand(p Placement, priority int32) float64 {
	demand := 0.0
	for i, worth := range f.Worth() {
		if f.Workloads[i].GetPriority() >= priority {
			demand += worth * float64(min(Sum(p[i]), f.Workloads[i].total()))
		}
	}
	return demand
}

// Preemptable reports whether any workload may take the room of w's running replicas.
func (f *Fleet) Preemptable(w *Workload) bool {
	return f.Request.GetPreempt() && !w.GetImmovable() && w.GetPriority() < f.Priorities()[0]
}
