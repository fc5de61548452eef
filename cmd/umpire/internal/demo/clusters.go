package demo

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// One region is down between these phases.
const outageStarts, outageEnds = 4, 28

// regions are in the order in which they are lost.
var regions = []string{"us", "ap", "eu"}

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
		{name: "us-east", region: "us", weight: 3, capacity: 24, room: resources("48", "192Gi", "4")},
		{name: "us-west", region: "us", weight: 2, capacity: 16, room: resources("32", "128Gi", "")},
		{name: "eu-west", region: "eu", weight: 3, capacity: 24, room: resources("48", "160Gi", "4")},
		{name: "eu-north", region: "eu", weight: 1, capacity: 12, room: resources("24", "96Gi", "")},
		{name: "ap-south", region: "ap", weight: 2, capacity: 16, room: resources("40", "128Gi", "2")},
		{name: "ap-east", region: "ap", weight: 1, capacity: 8, room: resources("24", "96Gi", "")},
	}
}

func (c *cluster) drained() bool { return slices.Contains(c.actions, drain) }

func (c *cluster) labels() map[string]string { return map[string]string{"region": c.region} }

// lostRegion is empty while every region is up. Only the health monitor reads it.
// The other controllers learn of a loss from umpire's answers.
func (f *fleet) lostRegion() string {
	if f.phase() < outageStarts || f.phase() >= outageEnds {
		return ""
	}
	return regions[f.step/cycleSteps%len(regions)]
}

// probeClusters reports each cluster regularly. It reports a failure or recovery at once.
func (f *fleet) probeClusters(ctx context.Context, umpire *client.Client) error {
	for i, c := range f.clusters {
		ready := &umpirev1.Condition{
			Type: "Ready", Status: "True", Reason: "ClusterReady", Message: "The API server answers.",
		}
		if c.region == f.lostRegion() {
			ready = &umpirev1.Condition{
				Type: "Ready", Status: "False", Reason: "ClusterUnreachable", Message: "Three probes in a row timed out.",
			}
		}
		isReported := len(c.conditions) > 0 && c.conditions[0].GetStatus() == ready.GetStatus()
		if isReported && f.step%(3*len(f.clusters)) != 3*i {
			continue
		}
		reply, err := umpire.UpdateConditions(ctx, &umpirev1.UpdateConditionsRequest{
			Subject: subjectPrefix + "cluster/" + c.name, Conditions: c.conditions, Set: []*umpirev1.Condition{ready},
		})
		if err != nil {
			return err
		}
		c.conditions = reply.GetConditions()
		if !isReported {
			f.changedAt = f.step
		}
	}
	return nil
}

// applyRemedies drains each cluster that is not ready.
func (f *fleet) applyRemedies(ctx context.Context, umpire *client.Client) error {
	if !f.isDue(4) {
		return nil
	}
	notReady := &umpirev1.DecisionMatches{AnyOf: []*umpirev1.ConditionMatch{
		{ConditionType: "Ready", Operator: "Equal", ConditionStatus: "False"},
	}}
	req := &umpirev1.CalculateRemedyActionsRequest{Subject: subjectPrefix + "fleet/prod", Remedies: []*umpirev1.Remedy{
		{Name: "drain-unready", Actions: []string{drain}, DecisionMatches: notReady},
		{
			Name: "steer-traffic", Actions: []string{"TrafficControl"}, DecisionMatches: notReady,
			ClusterAffinity: &umpirev1.ClusterAffinity{LabelSelector: "region in (us,eu)"},
		},
	}}
	for _, c := range f.clusters {
		req.Clusters = append(req.Clusters, &umpirev1.ClusterState{
			Name: c.name, Labels: c.labels(), Conditions: c.conditions, CurrentActions: c.actions,
		})
	}
	reply, err := umpire.CalculateRemedyActions(ctx, req)
	for i, answer := range reply.GetClusters() {
		c := f.clusters[i]
		if !slices.Equal(c.actions, answer.GetActions()) {
			f.changedAt = f.step
		}
		c.actions = answer.GetActions()
	}
	return err
}
