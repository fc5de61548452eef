// Package schedule decides where the replicas of many workloads go, when they share the room of the same clusters.
//
// It validates a request, gives it to internal/solver, and writes the reply with its warnings and explanation.
package schedule

import (
	"cmp"
	"context"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/solver"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Schedule places all the request's workloads together. If the context ends, it stops and returns the context's error.
func Schedule(ctx context.Context, req *umpirev1.ScheduleFleetRequest) (*umpirev1.ScheduleFleetResponse, error) {
	j := newJob(req)
	err := j.read(ctx)
	if err != nil {
		return nil, err
	}
	j.buildProblem()
	j.result, err = solver.Solve(ctx, j.problem)
	if err != nil {
		return nil, err
	}
	return j.reply(ctx)
}

// Check returns the error that Schedule gives for a request with bad fields, and does not solve a good one.
func Check(ctx context.Context, req *umpirev1.ScheduleFleetRequest) error {
	return newJob(req).read(ctx)
}

// Size bounds the tables that Schedule builds, so that a caller can refuse a request before they are built.
// It is workloads times clusters, unless a target set is longer than the clusters, or resources outnumber either.
func Size(req *umpirev1.ScheduleFleetRequest) int64 {
	resources := map[string]bool{}
	for _, w := range req.GetWorkloads() {
		for name := range w.GetRequest() {
			resources[name] = true
		}
	}
	columns := max(len(req.GetClusters()), len(resources))
	for _, set := range req.GetTargetSets() {
		columns = max(columns, len(set.GetTargets()))
	}
	return max(int64(len(req.GetWorkloads()))*int64(columns), int64(len(resources))*int64(len(req.GetClusters())))
}

// job is one request in progress.
type job struct {
	req *umpirev1.ScheduleFleetRequest
	bad refusal.Fields
	// clusters and resources are sorted by name, and workloads are in the request's order, as in the problem.
	clusters      []cluster
	clusterNamed  map[string]int
	resources     []*fleetResource
	resourceNamed map[string]*fleetResource
	workloads     []workload
	// quantities has each text that is already parsed.
	quantities map[string]quantity
	// selectorKeys has the label keys of each labelSelector.
	selectorKeys map[string][]string
	// scratch has room for the targets of one workload.
	scratch []split.Target
	problem solver.Problem
	result  solver.Result
	// usage has an entry for each cluster.
	usage []usage
	log   cappedLog
}

func newJob(req *umpirev1.ScheduleFleetRequest) *job {
	return &job{req: req, quantities: map[string]quantity{}, selectorKeys: map[string][]string{}}
}

// buildProblem sets j.resources and j.problem, for a request that is valid.
func (j *job) buildProblem() {
	j.chooseResources()
	p := solver.Problem{
		Capacity:  make([]solver.Amounts, len(j.clusters)),
		Workloads: make([]solver.Workload, len(j.workloads)),
		Preempt:   j.req.GetPreempt(),
		MaxMoves:  solver.NoBudget,
	}
	if j.req != nil && j.req.MaxMoves != nil {
		p.MaxMoves = int64(j.req.GetMaxMoves())
	}
	for c := range j.clusters {
		p.Capacity[c] = j.room(&j.clusters[c])
	}
	for i := range j.workloads {
		w := &j.workloads[i]
		p.Workloads[i] = solver.Workload{
			Name: w.GetName(), Total: w.scale.Total, Key: cmp.Or(w.GetKey(), w.GetName()),
			Request: j.need(w), Clusters: w.clusters, Targets: w.fillTargets, Balanced: w.balanced,
			Priority: w.GetPriority(), Immovable: w.GetImmovable(),
		}
	}
	j.problem = p
}

// targetsOf returns a target for each cluster that the workload may use. The next call overwrites them.
func (j *job) targetsOf(w *workload) []split.Target {
	targets := j.scratch[:len(w.clusters)]
	w.fillTargets(targets)
	return targets
}
