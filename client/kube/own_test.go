package kube_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const steal = umpirev1.Policy_POLICY_STEAL

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func controlledBy(apiVersion, kind, name string) *corev1.ConfigMap {
	object := configMap()
	object.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, UID: "theirs", Controller: new(true)}}
	return object
}

func TestNoReferenceWithoutSameCluster(t *testing.T) {
	for policy := range umpirev1.Policy(len(umpirev1.Policy_name)) {
		for _, shared := range []bool{false, true} {
			object := configMap()
			claim := must(adapter().Own(ctx, object, deployment("web"), kube.Claim{Policy: policy, Shared: shared}))
			equal(t, claim.Granted && claim.Changed, true)
			equal(t, object.OwnerReferences, nil)
		}
	}
}

func TestHolderWithoutTierIsLeftAlone(t *testing.T) {
	tierless := configMap()
	must(adapter().Own(ctx, tierless, deployment("other"), kube.Claim{}))
	adopted := tierless.DeepCopy()
	adopted.OwnerReferences = controlledBy("batch/v1", "Job", "backup").OwnerReferences
	delete(tierless.Annotations, kube.TierAnnotation)

	for displaced, object := range map[string]*corev1.ConfigMap{
		"[Job/shop/backup]":                       controlledBy("batch/v1", "Job", "backup"),
		"[Node/n1]":                               controlledBy("v1", "Node", "n1"),
		"[Deployment/shop/other]":                 tierless,
		"[Job/shop/backup Deployment/shop/other]": adopted,
	} {
		for _, same := range []bool{false, true} {
			t.Run(fmt.Sprint(displaced, same), func(t *testing.T) {
				umpire := kube.New(client.InProcess(), fake.NewClientBuilder().WithRESTMapper(testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme)).Build())
				got := object.DeepCopy()
				equal(t, must(umpire.Own(ctx, got, deployment("web"), kube.Claim{Tier: 1, SameCluster: same})).Reason, "ALREADY_OWNED")
				equal(t, got, object)

				stealing := kube.Claim{Policy: steal, SameCluster: same}
				equal(t, fmt.Sprint(must(umpire.Own(ctx, got, deployment("web"), stealing)).Displaced), displaced)
				again := must(umpire.Own(ctx, got, deployment("web"), stealing))
				equal(t, fmt.Sprint(again.Reason, again.Changed, again.Displaced), "ALREADY_OWNERfalse []")
			})
		}
	}
}

func TestOwnReferenceGainsATier(t *testing.T) {
	object := controlledBy("apps/v1", "Deployment", "web")
	equal(t, must(adapter().Own(ctx, object, deployment("web"), kube.Claim{Tier: 7, SameCluster: true})).Reason, "ALREADY_OWNER")
	equal(t, object.Annotations[kube.TierAnnotation], "7")
}

func TestTierChangeIsRecorded(t *testing.T) {
	umpire, object := adapter(), configMap()
	must(umpire.Own(ctx, object, deployment("base"), kube.Claim{Tier: 10}))
	equal(t, must(umpire.Own(ctx, object, deployment("rival"), kube.Claim{})).Reason, "HIGHER_TIER")
	equal(t, must(umpire.Own(ctx, object, deployment("base"), kube.Claim{Tier: 200})).Changed, true)
	equal(t, must(umpire.Own(ctx, object, deployment("rival"), kube.Claim{})).Reason, "LOWER_TIER")
}

func TestNamesakeInAnotherNamespaceIsARival(t *testing.T) {
	umpire, object, other := adapter(), configMap(), deployment("web")
	other.Namespace = "team"
	must(umpire.Own(ctx, object, other, kube.Claim{}))
	equal(t, must(umpire.Release(object, deployment("web"))), false)
	equal(t, must(umpire.Own(ctx, object, other, kube.Claim{SameCluster: true})).Reason, "OWNER_IN_OTHER_NAMESPACE")
	equal(t, fmt.Sprint(must(umpire.Own(ctx, object, deployment("web"), kube.Claim{Tier: 1})).Displaced), "[Deployment/team/web]")
}

func TestRecreatedHolder(t *testing.T) {
	umpire, object, reborn := adapter(), configMap(), deployment("web")
	reborn.UID = "second"
	must(umpire.Own(ctx, object, deployment("web"), kube.Claim{SameCluster: true}))
	released := object.DeepCopy()
	must(umpire.Release(released, reborn))
	equal(t, released, configMap())

	claim := must(umpire.Own(ctx, object, reborn, kube.Claim{SameCluster: true}))
	equal(t, claim.Changed && claim.Displaced == nil, true)
	equal(t, metav1.GetControllerOf(object).UID, reborn.UID)
	equal(t, must(kube.RecordedOwner(object)).UID, reborn.UID)
}

func TestReleaseKeepsOtherMarks(t *testing.T) {
	umpire, object := adapter(), configMap()
	object.Annotations = map[string]string{"note": "kept"}
	must(umpire.Own(ctx, object, deployment("hotfix"), kube.Claim{Tier: 50, SameCluster: true}))
	must(umpire.Own(ctx, object, deployment("api"), kube.Claim{Shared: true, SameCluster: true}))
	want := object.DeepCopy()
	must(umpire.Own(ctx, object, deployment("base"), kube.Claim{Shared: true, SameCluster: true}))
	equal(t, must(umpire.Release(object, deployment("base"))), true)
	equal(t, object, want)

	// This reference is to a namesake in the object's own cluster.
	equal(t, must(umpire.Release(controlledBy("apps/v1", "Deployment", "web"), deployment("web"))), false)
}

func TestErrorLeavesTheObject(t *testing.T) {
	object := configMap()
	_, err := adapter().Own(ctx, object, deployment("web"), kube.Claim{Tier: -1})
	equal(t, errors.Is(err, client.ErrInvalid), true)
	equal(t, object, configMap())

	object.Annotations = map[string]string{kube.OwnerAnnotation: "web"}
	_, err = adapter().Own(ctx, object, deployment("web"), kube.Claim{})
	equal(t, fmt.Sprint(err), `the annotation umpire/owner of shop/limits must be a JSON object with a name, not "web"`)
	equal(t, must(adapter().Own(ctx, object, deployment("web"), kube.Claim{Policy: steal})).Granted, true)
}
