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

// reasonAlreadyOwned is umpire's answer to a claim with POLICY_KEEP on an object that has another owner.
const reasonAlreadyOwned = "ALREADY_OWNED"

var errNameTaken = errors.New("another Deployment has that name")

// deliver gives each member what the Bundle renders for it. A failure on one does not stop the others.
func (r *reconciler) deliver(ctx context.Context, bundle *unstructured.Unstructured) error {
	rendered, err := r.umpire.Render(ctx, bundle)
	if err != nil {
		return err
	}
	var errs []error
	unplaced := maps.Clone(r.members)
	for _, out := range rendered {
		delete(unplaced, out.Cluster)
		if err := r.apply(ctx, bundle, out); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", out.Cluster, err))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...) // nothing is removed until its replacement is in place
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
	// It does not set Adopt, so it never takes a Deployment that somebody made by hand.
	claim, err := r.umpire.Own(ctx, have, bundle, kube.Claim{Policy: umpirev1.Policy_POLICY_KEEP})
	if err != nil {
		return err
	}
	if !claim.Granted {
		return refusalError(claim)
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(text))
	sameReplicas := equality.Semantic.DeepEqual(have.Spec.Replicas, want.Spec.Replicas)
	if !claim.Changed && sameReplicas && have.Annotations[hashAnnotation] == hash {
		return nil
	}
	have.Spec = want.Spec
	have.Labels = labels.Merge(have.Labels, want.Labels)
	have.Labels[memberLabel] = out.Cluster
	have.Annotations = labels.Merge(have.Annotations, want.Annotations)
	have.Annotations[hashAnnotation] = hash
	return save(ctx, r.members[out.Cluster], have)
}

func refusalError(claim kube.Ownership) error {
	switch claim.Reason {
	case kube.ReasonNotAdopted:
		return fmt.Errorf("%w: this controller did not make it", errNameTaken)
	case reasonAlreadyOwned:
		return fmt.Errorf("%w: it belongs to %s", errNameTaken, claim.Owner)
	}
	return fmt.Errorf("the claim on the Deployment is refused with %s", claim.Reason)
}

// deployment reads a Bundle's Deployment on a member. If there is none, the result has only a name.
func (r *reconciler) deployment(
	ctx context.Context, member string, bundle *unstructured.Unstructured,
) (*appsv1.Deployment, error) {
	if r.members[member] == nil {
		return nil, fmt.Errorf("%q is not a member cluster", member)
	}
	d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: bundle.GetNamespace(), Name: bundle.GetName()}}
	return d, ctrlclient.IgnoreNotFound(r.members[member].Get(ctx, ctrlclient.ObjectKeyFromObject(d), d))
}

// remove deletes the Deployments that the Bundle owns on some members. No
// garbage collector does that across clusters.
func (r *reconciler) remove(
	ctx context.Context, bundle *unstructured.Unstructured, members map[string]ctrlclient.Client,
) error {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		d, err := r.deployment(ctx, name, bundle)
		if err != nil {
			return err
		}
		owned, err := r.umpire.Release(d, bundle)
		if owned {
			err = members[name].Delete(ctx, d, ctrlclient.Preconditions{ResourceVersion: &d.ResourceVersion})
		}
		if ctrlclient.IgnoreNotFound(err) != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// finalize cleans up for a Spread that is being deleted, and then removes its finalizer.
func (r *reconciler) finalize(ctx context.Context, s *Spread, bundle *unstructured.Unstructured) error {
	if !controllerutil.RemoveFinalizer(s, finalizer) {
		return nil
	}
	if err := r.releaseBundle(ctx, s, bundle); err != nil {
		return err
	}
	r.forget(ctx, s)
	return ctrlclient.IgnoreNotFound(r.hub.Update(ctx, s))
}

// releaseBundle gives up the Bundle. If nobody else owns or wants it, the Bundle and its Deployments are deleted.
func (r *reconciler) releaseBundle(ctx context.Context, s *Spread, bundle *unstructured.Unstructured) error {
	spreads, err := r.spreadsOf(ctx, bundle)
	if err != nil {
		return err
	}
	released, err := r.umpire.Release(bundle, s)
	if err != nil {
		return err
	}
	owner, err := kube.RecordedOwner(bundle)
	if err != nil {
		return err
	}
	wanted := slices.ContainsFunc(spreads, func(other Spread) bool { return other.DeletionTimestamp == nil })
	if !wanted && owner == nil && metav1.GetControllerOf(bundle) == nil {
		if err := r.remove(ctx, bundle, r.members); err != nil {
			return err
		}
		r.forget(ctx, bundle)
		return ctrlclient.IgnoreNotFound(r.hub.Delete(ctx, bundle))
	}
	if released {
		return r.hub.Update(ctx, bundle)
	}
	return nil
}

// spreadsOf lists the Spreads that name a Bundle or a Deployment.
func (r *reconciler) spreadsOf(ctx context.Context, object ctrlclient.Object) ([]Spread, error) {
	var spreads list[Spread]
	err := r.hub.List(ctx, &spreads, ctrlclient.InNamespace(object.GetNamespace()))
	return slices.DeleteFunc(spreads.Items, func(s Spread) bool { return s.Spec.Deployment != object.GetName() }), err
}
