package fleettest

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Generator makes small, valid requests that use every field, on clusters with little room to spare.
type Generator struct {
	// Roll returns a number from 0 to n-1. Lower numbers give a simpler request.
	Roll func(n int) int
	// ReplicaUnit multiplies every count, and MemoryUnit is the bytes that the smallest replica takes.
	ReplicaUnit, MemoryUnit int64
}

var regions = []string{"eu", "us", "ap"}

func (g Generator) oneIn(n int) bool { return g.Roll(n) == n-1 }

// count returns fewer than n units.
func (g Generator) count(n int) int32 {
	count := int64(g.Roll(n)) * g.ReplicaUnit
	if g.ReplicaUnit > 1 && count > 0 {
		count -= int64(g.Roll(3))
	}
	return int32(min(count, math.MaxInt32))
}

// amount returns a count or a percentage.
func (g Generator) amount(n int) *structpb.Value {
	if g.oneIn(3) {
		return structpb.NewStringValue(fmt.Sprintf("%d%%", min(100, 15*g.Roll(n))))
	}
	return structpb.NewNumberValue(float64(g.count(n)))
}

// Request makes one request.
func (g Generator) Request() *umpirev1.ScheduleFleetRequest {
	req := &umpirev1.ScheduleFleetRequest{Preempt: g.oneIn(2)}
	if g.oneIn(4) {
		req.MaxMoves = new(g.count(4))
	}
	set := &umpirev1.TargetSet{Name: "shared"}
	for c := range 2 + g.Roll(4) {
		name := fmt.Sprint("c", c)
		req.Clusters = append(req.Clusters,
			&umpirev1.FleetCluster{Name: name, Labels: map[string]string{"region": regions[g.Roll(len(regions))]}})
		if g.oneIn(2) {
			set.Targets = append(set.Targets, &umpirev1.WorkloadTarget{Name: name})
			g.setField(set.Targets[len(set.Targets)-1])
		}
	}
	for i := range 2 + g.Roll(4) {
		w := g.workload(req, fmt.Sprint("w", i))
		if len(set.GetTargets()) > 0 && g.oneIn(6) {
			w.TargetSet = set.GetName()
			req.TargetSets = []*umpirev1.TargetSet{set}
		}
		req.Workloads = append(req.Workloads, w)
		g.setDomains(req, w)
		makeValid(req, w)
		g.setCurrent(req, w)
		// Replicas on a draining target raise its ceiling, and so may raise its domain's floor.
		makeValid(req, w)
	}
	g.setCapacity(req)
	return req
}

func (g Generator) workload(req *umpirev1.ScheduleFleetRequest, name string) *umpirev1.Workload {
	w := &umpirev1.Workload{
		Name:      name,
		Replicas:  new(g.count(9)),
		Priority:  []int32{0, 0, 10, -1}[g.Roll(4)],
		Immovable: g.oneIn(6),
		Request:   map[string]*structpb.Value{},
		Balanced:  &umpirev1.Balanced{Elastic: g.oneIn(8)},
	}
	if !g.oneIn(8) {
		w.Request["cpu"] = structpb.NewNumberValue([]float64{1, 2, 0.5, 3}[g.Roll(4)])
	}
	if g.oneIn(2) {
		w.Request["memory"] = structpb.NewStringValue(fmt.Sprint(int64(1+g.Roll(4)) * g.MemoryUnit))
	}
	if g.oneIn(8) {
		w.Request["example.com/gpu"] = structpb.NewNumberValue(float64(g.Roll(3)))
	}
	if g.oneIn(8) {
		w.Key = "key"
	}
	if g.oneIn(4) {
		w.Balanced.MaxMoves = new(g.count(3))
	}
	w.ClusterAffinity = g.affinity(req)
	for range g.Roll(4) {
		g.setField(targetOf(w, req.GetClusters()[g.Roll(len(req.GetClusters()))].GetName()))
	}
	return w
}

func (g Generator) affinity(req *umpirev1.ScheduleFleetRequest) *umpirev1.ClusterAffinity {
	switch g.Roll(4) {
	case 2:
		return &umpirev1.ClusterAffinity{LabelSelector: "region!=" + regions[g.Roll(len(regions))]}
	case 3:
		affinity := &umpirev1.ClusterAffinity{}
		for _, cluster := range req.GetClusters() {
			if g.oneIn(2) {
				affinity.ClusterNames = append(affinity.ClusterNames, cluster.GetName())
			}
		}
		return affinity
	}
	return nil
}

func (g Generator) setField(target *umpirev1.WorkloadTarget) {
	switch g.Roll(10) {
	case 0:
		target.Weight = new(int64(1 + g.Roll(5)))
	case 1, 2:
		target.Min = g.amount(4)
	case 3:
		target.Max = g.amount(5)
	case 4:
		target.Replicas = g.amount(4)
	case 5:
		target.Capacity = new(g.count(5))
	case 6:
		target.Limit = new(g.count(5))
	case 7:
		target.Weight = new(int64(0))
	case 8:
		target.Tier = new(int32(g.Roll(3)))
	case 9:
		target.Domain = regions[g.Roll(len(regions))]
	}
}

