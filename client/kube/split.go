package kube

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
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
	// Replicas holds every target's count by its name, including counts of 0.
	Replicas map[string]int32
	// Changed says whether any count differs from what the children have.
	Changed bool
	// Unplaced is how far the sum of the counts is below the total. Surplus is how far it is above.
	// The counts include the surplus. Under survive it is wanted, so run every count as it is.
	Unplaced, Surplus int32
	// Survivors is how many replicas still run after the worst loss of one domain. It is 0 without survive.
	Survivors int32
	// Strays are the children whose label names no target. Their replicas are
	// placed on other targets, so the caller must remove these children.
	Strays []ctrlclient.Object
}

// Split splits the parent's replicas. It does not change the request.
//
// Each target's Current is the sum of spec.replicas over the children whose label has the
// target's name. A child without that field, such as a pod, counts as 1. A child that is being
// deleted counts as 0. Without a Key, the parent's namespace and name break ties.
func (a *Adapter) Split(
	ctx context.Context, parent ctrlclient.Object, req *umpirev1.SplitReplicasRequest,
	label string, children ...ctrlclient.Object,
) (Split, error) {
	filled := &umpirev1.SplitReplicasRequest{}
	proto.Merge(filled, req)
	filled.Subject = cmp.Or(req.GetSubject(), a.subject(parent))
	filled.Key = cmp.Or(req.GetKey(), path.Join(parent.GetNamespace(), parent.GetName()))
	targets := make(map[string]*umpirev1.Target, len(filled.GetTargets()))
	for _, target := range filled.GetTargets() {
		target.Current = 0
		targets[target.GetName()] = target
	}

	result := Split{Replicas: make(map[string]int32, len(targets))}
	for _, child := range children {
		name := child.GetLabels()[label]
		switch target := targets[name]; {
		case child.GetDeletionTimestamp() != nil: // it counts as 0
		case name == "":
			return Split{}, fmt.Errorf("%s has no label %s to name its subset", a.subject(child), prose.Quote(label))
		case target == nil:
			result.Strays = append(result.Strays, child)
		default:
			if err := addReplicas(target, child); err != nil {
				return Split{}, fmt.Errorf("count the replicas of %s: %w", a.subject(child), err)
			}
		}
	}

	reply, err := ask(withEvicted(ctx, result.Strays, label), a.umpire.SplitReplicas, filled)
	if err != nil {
		return Split{}, err
	}
	result.Unplaced = reply.GetUnplaced()
	result.Surplus = reply.GetSurplus()
	result.Survivors = reply.GetSurvivors()
	for _, target := range reply.GetTargets() {
		result.Replicas[target.GetName()] = target.GetReplicas()
		result.Changed = result.Changed || target.GetDelta() != 0
	}
	return result, nil
}

// withEvicted tells the server's history which clusters the strays are in, because the request does not name them.
func withEvicted(ctx context.Context, strays []ctrlclient.Object, label string) context.Context {
	if len(strays) == 0 {
		return ctx
	}
	clusters := make([]string, len(strays))
	for i, child := range strays {
		clusters[i] = child.GetLabels()[label]
	}
	return metadata.AppendToOutgoingContext(ctx, decision.EvictedHeader, decision.FormatEvicted(sets.Of(clusters)))
}

// addReplicas adds the child's replicas to the target's current count.
func addReplicas(target *umpirev1.Target, child ctrlclient.Object) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(child)
	if err != nil {
		return err
	}
	count, found, err := unstructured.NestedInt64(fields, "spec", "replicas")
	if err != nil {
		return err
	}
	if !found {
		count = 1
	}
	if limit := math.MaxInt32 - int64(target.GetCurrent()); count < 0 || count > limit {
		return fmt.Errorf("spec.replicas must be from 0 to %d, not %d", limit, count)
	}
	target.Current += int32(count)
	return nil
}
