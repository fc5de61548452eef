package kube_test

import (
	"encoding/json"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestFederatedObjectKeepsEveryOtherField(t *testing.T) {
	const spec = `{"future": 9007199254740993, "follows": [], "template": {"kind": "X", "n": 9007199254740993},
		"placements": [{"controller": "theirs", "why": "unknown",
			"placement": [{"cluster": "z", "weight": 2}, {"cluster": "a"}]}],
		"overrides": [{"controller": "theirs", "clusters": [
			{"cluster": "a", "patches": [{"op": "add", "path": "/m", "value": 9007199254740995, "x": null}]}]}]}`
	umpire := adapter()
	object := federated(spec)
	patches := map[string][]kube.Patch{
		"z": nil,
		"a": {{Op: "add", Path: "/o", Value: []byte(`{ "b": 9007199254740997, "a": "<" }`)}},
	}
	for _, want := range []bool{true, false} {
		equal(t, must(umpire.SetPlacement(ctx, object, "mine", "b", "a", "b")), want)
		equal(t, must(umpire.SetOverrides(ctx, object, "mine", patches)), want)
		object = federated(specOf(object.DeepCopy())) // as read back from a server
	}
	equal(t, must(umpire.Render(ctx, object))[0].Object.Object, map[string]any{
		"kind": "X",
		"n":    int64(9007199254740993),
		"m":    int64(9007199254740995),
		"o":    map[string]any{"a": "<", "b": int64(9007199254740997)},
	})
	must(umpire.SetPlacement(ctx, object, "mine"))
	must(umpire.SetOverrides(ctx, object, "mine", nil))
	equal(t, object, federated(spec))
}

func TestTheCallersEntryKeepsItsOtherFields(t *testing.T) {
	object := federated(`{"placements": [{"controller": "mine", "why": "kept", "placement": [{"cluster": "a", "n": 1}]}]}`)
	must(adapter().SetPlacement(ctx, object, "mine", "b"))
	equal(t, specOf(object), `{"placements":[{"controller":"mine","placement":[{"cluster":"b"}],"why":"kept"}]}`)
}

func TestAStoredCopyPatchRenders(t *testing.T) {
	object := federated(`{"template": {"a": 1}, "placements": [{"controller": "mine", "placement": [{"cluster": "x"}]}]}`)
	object.SetAPIVersion("example.com/v1")
	must(adapter().SetOverrides(ctx, object, "mine", map[string][]kube.Patch{"x": {{Op: "copy", From: "/a", Path: "/b"}}}))
	rendered := must(adapter().Render(ctx, object))[0]
	testkit.Must(t, rendered.Err)
	equal(t, rendered.Object.Object, map[string]any{"a": int64(1), "b": int64(1)})
}

func TestAPatchThatKubeAdmiralWouldPruneIsRefused(t *testing.T) {
	kept := kube.Patch{Op: "add", Path: "/a", Value: []byte(`{"b": null}`)}
	for _, c := range []struct {
		patch kube.Patch
		field string
	}{
		{kube.Patch{Op: "copy", From: "/a", Path: "/b"}, "from"},
		{kube.Patch{Op: "move", Path: "/b"}, "from"},
		{kube.Patch{Op: "remove", From: "/a", Path: "/b"}, "from"},
		{kube.Patch{Path: "/b", Value: []byte(" null")}, "value"},
	} {
		object := federated(`{}`)
		_, err := adapter().SetOverrides(ctx, object, "mine", map[string][]kube.Patch{"x": {kept, c.patch}})
		testkit.Contains(t, fmt.Sprint(err), `patches["x"][1].`+c.field)
		equal(t, specOf(object), `{}`)
	}
}

func TestAPrunedValueRendersAsNull(t *testing.T) {
	rendered := must(adapter().Render(ctx, federated(`{"template": {"a": 1},
		"placements": [{"controller": "c", "placement": [{"cluster": "x"}]}],
		"overrides": [{"controller": "c", "clusters": [{"cluster": "x", "patches": [{"path": "/a"}]}]}]}`)))[0]
	testkit.Must(t, rendered.Err)
	equal(t, rendered.Object.Object, map[string]any{"a": nil})
}

func TestFederatedObjectGainsNoEmptyField(t *testing.T) {
	umpire := adapter()
	object := &unstructured.Unstructured{}
	equal(t, must(umpire.SetPlacement(ctx, object, "mine")), false)
	equal(t, object.Object, nil)
	must(umpire.SetPlacement(ctx, object, "mine", "a"))
	equal(t, specOf(object), `{"placements":[{"controller":"mine","placement":[{"cluster":"a"}]}]}`)
	must(umpire.SetPlacement(ctx, object, "mine"))
	equal(t, specOf(object), `{}`)
}

func TestBadFederatedInput(t *testing.T) {
	_, err := adapter().SetPlacement(ctx, federated(`{"placements": "east"}`), "mine", "a")
	testkit.Contains(t, fmt.Sprint(err), "placements")
	notJSON := map[string][]kube.Patch{"a": {{Path: "/x", Value: []byte("text")}}}
	_, err = adapter().SetOverrides(ctx, federated(`{}`), "mine", notJSON)
	testkit.Contains(t, fmt.Sprint(err), `"a"`, "not JSON")

	rendered := must(adapter().Render(ctx, federated(`{"template": {},
		"placements": [{"controller": "c", "placement": [{"cluster": "a"}, {"cluster": "b"}]}],
		"overrides": [{"controller": "c", "clusters": [
			{"cluster": "a", "patches": [{"op": "remove", "path": "/absent"}]}]}]}`)))
	testkit.Contains(t, fmt.Sprint(rendered[0].Err), "/absent")
	testkit.Must(t, rendered[1].Err)
}

func TestConditionsEqualWhatIsReadBack(t *testing.T) {
	var set, stored []metav1.Condition
	ready := metav1.Condition{Type: "Ready", Status: "True", Reason: "Placed"}
	must(adapter().SetConditions(ctx, configMap(), &set, ready))
	check(json.Unmarshal(must(json.Marshal(set)), &stored))
	equal(t, set[0].LastTransitionTime.IsZero(), false)
	equal(t, stored, set)
}

func TestANewMessageIsAChangeOnlyIfAsked(t *testing.T) {
	list := []metav1.Condition{{Type: "Ready", Status: "True", Message: "old"}}
	next := metav1.Condition{Type: "Ready", Status: "True", Message: "new"}
	object := &corev1.ConfigMap{}
	equal(t, must(adapter().SetConditions(ctx, object, &list, next)), false)
	equal(t, list[0].Message, "old")
	equal(t, must(adapter().SetConditionsAndMessages(ctx, object, &list, next)), true)
	equal(t, list, []metav1.Condition{next})
	equal(t, must(adapter().SetConditionsAndMessages(ctx, object, &list, next)), false)
}

func TestSplitKeepsTheSurplusThatSurvivesALoss(t *testing.T) {
	req := &umpirev1.SplitReplicasRequest{
		Replicas: new(int32(4)),
		Targets:  []*umpirev1.Target{{Name: "a", Domain: "eu"}, {Name: "b", Domain: "eu"}, {Name: "c", Domain: "us"}},
		Strategy: &umpirev1.SplitReplicasRequest_Balanced{Balanced: &umpirev1.Balanced{
			Survive: &umpirev1.Survive{MinAvailable: client.Count(4)},
		}},
	}
	want := kube.Split{Replicas: map[string]int32{"a": 2, "b": 2, "c": 4}, Changed: true, Surplus: 4, Survivors: 4}
	equal(t, must(adapter().Split(ctx, deployment("web"), req, "zone")), want)

	want.Changed = false
	equal(t, must(adapter().Split(ctx, deployment("web"), req, "zone", child("a", 2), child("b", 2), child("c", 4))), want)
}

func TestSplitCountsChildren(t *testing.T) {
	req := &umpirev1.SplitReplicasRequest{Replicas: new(int32(6)), Targets: []*umpirev1.Target{{Name: "a"}, {Name: "b"}}}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"zone": "a"}}}
	leaving := child("b", 9)
	leaving.DeletionTimestamp = new(metav1.Now())
	split := must(adapter().Split(ctx, deployment("web"), req, "zone", child("a", 2), pod, child("b", 3), leaving))
	equal(t, split.Changed, false)
	equal(t, req.GetTargets()[0].GetCurrent(), 0)

	_, err := adapter().Split(ctx, deployment("web"), req, "zone", deployment("bare"))
	equal(t, fmt.Sprint(err), `Deployment/shop/bare has no label "zone" to name its subset`)
	_, err = adapter().Split(ctx, deployment("web"), req, "zone", child("a", 1<<30), child("a", 1<<30))
	testkit.Contains(t, fmt.Sprint(err), "Deployment/shop/web-a: spec.replicas")
}