// readLast resolves the workload that was added last.
func readLast(req *umpirev1.ScheduleFleetRequest) (*Fleet, *Workload) {
	f := Read(&umpirev1.ScheduleFleetRequest{
		Clusters:   req.GetClusters(),
		TargetSets: req.GetTargetSets(),
		Workloads:  req.GetWorkloads()[len(req.GetWorkloads())-1:],
	})
	return f, f.Workloads[0]
}

func (g Generator) setDomains(req *umpirev1.ScheduleFleetRequest, w *umpirev1.Workload) {
	if g.oneIn(5) {
		share := []string{"50%", "100%", "70%"}[g.Roll(3)]
		w.Balanced.Survive = &umpirev1.Survive{MinAvailable: structpb.NewStringValue(share)}
	}
	if !g.oneIn(3) {
		return
	}
	w.DomainLabel = "region"
	f, read := readLast(req)
	for _, name := range slices.Sorted(maps.Keys(f.domainSums(read, read.Running))) {
		domain := &umpirev1.Domain{Name: name}
		switch g.Roll(5) {
		case 2:
			domain.Weight = new(int64(1 + g.Roll(3)))
		case 3:
			domain.Min = g.amount(4)
		case 4:
			domain.Max = g.amount(6)
		default:
			continue
		}
		w.Balanced.Domains = append(w.Balanced.Domains, domain)
	}
}

// makeValid makes a workload elastic if its bounds contradict each other. If that is not enough, it drops them.
func makeValid(req *umpirev1.ScheduleFleetRequest, w *umpirev1.Workload) {
	valid := func() bool {
		f, read := readLast(req)
		_, err := f.trySplit(read, question{current: read.Running})
		// A target's bounds must agree even on a cluster that the workload may not use.
		read.Allowed = slices.Sorted(maps.Values(f.index))
		_, errOnAll := f.trySplit(read, question{current: read.Running})
		return err == nil && errOnAll == nil
	}
	if valid() {
		return
	}
	w.Balanced.Elastic = true
	if !valid() {
		w.Targets, w.TargetSet, w.Balanced.Domains = nil, "", nil
	}
}

// setCurrent makes a workload new, settled, short of some replicas, spread at random, or all on one cluster.
func (g Generator) setCurrent(req *umpirev1.ScheduleFleetRequest, w *umpirev1.Workload) {
	f, read := readLast(req)
	own := f.split(read, question{current: read.Running}).placed
	kind := g.Roll(6)
	for c, count := range own {
		switch {
		case kind < 2, kind == 3 && g.oneIn(2):
			count = 0
		case kind == 4:
			count = int64(g.count(4))
		case kind == 5 && len(read.Allowed) > 0 && c == read.Allowed[0]:
			count = read.total()
		case kind == 5:
			count = 0
		}
		if count > 0 {
			targetOf(w, f.name(c)).Current = new(int32(count))
		}
	}
	if g.oneIn(8) {
		targetOf(w, "gone").Current = new(g.count(4))
	}
}

// setCapacity gives each cluster about the room for what runs there, for the own answers, or for a random placement.
func (g Generator) setCapacity(req *umpirev1.ScheduleFleetRequest) {
	f := Read(req)
	roomy := g.oneIn(8)
	var wanted Placement
	for _, w := range f.Workloads {
		placed := f.split(w, question{current: w.Running}).placed
		if !roomy && len(w.Allowed) > 0 && g.oneIn(2) {
			clear(placed)
			placed[w.Allowed[g.Roll(len(w.Allowed))]] = w.total() / int64(1+g.Roll(2))
		}
		wanted = append(wanted, placed)
	}
	for c, cluster := range req.GetClusters() {
		if g.oneIn(12) {
			continue
		}
		tenths := int64(10)
		if !roomy {
			tenths = []int64{10, 8, 5, 12, 0}[g.Roll(5)]
		}
		cluster.Capacity = g.capacity(f.used(wanted, c), f.used(f.Running(), c), tenths)
	}
}

// capacity returns some tenths of what is wanted. It is usually enough for what runs, and never above 1Ei.
func (g Generator) capacity(wanted, running amounts, tenths int64) map[string]*structpb.Value {
	names := []string{"cpu", "memory", "example.com/gpu"}
	if g.oneIn(4) {
		names = append(names, pods)
	}
	mayBeOver := g.oneIn(6)
	capacity := map[string]*structpb.Value{}
	for _, name := range names {
		amount := new(big.Int).Mul(wanted.get(name), big.NewInt(tenths))
		amount.Quo(amount, big.NewInt(10))
		if !mayBeOver && amount.Cmp(running.get(name)) < 0 {
			amount.Set(running.get(name))
		}
		amount.Add(amount, big.NewInt(999)).Quo(amount, big.NewInt(1000))
		if amount.BitLen() > 60 {
			amount.SetInt64(1 << 60)
		}
		if amount.Sign() > 0 || name == "cpu" {
			capacity[name] = structpb.NewStringValue(amount.String())
		}
	}
	return capacity
}
