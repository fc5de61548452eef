package demo

import (
	"context"
	"math"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type workload struct {
	name string
	// every is the number of steps between its decisions.
	every int
	// configure sets the total and the strategy, and may change the targets.
	configure func(*fleet, *umpirev1.SplitReplicasRequest)
	// fallback is the total to ask for after a refusal. If it is 0, a refused workload stays as it is.
	fallback int32
	replicas map[string]int32
}

func newWorkloads() []*workload {
	return []*workload{
		{name: "shop/web", every: 1, configure: (*fleet).web},
		{name: "shop/checkout", every: 2, configure: (*fleet).checkout},
		{name: "shop/payments", every: 5, configure: (*fleet).payments},
		{name: "search/indexer", every: 3, configure: (*fleet).indexer},
		{name: "media/transcoder", every: 4, configure: (*fleet).transcoder},
		{name: "ml/training", every: 15, configure: (*fleet).training, fallback: 40},
	}
}

func (f *fleet) schedule(ctx context.Context, umpire *client.Client) error {
	for _, w := range f.workloads {
		if !f.isDue(w.every) {
			continue
		}
		req := &umpirev1.SplitReplicasRequest{Subject: subjectPrefix + "deployment/" + w.name, Key: w.name}
		for _, c := range f.clusters {
			target := &umpirev1.Target{
				Name: c.name, Current: w.replicas[c.name], Weight: new(c.weight), Capacity: new(c.capacity),
			}
			if c.drained() {
				target.Capacity = new(int32(0))
			}
			req.Targets = append(req.Targets, target)
		}
		w.configure(f, req)
		reply, err := umpire.SplitReplicas(ctx, req)
		if err != nil && w.fallback > 0 {
			req.Replicas = &w.fallback
			reply, err = umpire.SplitReplicas(ctx, req)
		}
		if isFatal(err) {
			return err
		}
		if err != nil {
			continue
		}
		w.replicas = replicasByCluster(reply.GetTargets())
	}
	return nil
}

// replicasByCluster leaves out the clusters that get none.
func replicasByCluster(targets []*umpirev1.Assignment) map[string]int32 {
	replicas := map[string]int32{}
	for _, t := range targets {
		if t.GetReplicas() > 0 {
			replicas[t.GetName()] = t.GetReplicas()
		}
	}
	return replicas
}

// autoscale gives a total that follows a slow wave. It changes only every fifth step.
func (f *fleet) autoscale(mean, amplitude float64) *int32 {
	return new(int32(math.Round(mean + amplitude*math.Sin(float64(f.step-f.step%5)/15))))
}

// web autoscales, and refills a recovered cluster a replica at a time.
func (f *fleet) web(req *umpirev1.SplitReplicasRequest) {
	req.Replicas = f.autoscale(32, 12)
	req.Strategy = &umpirev1.SplitReplicasRequest_Balanced{Balanced: &umpirev1.Balanced{MaxMoves: new(int32(1))}}
}

// checkout keeps at least 2 replicas in every cluster that is up, and half of them if a region is lost.
func (f *fleet) checkout(req *umpirev1.SplitReplicasRequest) {
	req.Replicas = new(int32(16))
	f.surviveRegion(req, "50%")
	for _, t := range req.GetTargets() {
		if t.GetCapacity() > 0 {
			t.Min = structpb.NewNumberValue(2)
			t.Max = structpb.NewStringValue("50%")
		}
	}
}

// payments keeps all of its replicas running, whichever region is lost.
func (f *fleet) payments(req *umpirev1.SplitReplicasRequest) {
	req.Replicas = new(int32(12))
	f.surviveRegion(req, "100%")
}

func (f *fleet) surviveRegion(req *umpirev1.SplitReplicasRequest, minAvailable string) {
	req.Strategy = &umpirev1.SplitReplicasRequest_Balanced{Balanced: survive(minAvailable)}
	for i, t := range req.GetTargets() {
		t.Domain = f.clusters[i].region
	}
}

// indexer gives capacities to a strategy that ignores them, so it gets a warning.
func (f *fleet) indexer(req *umpirev1.SplitReplicasRequest) {
	req.Replicas = new(10 + int32(f.step/20%4))
	req.Strategy = &umpirev1.SplitReplicasRequest_StaticWeight{StaticWeight: &umpirev1.StaticWeight{}}
	for i, t := range req.GetTargets() {
		if f.clusters[i].drained() {
			t.Weight = new(int64(0))
		}
	}
}

// transcoder flaps, because the spot capacity of one cluster keeps changing.
func (f *fleet) transcoder(req *umpirev1.SplitReplicasRequest) {
	req.Replicas = new(int32(18))
	if f.step/4%2 == 1 {
		spot := req.GetTargets()[1]
		spot.Capacity = new(min(spot.GetCapacity(), 1))
	}
}

// training may ask for more than is left after the loss of a region, and is then refused.
func (f *fleet) training(req *umpirev1.SplitReplicasRequest) {
	req.Replicas = new(60 + 3*f.random.Int32N(8))
	req.Strategy = &umpirev1.SplitReplicasRequest_Aggregated{Aggregated: &umpirev1.Aggregated{}}
	// This strategy can keep running replicas on a target that has no capacity.
	req.Targets = slices.DeleteFunc(req.GetTargets(), func(t *umpirev1.Target) bool { return t.GetCapacity() == 0 })
	for _, t := range req.GetTargets() {
		t.Weight = nil
	}
}

// sendInvalidRequest sends a negative weight once in each cycle.
func (f *fleet) sendInvalidRequest(ctx context.Context, umpire *client.Client) error {
	if f.phase() != 7 {
		return nil
	}
	_, err := umpire.SplitReplicas(ctx, &umpirev1.SplitReplicasRequest{
		Subject: subjectPrefix + "deployment/shop/banner", Replicas: new(int32(4)),
		Targets: []*umpirev1.Target{{Name: "us-east"}, {Name: "eu-west", Weight: new(int64(-1))}},
	})
	return err
}
