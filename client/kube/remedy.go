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
	// Actions are those that it is under now. They affect only [Remedies.Changed].
	Actions []string
}

// Remedies says which actions each cluster is under.
type Remedies struct {
	// Actions holds each cluster's actions, sorted, by its name.
	Actions map[string][]string
	// Changed says whether any cluster's actions differ from those it was under.
	Changed bool
	// RequeueAfter is how long until the answer changes by time alone, or 0 if it
	// never does. Return it in the reconcile.Result: no event marks that moment.
	RequeueAfter time.Duration
}

// Has reports whether the cluster is under the action.
func (r Remedies) Has(cluster, action string) bool {
	return slices.Contains(r.Actions[cluster], action)
}

// Remedies tests each remedy against each cluster, on behalf of the object being reconciled.
func (a *Adapter) Remedies(ctx context.Context, object ctrlclient.Object, remedies []*umpirev1.Remedy, clusters ...Cluster) (Remedies, error) {
	req := &umpirev1.CalculateRemedyActionsRequest{Subject: a.subject(object), Explain: explaining(ctx), Remedies: remedies}
	for _, c := range clusters {
		req.Clusters = append(req.Clusters, &umpirev1.ClusterState{
			Name: c.Name, Labels: c.Labels, Conditions: conditionsTo(c.Conditions), CurrentActions: c.Actions,
		})
	}
	reply, err := a.umpire.CalculateRemedyActions(ctx, req)
	if err != nil {
		return Remedies{}, err
	}
	report(ctx, reply)
	result := Remedies{Actions: make(map[string][]string, len(clusters))}
	for _, c := range reply.GetClusters() {
		result.Actions[c.GetName()] = c.GetActions()
		result.Changed = result.Changed || len(c.GetAdded())+len(c.GetRemoved()) > 0
		if wait := c.GetRecheckAfter().AsDuration(); wait > 0 && (result.RequeueAfter == 0 || wait < result.RequeueAfter) {
			result.RequeueAfter = wait
		}
	}
	return result, nil
}
