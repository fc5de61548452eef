package kube

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Cluster is what a cluster reports.
type Cluster struct {
	Name       string
	Labels     map[string]string
	Conditions []metav1.Condition
	// Actions are the actions that apply to it now. They affect only [Remedies.Changed].
	Actions []string
}

// Remedies says which actions apply to each cluster.
type Remedies struct {
	// Actions holds each cluster's actions, sorted, by its name.
	Actions map[string][]string
	// Changed says whether any cluster's actions differ from [Cluster.Actions].
	Changed bool
	// RequeueAfter is how long until time alone changes the answer, or 0 if it never does.
	// Return it in the reconcile.Result, because no watch event comes at that time.
	RequeueAfter time.Duration
}

// Has reports whether the action applies to the cluster.
func (r Remedies) Has(cluster, action string) bool {
	return slices.Contains(r.Actions[cluster], action)
}

// Remedies tests each remedy against each cluster. The object is the one being reconciled.
func (a *Adapter) Remedies(
	ctx context.Context, object ctrlclient.Object, remedies []*umpirev1.Remedy, clusters ...Cluster,
) (Remedies, error) {
	req := &umpirev1.CalculateRemedyActionsRequest{Subject: a.subject(object), Remedies: remedies}
	for _, c := range clusters {
		req.Clusters = append(req.Clusters, &umpirev1.ClusterState{
			Name: c.Name, Labels: c.Labels, Conditions: conditionsToProto(c.Conditions), CurrentActions: c.Actions,
		})
	}
	reply, err := ask(ctx, a.umpire.CalculateRemedyActions, req)
	if err != nil {
		return Remedies{}, err
	}
	result := Remedies{Actions: make(map[string][]string, len(clusters))}
	for _, c := range reply.GetClusters() {
		result.Actions[c.GetName()] = c.GetActions()
		result.Changed = result.Changed || len(c.GetAdded())+len(c.GetRemoved()) > 0
		wait := c.GetRecheckAfter().AsDuration()
		if wait > 0 && (result.RequeueAfter == 0 || wait < result.RequeueAfter) {
			result.RequeueAfter = wait
		}
	}
	return result, nil
}
