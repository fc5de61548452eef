package spread

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/umpire/umpire/client/kube"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The API server adds defaults, so a Deployment is compared by a hash of what was asked for.
const hashAnnotation = "demo.example.com/hash"

var errNameTaken = errors.New("a Deployment of that name is in the way")

// deliver gives each member what the Bundle renders for it. One that fails does not hold up the others.
func (r *reconciler) deliver(ctx context.Context, bundle *unstructured.Unstructured) error {
	rendered, err := r.umpire.Render(ctx, bundle)
	if err != nil {
		return err
	}
	var failures []error
	unplaced := maps.Clone(r.members)
	for _, out := range rendered {
		delete(unplaced, out.Cluster)
		if err := r.apply(ctx, bundle, out); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", out.Cluster, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...) // nothing is removed until its replacement is in place
	}
	return r.remove(ctx, bundle, unplaced)
}

func (r *reconciler) apply(ctx context.Context, bundle *unstructured.Unstructured, out kube.Rendered) error {
	if out.Err != nil {
		return out.Err
	}
	text, err := out.Object.MarshalJSON()
	if err != nil {
		return err
	}
	var want appsv1.Deployment
	if err := json.Unmarshal(text, &want); err != nil {
		return err
	}
	have, err := r.deployment(ctx, out.Cluster, bundle)
	if err != nil {
		return err
	}
	// The Bundle is on the hub, so this claim writes annotations and no owner reference.
	// It does not adopt: a Deployment that somebody made by hand is theirs.
	claim, err := r.umpire.Own(ctx, have, bundle, kube.Claim{Policy: umpirev1.Policy_POLICY_KEEP})
	if err != nil {
		return err
	}
	switch {
	case claim.Granted:
	case claim.Reason == kube.ReasonNotAdopted:
		return fmt.Errorf("%w: this controller did not make it", errNameTaken)
	case claim.Reason == "ALREADY_OWNED":
		return fmt.Errorf("%w: it belongs to %s", errNameTaken, claim.Owner)
	default:
		return fmt.Errorf("the claim on the Deployment is refused with %s", claim.Reason)
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(text))
	if !claim.Changed && have.Annotations[hashAnnotation] == hash && equality.Semantic.DeepEqual(have.Spec.Replicas, want.Spec.Replicas) {
		return nil
	}
	have.Spec = want.Spec
	have.Labels = labels.Merge(labels.Merge(have.Labels, want.Labels), labels.Set{memberLabel: out.Cluster})
	have.Annotations = labels.Merge(labels.Merge(have.Annotations, want.Annotations), labels.Set{hashAnnotation: hash})
	return save(ctx, r.members[out.Cluster], have)
}

// deployment reads a Bundle's Deployment on a member. If there is none it has only a name.
func (r *reconciler) deployment(ctx context.Context, member string, bundle *unstructured.Unstructured) (*appsv1.Deployment, error) {
	if r.members[member] == nil {
		return nil, fmt.Errorf("%q is not a member cluster", member)
	}
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: bundle.GetNamespace(), Name: bundle.GetName()}}
	return d, ctrlclient.IgnoreNotFound(r.members[member].Get(ctx, ctrlclient.ObjectKeyFromObject(d), d))
}

// remove deletes the Deployments that the Bundle holds on some members. No
// garbage collector does that across clusters.
func (r *reconciler) remove(ctx context.Context, bundle *unstructured.Unstructured, members map[string]ctrlclient.Client) error {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		d, err := r.deployment(ctx, name, bundle)
		if err != nil {
			return err
		}
		held, err := r.umpire.Release(d, bundle)
		if held {
			err = members[name].Delete(ctx, d, ctrlclient.Preconditions{ResourceVersion: &d.ResourceVersion})
		}
		if ctrlclient.IgnoreNotFound(err) != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// withdraw lets a deleted Spread go. The Deployments keep running if a rival is waiting for them.
func (r *reconciler) withdraw(ctx context.Context, s *Spread, bundle *unstructured.Unstructured) error {
	if !controllerutil.RemoveFinalizer(s, finalizer) {
		return nil
	}
	spreads, err := r.spreadsOf(ctx, bundle)
	if err != nil {
		return err
	}
	wanted := slices.ContainsFunc(spreads, func(rival Spread) bool { return rival.DeletionTimestamp == nil })
	released, err := r.umpire.Release(bundle, s)
	if err != nil {
		return err
	}
	holder, err := kube.RecordedOwner(bundle)
	switch {
	case err != nil:
	case !wanted && holder == nil && metav1.GetControllerOf(bundle) == nil:
		if err = r.remove(ctx, bundle, r.members); err == nil {
			err = ctrlclient.IgnoreNotFound(r.hub.Delete(ctx, bundle))
		}
	case released:
		err = r.hub.Update(ctx, bundle)
	}
	if err != nil {
		return err
	}
	return ctrlclient.IgnoreNotFound(r.hub.Update(ctx, s))
}

// spreadsOf lists the Spreads that name a Bundle or a Deployment.
func (r *reconciler) spreadsOf(ctx context.Context, object ctrlclient.Object) ([]Spread, error) {
	var spreads list[Spread]
	err := r.hub.List(ctx, &spreads, ctrlclient.InNamespace(object.GetNamespace()))
	return slices.DeleteFunc(spreads.Items, func(s Spread) bool { return s.Spec.Deployment != object.GetName() }), err
}
