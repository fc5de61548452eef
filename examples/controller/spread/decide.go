package spread

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/durationpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/client/kube"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const drain = "Drain"

// remedies drains the members that have been unhealthy for long enough.
func (r *reconciler) remedies(ctx context.Context, s *Spread) (kube.Remedies, error) {
	var clusters []kube.Cluster
	for _, share := range s.Spec.Members {
		var member Member
		err := r.hub.Get(ctx, ctrlclient.ObjectKey{Name: share.Name}, &member)
		if ctrlclient.IgnoreNotFound(err) != nil {
			return kube.Remedies{}, err
		}
		clusters = append(clusters, kube.Cluster{Name: share.Name, Conditions: member.Status.Conditions})
	}
	unhealthy := &umpirev1.ConditionMatch{
		ConditionType:   "Healthy",
		Operator:        "Equal",
		ConditionStatus: "False",
		HeldFor:         durationpb.New(s.Spec.DrainAfter.Duration),
	}
	return r.umpire.Remedies(ctx, s, []*umpirev1.Remedy{{
		Name: "drain-unhealthy", Actions: []string{drain},
		DecisionMatches: &umpirev1.DecisionMatches{AnyOf: []*umpirev1.ConditionMatch{unhealthy}},
	}}, clusters...)
}

// split divides the replicas between the members. A drained member has the weight 0.
func (r *reconciler) split(
	ctx context.Context, s *Spread, bundle *unstructured.Unstructured, remedies kube.Remedies,
) (kube.Split, error) {
	// If no member can take the replicas, draining would only stop the ones that still run.
	canDrain := slices.ContainsFunc(s.Spec.Members, func(share Share) bool {
		return !remedies.Has(share.Name, drain) && (share.Weight == nil || *share.Weight > 0)
	})
	req := &umpirev1.SplitReplicasRequest{Replicas: &s.Spec.Replicas}
	var children []ctrlclient.Object
	for _, share := range s.Spec.Members {
		if r.members[share.Name] == nil {
			return kube.Split{}, fmt.Errorf("spec.members names %q, which is not a member cluster", share.Name)
		}
		target := &umpirev1.Target{Name: share.Name, Weight: share.Weight, Max: kube.IntOrString(share.Max)}
		if canDrain && remedies.Has(share.Name, drain) {
			target.Weight = new(int64(0))
		}
		req.Targets = append(req.Targets, target)
		child, err := r.deployment(ctx, share.Name, bundle)
		if err != nil {
			return kube.Split{}, err
		}
		if child.Labels[memberLabel] == share.Name {
			children = append(children, child)
		}
	}
	// The Bundle is the parent, so that ties break the same way after another Spread takes over.
	return r.umpire.Split(ctx, bundle, req, memberLabel, children...)
}

// schedule writes the template, the placement and the overrides into the Bundle.
func (r *reconciler) schedule(
	ctx context.Context, s *Spread, bundle *unstructured.Unstructured, split kube.Split,
) error {
	var spec map[string]any
	if err := kubejson.Unmarshal(s.Spec.Template.Raw, &spec); err != nil {
		return fmt.Errorf("spec.template: %w", err)
	}
	template := map[string]any{
		"apiVersion": "apps/v1",
		"kind":       "Deployment",
		"metadata":   map[string]any{"namespace": s.Namespace, "name": s.Spec.Deployment},
		"spec":       spec,
	}
	if err := unstructured.SetNestedField(bundle.Object, template, "spec", "template"); err != nil {
		return err
	}
	var names []string
	patches := map[string][]kube.Patch{}
	for _, share := range s.Spec.Members {
		names = append(names, share.Name)
		count := kube.Patch{Op: "add", Path: "/spec/replicas", Value: fmt.Append(nil, split.Replicas[share.Name])}
		patches[share.Name] = append(slices.Clone(share.Patches), count)
	}
	if _, err := r.umpire.SetPlacement(ctx, bundle, "spread", names...); err != nil {
		return err
	}
	_, err := r.umpire.SetOverrides(ctx, bundle, "spread", patches)
	return err
}
