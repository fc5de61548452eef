package demo

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The ledger needs more replicas between these phases, and others must make room for it.
const surgeStarts, surgeEnds = 42, 54

func resources(cpu, memory string) map[string]*structpb.Value {
	return map[string]*structpb.Value{"cpu": structpb.NewStringValue(cpu), "memory": structpb.NewStringValue(memory)}
}

func survive(minAvailable string) *umpirev1.Balanced {
	return &umpirev1.Balanced{Survive: &umpirev1.Survive{MinAvailable: structpb.NewStringValue(minAvailable)}}
}

// sharedWorkloads need almost all the room of the clusters.
func (f *fleet) sharedWorkloads() []*umpirev1.Workload {
	ledgerReplicas := int32(8)
	if f.phase() >= surgeStarts && f.phase() < surgeEnds {
		ledgerReplicas = 14
	}
	return []*umpirev1.Workload{
		{
			Name: "bank/ledger", Replicas: &ledgerReplicas, Request: resources("2", "8Gi"), Priority: 100, Immovable: true,
			ClusterAffinity: &umpirev1.ClusterAffinity{LabelSelector: "region=eu"},
		},
		{
			Name: "shop/storefront", Replicas: f.autoscale(20, 3), Request: resources("1", "2Gi"), Priority: 50,
			DomainLabel: "region", Balanced: survive("70%"),
		},
		{Name: "search/query", Replicas: new(int32(10)), Request: resources("2", "12Gi"), Priority: 50},
		{Name: "mail/sender", Replicas: new(int32(12)), Request: resources("500m", "1Gi"), Priority: 10},
		{Name: "data/reports", Replicas: new(int32(13)), Request: resources("4", "8Gi")},
	}
}

// scheduleTogether places the workloads that share room. It gives up the whole region of a drained cluster.
func (f *fleet) scheduleTogether(ctx context.Context, umpire *client.Client) error {
	if f.step%6 != 0 {
		return nil
	}
	req := &umpirev1.ScheduleFleetRequest{
		Subject: subjectPrefix + "fleet/shared", Workloads: f.sharedWorkloads(), Preempt: true,
	}
	for _, c := range f.clusters {
		isLost := slices.ContainsFunc(f.clusters, func(o *cluster) bool { return o.region == c.region && o.drained() })
		if !isLost {
			req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{
				Name: c.name, Labels: map[string]string{"region": c.region}, Capacity: c.room,
			})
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
