package kube

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// SetConditions sets conditions in the object's list, and reports whether the list changed.
// A condition with no ObservedGeneration gets the object's generation. If only its message
// is new, nothing changes; see SetConditionsAndMessages.
func (a *Adapter) SetConditions(
	ctx context.Context, object ctrlclient.Object, list *[]metav1.Condition, set ...metav1.Condition,
) (changed bool, err error) {
	return a.updateConditions(ctx, object, list, newSetRequest(object, set))
}

// SetConditionsAndMessages is like SetConditions, but a new message alone is also a change,
// as it is for meta.SetStatusCondition.
func (a *Adapter) SetConditionsAndMessages(
	ctx context.Context, object ctrlclient.Object, list *[]metav1.Condition, set ...metav1.Condition,
) (changed bool, err error) {
	req := newSetRequest(object, set)
	req.UpdateMessage = true
	return a.updateConditions(ctx, object, list, req)
}

func newSetRequest(object ctrlclient.Object, set []metav1.Condition) *umpirev1.UpdateConditionsRequest {
	req := &umpirev1.UpdateConditionsRequest{Set: conditionsToProto(set)}
	for _, c := range req.GetSet() {
		if c.GetObservedGeneration() == 0 {
			c.ObservedGeneration = object.GetGeneration()
		}
	}
	return req
}

// RemoveConditions removes the conditions of some types from the object's list
// and reports whether the list changed.
func (a *Adapter) RemoveConditions(
	ctx context.Context, object ctrlclient.Object, list *[]metav1.Condition, types ...string,
) (changed bool, err error) {
	return a.updateConditions(ctx, object, list, &umpirev1.UpdateConditionsRequest{Remove: types})
}

func (a *Adapter) updateConditions(
	ctx context.Context, object ctrlclient.Object, list *[]metav1.Condition, req *umpirev1.UpdateConditionsRequest,
) (bool, error) {
	req.Subject = a.subject(object)
	req.Conditions = conditionsToProto(*list)
	// The API server stores whole seconds. The time that is set must equal the time that is read back.
	req.Now = timestamppb.New(time.Now().Truncate(time.Second))
	reply, err := ask(ctx, a.umpire.UpdateConditions, req)
	if err != nil || !reply.GetChanged() {
		return false, err
	}
	var updated []metav1.Condition
	for _, c := range reply.GetConditions() {
		next := metav1.Condition{
			Type:               c.GetType(),
			Status:             metav1.ConditionStatus(c.GetStatus()),
			Reason:             c.GetReason(),
			Message:            c.GetMessage(),
			ObservedGeneration: c.GetObservedGeneration(),
		}
		if at := c.GetLastTransitionTime(); at != nil {
			next.LastTransitionTime = metav1.NewTime(at.AsTime().Local()) // metav1.Time decodes to local time
		}
		updated = append(updated, next)
	}
	*list = updated
	return true, nil
}

func conditionsToProto(conditions []metav1.Condition) []*umpirev1.Condition {
	result := make([]*umpirev1.Condition, len(conditions))
	for i, c := range conditions {
		result[i] = &umpirev1.Condition{
			Type:               c.Type,
			Status:             string(c.Status),
			Reason:             c.Reason,
			Message:            c.Message,
			ObservedGeneration: c.ObservedGeneration,
		}
		if !c.LastTransitionTime.IsZero() {
			result[i].LastTransitionTime = timestamppb.New(c.LastTransitionTime.Time)
		}
	}
	return result
}
