package demo

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// One cluster is down between these phases.
const outageStarts, outageEnds = 18, 32

const drain = "Drain"

type cluster struct {
	name, region string
	weight       int64
	// capacity is how many replicas of one workload fit.
	capacity int32
	// room is for the workloads that are scheduled together.
	room       map[string]*structpb.Value
	conditions []*umpirev1.Condition
	actions    []string
}

func newClusters() []*cluster {
	return []*cluster{
		{name: "us-east", region: "us", weight: 3, capacity: 30, room: resources("32", "96Gi")},
		{name: "eu-west", region: "eu", weight: 3, capacity: 24, room: resources("48", "160Gi")},
		{name: "us-west", region: "us", weight: 2, capacity: 20, room: resources("16", "64Gi")},
		{name: "ap-south", region: "ap", weight: 1, capacity: 8, room: resources("24", "64Gi")},
	}
}

func (c *cluster) drained() bool { return slices.Contains(c.actions, drain) }

// probeClusters reports each cluster at the start and then regularly. It reports a failure or recovery at once.
func (f *fleet) probeClusters(ctx context.Context, umpire *client.Client) error {
	for i, c := range f.clusters {
		failing := i == f.step/cycleSteps%len(f.clusters)
		changes := failing && (f.phase() == outageStarts || f.phase() == outageEnds)
		isDue := c.conditions == nil || f.step%(3*len(f.clusters)) == 3*i
		if !changes && !isDue {
			continue
		}
		ready := &umpirev1.Condition{
			Type: "Ready", Status: "True", Reason: "ClusterReady", Message: "The API server answers.",
		}
		if failing && f.phase() >= outageStarts && f.phase() < outageEnds {
			ready = &umpirev1.Condition{
				Type: "Ready", Status: "False", Reason: "ClusterUnreachable", Message: "Three probes in a row timed out.",
			}
		}
		reply, err := umpire.UpdateConditions(ctx, &umpirev1.UpdateConditionsRequest{
			Subject: subjectPrefix + "cluster/" + c.name, Conditions: c.conditions, Set: []*umpirev1.Condition{ready},
		})
		if err != nil {
			return err
		}
		c.conditions = reply.GetConditions()
	}
	return nil
}

// applyRemedies drains each cluster that is not ready.
func (f *fleet) applyRemedies(ctx context.Context, umpire *client.Client) error {
	if f.step%4 != 0 {
		return nil
	}
	notReady := &umpirev1.DecisionMatches{AnyOf: []*umpirev1.ConditionMatch{
		{ConditionType: "Ready", Operator: "Equal", ConditionStatus: "False"},
	}}
	req := &umpirev1.CalculateRemedyActionsRequest{Subject: subjectPrefix + "fleet/prod", Remedies: []*umpirev1.Remedy{
		{Name: "drain-unready", Actions: []string{drain}, DecisionMatches: notReady},
		{
			Name: "steer-us-traffic", Actions: []string{"TrafficControl"}, DecisionMatches: notReady,
			ClusterAffinity: &umpirev1.ClusterAffinity{LabelSelector: "region=us"},
		},
	}}
	for _, c := range f.clusters {
		req.Clusters = append(req.Clusters, &umpirev1.ClusterState{
			Name: c.name, Labels: map[string]string{"region": c.region},
			Conditions: c.conditions, CurrentActions: c.actions,
		})
	}
	reply, err := umpire.CalculateRemedyActions(ctx, req)
	for i, answer := range reply.GetClusters() {
		f.clusters[i].actions = answer.GetActions()
	}
	return err
}
