package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/schedule/internal/fleettest"
)

// plantedFleet describes a fleet whose workloads are placed at random first. The clusters then get the room that
// this placement takes, so the best answer is known.
type plantedFleet struct {
	workloads, clusters int
	// roomPercent is each cluster's room, as a percentage of what the placement takes.
	roomPercent int64
	// scale multiplies all replicas and room.
	scale int64
}

var (
	plantedRegions   = []string{"eu", "us", "ap", "sa"}
	plantedResources = [3]string{"cpu", "memory", "example.com/gpu"}
	plantedUnits     = [3]string{"m", "Mi", ""}
)

func plantedQuantities(amounts [3]int64) map[string]*structpb.Value {
	quantities := map[string]*structpb.Value{}
	for r, amount := range amounts {
		if amount > 0 || r == 0 {
			quantities[plantedResources[r]] = structpb.NewStringValue(fmt.Sprint(amount, plantedUnits[r]))
		}
	}
	return quantities
}

func plantedCluster(c int) string { return fmt.Sprintf("c%03d", c) }

// affinity lets a workload use every cluster, one region, or up to three named clusters.
func (p plantedFleet) affinity(random *rand.Rand) (affinity *umpirev1.ClusterAffinity, allowed []int) {
	allowed = random.Perm(p.clusters)
	switch random.IntN(5) {
	case 0, 1:
		region := random.IntN(len(plantedRegions))
		allowed = slices.DeleteFunc(allowed, func(c int) bool { return c%len(plantedRegions) != region })
		affinity = &umpirev1.ClusterAffinity{LabelSelector: "region=" + plantedRegions[region]}
	case 2:
		allowed = allowed[:1+random.IntN(3)]
		affinity = &umpirev1.ClusterAffinity{}
		for _, c := range allowed {
			affinity.ClusterNames = append(affinity.ClusterNames, plantedCluster(c))
		}
	}
	return affinity, allowed
}

// build returns a request in which nothing runs.
func (p plantedFleet) build(random *rand.Rand) *umpirev1.ScheduleFleetRequest {
	req := &umpirev1.ScheduleFleetRequest{}
	used := make([][3]int64, p.clusters)
	for i := range p.workloads {
		cpu := int64(250) << random.IntN(5)
		needs := [3]int64{cpu, cpu << random.IntN(4), 0}
		affinity, allowed := p.affinity(random)
		// Every third cluster has GPUs.
		withGPUs := slices.DeleteFunc(slices.Clone(allowed), func(c int) bool { return c%3 != 0 })
		if len(withGPUs) > 0 && random.IntN(10) == 0 {
			needs[2], allowed = 1, withGPUs
		}
		allowed = allowed[:min(len(allowed), 1+random.IntN(4))]
		replicas := []int64{1, 2, 3, 5, 8, 12, 20, 40}[random.IntN(8)]
		for range replicas {
			c := allowed[random.IntN(len(allowed))]
			for r, each := range needs {
				used[c][r] += p.scale * each
			}
		}
		req.Workloads = append(req.Workloads, &umpirev1.Workload{
			Name:            fmt.Sprintf("w%04d", i),
			Replicas:        new(int32(replicas * p.scale)),
			Request:         plantedQuantities(needs),
			ClusterAffinity: affinity,
		})
	}
	for c, room := range used {
		for r := range room {
			room[r] = room[r] * p.roomPercent / 100
		}
		req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{
			Name:     plantedCluster(c),
			Labels:   map[string]string{"region": plantedRegions[c%len(plantedRegions)]},
			Capacity: plantedQuantities(room),
		})
	}
	return req
}

// plantedTight has 3% to spare, and nothing runs yet.
func plantedTight(random *rand.Rand, workloads, clusters int) *umpirev1.ScheduleFleetRequest {
	return plantedFleet{workloads, clusters, 103, 1}.build(random)
}

