package kube

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// IntOrString converts a count or a percentage for a target's Replicas, Min or Max. Nil stays nil.
func IntOrString(value *intstr.IntOrString) *structpb.Value {
	switch {
	case value == nil:
		return nil
	case value.Type == intstr.String:
		return structpb.NewStringValue(value.StrVal)
	}
	return client.Count(value.IntVal)
}

// Split says how many replicas each target gets.
type Split struct {
	// Replicas holds every target's count, zeros too, by its name.
	Replicas map[string]int32
	// Changed says whether any count differs from the children's.
	Changed bool
	// Unplaced and Surplus are how far the sum falls below or exceeds the total.
	Unplaced, Surplus int32
	// Strays are the children whose label names no target. Their replicas are
	// placed elsewhere, so they are the caller's to remove.
	Strays []ctrlclient.Object
}

// Split splits the parent's replicas. Each target's Current is the sum of
// spec.replicas over the children whose label has its name. A child without that
// field, such as a pod, counts as 1, and one that is being deleted as 0. Without
// a Key, the parent's namespace and name break ties. The request is not changed.
func (a *Adapter) Split(ctx context.Context, parent ctrlclient.Object, req *umpirev1.SplitReplicasRequest, label string, children ...ctrlclient.Object) (Split, error) {
	filled := &umpirev1.SplitReplicasRequest{}
	proto.Merge(filled, req)
	filled.Subject = cmp.Or(req.GetSubject(), a.subject(parent))
	filled.Key = cmp.Or(req.GetKey(), path.Join(parent.GetNamespace(), parent.GetName()))
	filled.Explain = explaining(ctx)
	targets := make(map[string]*umpirev1.Target, len(filled.GetTargets()))
	for _, target := range filled.GetTargets() {
		target.Current, targets[target.GetName()] = 0, target
	}

	result := Split{Replicas: make(map[string]int32, len(targets))}
	for _, child := range children {
		name := child.GetLabels()[label]
		switch target := targets[name]; {
		case child.GetDeletionTimestamp() != nil:
		case name == "":
			return Split{}, fmt.Errorf("%s has no label %s to name its subset", a.subject(child), prose.Quote(label))
		case target == nil:
			result.Strays = append(result.Strays, child)
		default:
			count, err := replicasOf(child)
			if err != nil {
				return Split{}, fmt.Errorf("count the replicas of %s: %w", a.subject(child), err)
			}
			if room := math.MaxInt32 - int64(target.GetCurrent()); count < 0 || count > room {
				return Split{}, fmt.Errorf("spec.replicas of %s must be from 0 to %d, not %d", a.subject(child), room, count)
			}
			target.Current += int32(count)
		}
	}

	reply, err := a.umpire.SplitReplicas(ctx, filled)
	if err != nil {
		return Split{}, err
	}
	report(ctx, reply)
	result.Unplaced, result.Surplus = reply.GetUnplaced(), reply.GetSurplus()
	for _, target := range reply.GetTargets() {
		result.Replicas[target.GetName()] = target.GetReplicas()
		result.Changed = result.Changed || target.GetDelta() != 0
	}
	return result, nil
}

func replicasOf(child ctrlclient.Object) (int64, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(child)
	if err != nil {
		return 0, err
	}
	count, found, err := unstructured.NestedInt64(fields, "spec", "replicas")
	if !found && err == nil {
		return 1, nil
	}
	return count, err
}
