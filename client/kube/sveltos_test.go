package kube_test

import (
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/umpire/umpire/client/kube"
)

const sveltosVersion = "config.projectsveltos.io/v1beta1"

func stored(annotations, labels map[string]string, references ...metav1.OwnerReference) *corev1.ConfigMap {
	object := configMap()
	object.ResourceVersion = "1"
	object.Annotations, object.Labels, object.OwnerReferences = annotations, labels, references
	return object
}

func sveltosOwner(kind, name, tier string) map[string]string {
	return map[string]string{
		"projectsveltos.io/owner-kind": kind, "projectsveltos.io/owner-name": name, "projectsveltos.io/owner-tier": tier,
	}
}

func sveltosSource() map[string]string {
	return map[string]string{"projectsveltos.io/reference-kind": "ConfigMap", "projectsveltos.io/reference-name": "addons"}
}

func profile(apiVersion, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": "ClusterProfile", "metadata": map[string]any{"name": name, "uid": "p1"},
	}}
}

func TestWhatSveltosOwnsIsNotAdopted(t *testing.T) {
	reference := metav1.OwnerReference{APIVersion: sveltosVersion, Kind: "ClusterProfile", Name: "base", UID: "theirs"}
	const base = "ClusterProfile/base"
	for _, c := range []struct {
		object        *corev1.ConfigMap
		claim         kube.Claim
		reason, owner string
	}{
		{stored(sveltosOwner("ClusterProfile", "base", "100"), nil), kube.Claim{Adopt: true}, "TIE", base},
		{stored(sveltosOwner("ClusterProfile", "base", "50"), nil), kube.Claim{Adopt: true}, "HIGHER_TIER", base},
		{stored(sveltosOwner("ClusterProfile", "base", "100"), nil), kube.Claim{Tier: 1}, "NOT_ADOPTED", base},
		{stored(nil, nil, reference), kube.Claim{Adopt: true, Tier: 1, SameCluster: true}, "ALREADY_OWNED", base},
		{stored(sveltosSource(), nil), kube.Claim{Adopt: true, Tier: 1}, "ALREADY_OWNED", "ConfigMap/addons"},
		{stored(nil, sveltosSource()), kube.Claim{Adopt: true, Tier: 1}, "ALREADY_OWNED", "ConfigMap/addons"},
	} {
		object := c.object.DeepCopy()
		// The claimant has the same kind and name in another API group.
		got := must(adapter().Own(ctx, object, profile("example.com/v1", "base"), c.claim))
		equal(t, fmt.Sprintf("%t %s %s", got.Granted, got.Reason, got.Owner), "false "+c.reason+" "+c.owner)
		equal(t, object, c.object)

		equal(t, must(adapter().Own(ctx, object, deployment("web"), kube.Claim{Policy: steal})).Granted, true)
		equal(t, must(adapter().Release(object, deployment("web"))), true)
		equal(t, len(object.Annotations)+len(object.Labels)+len(object.OwnerReferences), 0)
	}
}

func TestSveltosAndOwnTakeTurnsByTier(t *testing.T) {
	umpire := adapter()
	object := stored(sveltosOwner("ClusterProfile", "base", "100"), nil)
	recorded := func() string {
		a := object.Annotations
		return fmt.Sprintf("%s/%s@%s",
			a["projectsveltos.io/owner-kind"], a["projectsveltos.io/owner-name"], a["projectsveltos.io/owner-tier"])
	}
	won := must(umpire.Own(ctx, object, deployment("web"), kube.Claim{Adopt: true, Tier: 50}))
	equal(t, fmt.Sprint(won.Displaced), "[ClusterProfile/base]")
	equal(t, recorded(), "Deployment.apps/web@50")
	equal(t, must(umpire.Own(ctx, object, deployment("web"), kube.Claim{Tier: 50})).Changed, false)
	must(umpire.Own(ctx, object, deployment("rival"), kube.Claim{Tier: 40}))
	equal(t, recorded(), "Deployment.apps/rival@40")

	// Sveltos takes the object back, and leaves umpire's annotations as they are.
	maps.Copy(object.Annotations, sveltosOwner("ClusterProfile", "hotfix", "10"))
	equal(t, must(umpire.Own(ctx, object, deployment("rival"), kube.Claim{Adopt: true, Tier: 40})).Granted, false)
	must(umpire.Release(object, deployment("rival")))
	equal(t, recorded(), "ClusterProfile/hotfix@10")
}

func TestASveltosProfileMayClaimItsOwnObject(t *testing.T) {
	object := stored(sveltosOwner("ClusterProfile", "base", "100"), nil)
	equal(t, must(adapter().Own(ctx, object, profile(sveltosVersion, "base"), kube.Claim{Adopt: true})).Granted, true)
}

func TestACoOwnerOfSveltosWritesNoReference(t *testing.T) {
	object := stored(sveltosOwner("ClusterProfile", "base", "100"), nil)
	claim := kube.Claim{Adopt: true, Shared: true, SameCluster: true}
	equal(t, must(adapter().Own(ctx, object, deployment("web"), claim)).Granted, true)
	equal(t, object.OwnerReferences, nil)
	equal(t, object.Annotations["projectsveltos.io/owner-name"], "base")
}