// plantedOutage ran on one more cluster, which is now lost. The others have 3% to spare, if replicas move aside.
func plantedOutage(random *rand.Rand, workloads, clusters int) *umpirev1.ScheduleFleetRequest {
	req := plantedTight(random, workloads, clusters)
	twin := req.GetClusters()[random.IntN(clusters)]
	req.Clusters = append(req.Clusters,
		&umpirev1.FleetCluster{Name: "lost", Labels: twin.GetLabels(), Capacity: twin.GetCapacity()})
	fleet := fleettest.Read(req)
	req = fleet.FeedBack(fleet.OneAtATime())
	req.Clusters = req.GetClusters()[:clusters]
	return req
}

// plantedSurge is a tight fleet of a high priority, which arrives on clusters that are full of other work.
func plantedSurge(random *rand.Rand, workloads, clusters int) *umpirev1.ScheduleFleetRequest {
	req := plantedTight(random, workloads, clusters)
	batch := plantedTight(random, workloads, clusters)
	batch.Clusters = req.GetClusters()
	for _, w := range batch.GetWorkloads() {
		w.Name = "batch-" + w.GetName()
	}
	fleet := fleettest.Read(batch)
	for _, w := range req.GetWorkloads() {
		w.Priority = 100
	}
	req.Workloads = append(req.Workloads, fleet.FeedBack(fleet.OneAtATime()).GetWorkloads()...)
	req.Preempt = true
	return req
}

// qualityTally adds up how much of the highest priority's demand some answers place. All of it can be placed.
type qualityTally struct {
	shares       float64
	whole, count int
}

func (q *qualityTally) add(fleet *fleettest.Fleet, p fleettest.Placement) {
	var everything fleettest.Placement
	for _, w := range fleet.Workloads {
		everything = append(everything, []int64{int64(w.GetReplicas())})
	}
	top := fleet.Priorities()[0]
	share := fleet.Demand(p, top) / fleet.Demand(everything, top)
	q.shares += share
	q.count++
	if share == 1 {
		q.whole++
	}
}

func (q qualityTally) mean() float64 { return q.shares / float64(q.count) }

func (q qualityTally) String() string {
	return fmt.Sprintf("%.2f%% of the best, everything in %d of %d", 100*q.mean(), q.whole, q.count)
}

func TestQualityBesideOneAtATime(t *testing.T) {
	small := [][2]int{{12, 4}, {30, 6}, {60, 10}, {120, 16}}
	for _, test := range []struct {
		name  string
		build func(random *rand.Rand, workloads, clusters int) *umpirev1.ScheduleFleetRequest
		// sizes holds the workloads and the clusters of each fleet.
		sizes      [][2]int
		leastWhole int
	}{
		{"3% to spare", plantedTight, slices.Repeat(small, 5), 16},
		{"a cluster is lost", plantedOutage, slices.Repeat(small, 5), 16},
		{"a surge of higher priority", plantedSurge, slices.Repeat(small[:3], 5), 12},
		{"5000 workloads on 200 clusters", plantedTight, [][2]int{{5000, 200}}, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			var together, oneAtATime qualityTally
			for seed, size := range test.sizes {
				judge := fleettest.Schedule(t, test.build(rand.New(rand.NewPCG(3, uint64(seed))), size[0], size[1]))
				if size[0] <= 30 {
					judge.Check(fleettest.Guarantees...)
				}
				if !judge.Fits(judge.Placed) {
					t.Fatalf("fleet %d: a cluster is over its capacity", seed)
				}
				together.add(judge.Fleet, judge.Placed)
				oneAtATime.add(judge.Fleet, judge.OneAtATime())
			}
			t.Logf("together:      %v", together)
			t.Logf("one at a time: %v", oneAtATime)
			if together.mean() < 0.998 || together.whole < test.leastWhole {
				t.Errorf("want 99.8%% of the best, and everything in %d", test.leastWhole)
			}
		})
	}
}
