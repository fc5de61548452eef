// Package spread is an example controller that spreads a Deployment over member clusters.
//
// Spreads that name the same Deployment compete for one Bundle on the hub. The
// winner writes its schedule there, and each member gets what the Bundle renders.
package spread

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/umpire/umpire/client/kube"
)

const (
	finalizer   = "demo.example.com/withdraw"
	memberLabel = "demo.example.com/member"
)

type reconciler struct {
	umpire  *kube.Adapter
	hub     ctrlclient.Client
	members map[string]ctrlclient.Client
}

// Reconcile brings one Spread's Bundle and Deployments up to date.
func (r *reconciler) Reconcile(ctx context.Context, s *Spread) (reconcile.Result, error) {
	var done reconcile.Result
	bundle := NewBundle(s.Namespace, s.Spec.Deployment)
	if err := r.hub.Get(ctx, ctrlclient.ObjectKeyFromObject(bundle), bundle); ctrlclient.IgnoreNotFound(err) != nil {
		return done, err
	}
	if s.DeletionTimestamp != nil {
		return done, r.finalize(ctx, s, bundle)
	}
	if controllerutil.AddFinalizer(s, finalizer) {
		return done, r.hub.Update(ctx, s) // the update causes another reconcile
	}
	stored := bundle.DeepCopy()

	// Who owns the Deployment? A Bundle that another Spread has released is adopted.
	claim, err := r.umpire.Own(ctx, bundle, s, kube.Claim{Tier: s.Spec.Tier, SameCluster: true, Adopt: true})
	if err != nil {
		return done, r.fail(ctx, s, err)
	}
	if !claim.Granted {
		r.forget(ctx, s) // it no longer drains any member
		message := "The Bundle " + bundle.GetName() + " has another owner."
		return done, r.setPlaced(ctx, s, metav1.ConditionFalse, "Yielded", message)
	}
	// Which members are drained?
	remedies, err := r.remedies(ctx, s)
	if err != nil {
		return done, r.fail(ctx, s, err)
	}
	// How many replicas does each get?
	split, err := r.split(ctx, s, bundle, remedies)
	if err != nil {
		return done, r.fail(ctx, s, err)
	}
	// What does each receive?
	if err := r.schedule(ctx, s, bundle, split); err != nil {
		return done, r.fail(ctx, s, err)
	}

	if !equality.Semantic.DeepEqual(stored, bundle) {
		if err := save(ctx, r.hub, bundle); err != nil {
			return done, err
		}
	}
	r.umpire.Requeue(claim.Displaced...)
	if err := r.deliver(ctx, bundle); err != nil {
		return done, r.fail(ctx, s, err)
	}
	if err := r.reportSplit(ctx, s, split); err != nil {
		return done, err
	}
	return reconcile.Result{RequeueAfter: remedies.RequeueAfter}, nil
}

func (r *reconciler) reportSplit(ctx context.Context, s *Spread, split kube.Split) error {
	message := fmt.Sprintf("The Spread asks for %d replicas.", s.Spec.Replicas)
	if split.Unplaced > 0 {
		return r.setPlaced(ctx, s, metav1.ConditionFalse, "NoRoom", message)
	}
	return r.setPlaced(ctx, s, metav1.ConditionTrue, "Delivered", message)
}

func (r *reconciler) setPlaced(
	ctx context.Context, s *Spread, status metav1.ConditionStatus, reason, message string,
) error {
	placed := metav1.Condition{Type: "Placed", Status: status, Reason: reason, Message: message}
	changed, err := r.umpire.SetConditions(ctx, s, &s.Status.Conditions, placed)
	if err != nil || !changed {
		return err
	}
	return r.hub.Status().Update(ctx, s)
}

// fail shows the cause on the Spread, and returns it so that the reconcile is tried again.
func (r *reconciler) fail(ctx context.Context, s *Spread, cause error) error {
	reason := "Failed"
	if errors.Is(cause, errNameTaken) {
		reason = "NameTaken"
	}
	return errors.Join(cause, r.setPlaced(ctx, s, metav1.ConditionFalse, reason, cause.Error()))
}

// forget removes an object from umpire's current state. It only logs a failure, so that umpire cannot block a deletion.
func (r *reconciler) forget(ctx context.Context, object ctrlclient.Object) {
	if err := r.umpire.Forget(ctx, object); err != nil {
		log.FromContext(ctx).Error(err, "Cannot remove an object from umpire's current state", "object", object.GetName())
	}
}

func save(ctx context.Context, c ctrlclient.Client, object ctrlclient.Object) error {
	if object.GetResourceVersion() == "" {
		return c.Create(ctx, object)
	}
	return c.Update(ctx, object)
}
