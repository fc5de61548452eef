package demo

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const gpu = "nvidia.com/gpu"

// resources leaves out the GPUs if their amount is empty.
func resources(cpu, memory, gpus string) map[string]*structpb.Value {
	amounts := map[string]*structpb.Value{"cpu": structpb.NewStringValue(cpu), "memory": structpb.NewStringValue(memory)}
	if gpus != "" {
		amounts[gpu] = structpb.NewStringValue(gpus)
	}
	return amounts
}

func survive(minAvailable string) *umpirev1.Balanced {
	return &umpirev1.Balanced{Survive: &umpirev1.Survive{MinAvailable: structpb.NewStringValue(minAvailable)}}
}

// sharedWorkloads fit while every region is up. Without one region, those of a low priority must wait.
func (f *fleet) sharedWorkloads() []*umpirev1.Workload {
	return []*umpirev1.Workload{
		{
			Name: "bank/ledger", Replicas: new(int32(4)), Request: resources("2", "8Gi", ""), Priority: 100,
			Immovable: true, ClusterAffinity: &umpirev1.ClusterAffinity{LabelSelector: "region in (us,eu)"},
		},
		{
			Name: "auth/login", Replicas: new(int32(6)), Request: resources("500m", "1Gi", ""), Priority: 100,
			DomainLabel: "region", Balanced: survive("100%"),
		},
		{
			Name: "shop/storefront", Replicas: f.autoscale(20, 3), Request: resources("1", "2Gi", ""), Priority: 80,
			DomainLabel: "region", Balanced: survive("60%"),
		},
		{
			Name: "shop/cart", Replicas: new(int32(9)), Request: resources("1", "4Gi", ""), Priority: 80,
			DomainLabel: "region", Balanced: survive("50%"),
		},
		{Name: "ml/recommend", Replicas: new(int32(4)), Request: resources("2", "16Gi", "1"), Priority: 60},
		{Name: "search/query", Replicas: new(int32(10)), Request: resources("2", "12Gi", ""), Priority: 50},
		{Name: "cache/sessions", Replicas: new(int32(6)), Request: resources("1", "16Gi", ""), Priority: 50},
		{Name: "media/thumbnails", Replicas: new(int32(8)), Request: resources("2", "2Gi", ""), Priority: 30},
		{Name: "mail/sender", Replicas: new(int32(12)), Request: resources("500m", "1Gi", ""), Priority: 20},
		{Name: "ml/fine-tune", Replicas: new(int32(5)), Request: resources("2", "8Gi", "1"), Priority: 10},
		{Name: "ci/runners", Replicas: new(int32(12)), Request: resources("2", "4Gi", ""), Priority: 5},
		{Name: "data/reports", Replicas: new(int32(11)), Request: resources("4", "8Gi", "")},
	}
}

// scheduleTogether places the workloads that share room, on the clusters that are not drained.
func (f *fleet) scheduleTogether(ctx context.Context, umpire *client.Client) error {
	if !f.isDue(5) {
		return nil
	}
	req := &umpirev1.ScheduleFleetRequest{
		Subject: subjectPrefix + "fleet/shared", Workloads: f.sharedWorkloads(), Preempt: true,
	}
	for _, c := range f.clusters {
		if !c.drained() {
			req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{Name: c.name, Labels: c.labels(), Capacity: c.room})
		}
	}
	for _, w := range req.GetWorkloads() {
		running := f.running[w.GetName()]
		for _, name := range slices.Sorted(maps.Keys(running)) {
			w.Targets = append(w.Targets, &umpirev1.WorkloadTarget{Name: name, Current: new(running[name])})
		}
	}
	reply, err := umpire.ScheduleFleet(ctx, req)
	for _, w := range reply.GetWorkloads() {
		f.running[w.GetName()] = replicasByCluster(w.GetTargets())
	}
	return err
}
