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

// tinyFleet is small enough to try every placement. No workload rebalances, so each replica that stops is moved
// aside or preempted.
type tinyFleet struct {
	*fleettest.Fleet
	// free is each cluster's cpu and memory, and needs is each workload's.
	free, needs [][2]int64
	worth       []float64
	priorities  []int32
	trial       fleettest.Placement
	best        tinyScore
}

type tinyScore struct {
	// demand has an entry for each priority, highest first.
	demand []float64
	stops  int64
	all    bool
}

func (s tinyScore) compareDemand(other tinyScore) int {
	return slices.CompareFunc(s.demand, other.demand, func(a, b float64) int { return int((a - b) * 1e9) })
}

func tinyQuantities(amounts [2]int64) map[string]*structpb.Value {
	return map[string]*structpb.Value{
		"cpu":    structpb.NewNumberValue(float64(amounts[0])),
		"memory": structpb.NewNumberValue(float64(amounts[1])),
	}
}

func newTinyFleet(random *rand.Rand) *tinyFleet {
	f := &tinyFleet{free: make([][2]int64, 2+random.IntN(2))}
	req := &umpirev1.ScheduleFleetRequest{Preempt: random.IntN(3) == 0}
	if random.IntN(4) == 0 {
		req.MaxMoves = new(random.Int32N(3))
	}
	running := make([][2]int64, len(f.free))
	for i := range 3 + random.IntN(2) {
		req.Workloads = append(req.Workloads, f.addWorkload(random, fmt.Sprint("w", i), running))
	}
	cut := random.Int64N(2) * random.Int64N(4)
	for c := range f.free {
		for r := range f.free[c] {
			f.free[c][r] = max(f.free[c][r]+random.Int64N(2)-cut, running[c][r], 1)
		}
		req.Clusters = append(req.Clusters,
			&umpirev1.FleetCluster{Name: fmt.Sprint("c", c), Capacity: tinyQuantities(f.free[c])})
	}
	f.Fleet = fleettest.Read(req)
	f.worth, f.priorities, f.trial = f.Worth(), f.Priorities(), f.Running()
	return f
}

// addWorkload makes a workload, adds room for it to f.free, and adds its current replicas to running.
func (f *tinyFleet) addWorkload(random *rand.Rand, name string, running [][2]int64) *umpirev1.Workload {
	needs := [2]int64{1 + random.Int64N(4), 1 + random.Int64N(4)}
	f.needs = append(f.needs, needs)
	allowed := random.Perm(len(f.free))[:min(len(f.free), 1+random.IntN(4))]
	w := &umpirev1.Workload{
		Name:            name,
		Replicas:        new(1 + random.Int32N(3)),
		Request:         tinyQuantities(needs),
		Priority:        random.Int32N(3) / 2,
		Immovable:       random.IntN(6) == 0,
		Balanced:        &umpirev1.Balanced{MaxMoves: new(int32(0))},
		ClusterAffinity: &umpirev1.ClusterAffinity{},
	}
	current := make([]int32, len(f.free))
	for range w.GetReplicas() {
		planted, now := allowed[random.IntN(len(allowed))], allowed[random.IntN(len(allowed))]
		runs := random.Int32N(3) / 2
		current[now] += runs
		for r, each := range needs {
			f.free[planted][r] += each
			running[now][r] += int64(runs) * each
		}
	}
	for _, c := range allowed {
		w.ClusterAffinity.ClusterNames = append(w.ClusterAffinity.ClusterNames, fmt.Sprint("c", c))
		w.Targets = append(w.Targets, &umpirev1.WorkloadTarget{Name: fmt.Sprint("c", c), Current: &current[c]})
	}
	return w
}

func (f *tinyFleet) score(p fleettest.Placement) tinyScore {
	score := tinyScore{demand: make([]float64, len(f.priorities)), all: true}
	for i, w := range f.Workloads {
		sum := fleettest.Sum(p[i])
		score.demand[slices.Index(f.priorities, w.GetPriority())] += f.worth[i] * float64(sum)
		score.stops += fleettest.Lost(w.Running, p[i])
		score.all = score.all && sum == int64(w.GetReplicas())
	}
	return score
}

// search tries each count for workload i on its k-th cluster, then goes on to the next cluster or workload.
func (f *tinyFleet) search(i, k int, left int64) {
	w := f.Workloads[i]
	if k == len(w.Allowed) {
		f.finishWorkload(i)
		return
	}
	c := w.Allowed[k]
	before := f.free[c]
	for count := range left + 1 {
		f.free[c] = [2]int64{before[0] - count*f.needs[i][0], before[1] - count*f.needs[i][1]}
		if min(f.free[c][0], f.free[c][1]) < 0 {
			break
		}
		f.trial[i][c] = count
		f.search(i, k+1, left-count)
	}
	f.free[c] = before
}

func (f *tinyFleet) finishWorkload(i int) {
	w := f.Workloads[i]
	moved := w.GetImmovable() && fleettest.Lost(w.Running, f.trial[i]) > 0
	if moved || fleettest.Sum(f.trial[i]) < fleettest.Sum(w.Running) && !f.Preemptable(w) {
		return
	}
	if i+1 < len(f.Workloads) {
		f.search(i+1, 0, int64(f.Workloads[i+1].GetReplicas()))
		return
	}
	score := f.score(f.trial)
	if f.Request.MaxMoves != nil && score.stops > int64(f.Request.GetMaxMoves()) {
		return
	}
	order := score.compareDemand(f.best)
	if order > 0 || order == 0 && score.stops < f.best.stops {
		f.best = score
	}
}

// share returns the least part of the best demand that a score reaches, at any priority and above.
func (s tinyScore) share(best tinyScore) float64 {
	share, got, want := 1.0, 0.0, 0.0
	for k := range best.demand {
		got += s.demand[k]
		want += best.demand[k]
		if want > 0 {
			share = min(share, got/want)
		}
	}
	return share
}

// The solver is a heuristic, and No starving can cost demand. So only the figures over all fleets have a bound.
func TestExhaustiveSearchOfTinyFleets(t *testing.T) {
	const fleets = 500
	random := rand.New(rand.NewPCG(2, 2))
	var shares, matched, possible, found, stops, fewest float64
	for range fleets {
		f := newTinyFleet(random)
		f.search(0, 0, int64(f.Workloads[0].GetReplicas()))
		judge := fleettest.Schedule(t, f.Request)
		judge.Check(fleettest.Guarantees...)
		got := f.score(judge.Placed)
		order := got.compareDemand(f.best)
		if order > 0 || order == 0 && got.stops < f.best.stops {
			t.Fatalf("%+v is better than the best, %+v\nrequest: %s", got, f.best, fleettest.JSON(f.Request))
		}
		shares += got.share(f.best)
		if order == 0 {
			matched++
			stops += float64(got.stops)
			fewest += float64(f.best.stops)
		}
		if f.best.all {
			possible++
		}
		if got.all {
			found++
		}
	}
	t.Logf("%.2f%% of the best demand, and all of it in %v of %d fleets", 100*shares/fleets, matched, fleets)
	t.Logf("everything placed in %v of the %v where it can be; %v stops where %v would do", found, possible, stops, fewest)
	if shares < 0.98*fleets || found < 0.95*possible || stops > 2*fewest {
		t.Error("want 98% of the best demand, everything placed in 95%, and at most twice the fewest stops")
	}
}
