package conditions_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/timestamppb"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/conditions"
)

// An object's generation never falls, so it does not here. Only the order of the lists may differ.
func TestUpdateMessageMatchesSetStatusCondition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ours []*umpirev1.Condition
		var theirs []metav1.Condition
		var generation int64
		for second := range rapid.Int64Range(1, 30).Draw(t, "steps") {
			pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "value") }
			if rapid.IntRange(0, 7).Draw(t, "edit") == 7 {
				generation++
			}
			set := &umpirev1.Condition{
				Type: pick("A", "B"), Status: pick("True", "False"), Reason: pick("R", "S"), Message: pick("", "m", "n"),
				ObservedGeneration: generation, LastTransitionTime: timestamppb.New(time.Unix(second, 0)),
			}
			reply, err := conditions.Update(&umpirev1.UpdateConditionsRequest{
				Conditions: ours, Set: []*umpirev1.Condition{set}, Now: set.GetLastTransitionTime(), UpdateMessage: true,
			})
			if err != nil {
				t.Fatal(err)
			}
			ours = reply.GetConditions()
			if changed := meta.SetStatusCondition(&theirs, toKubernetes(set)[0]); changed != reply.GetChanged() {
				t.Fatalf("changed is %t, and for Kubernetes it is %t", reply.GetChanged(), changed)
			}
			if diff := cmp.Diff(byType(theirs), byType(toKubernetes(ours...))); diff != "" {
				t.Fatalf("conditions (-Kubernetes +umpire):\n%s", diff)
			}
		}
	})
}

func toKubernetes(list ...*umpirev1.Condition) []metav1.Condition {
	var result []metav1.Condition
	for _, c := range list {
		result = append(result, metav1.Condition{
			Type: c.Type, Status: metav1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message,
			ObservedGeneration: c.ObservedGeneration, LastTransitionTime: metav1.NewTime(c.LastTransitionTime.AsTime()),
		})
	}
	return result
}

func byType(list []metav1.Condition) []metav1.Condition {
	return slices.SortedFunc(slices.Values(list), func(a, b metav1.Condition) int {
		return strings.Compare(a.Type, b.Type)
	})
}
