//go:build e2e

package controller_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/examples/controller/fleet"
	"github.com/umpire/umpire/examples/controller/spread"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestScalingAndRemedy(t *testing.T) {
	c := start(t)
	s := fleet.NewSpread("shop", "shop", "v1", 100, 4)
	s.Spec.DrainAfter.Duration = 2 * time.Second
	s.Spec.Members[1].Patches = []kube.Patch{
		{Path: "/spec/template/spec/containers/0/image", Value: []byte(`"mirror"`)},
	}
	c.create(s)
	awaitReplicas := func(east, west int) {
		t.Helper()
		c.await("shop", fmt.Sprintf("east %d x v1, west %d x mirror; shop Delivered", east, west), "shop")
		c.checkIdle("shop")
	}
	awaitReplicas(2, 2)
	testkit.Must(t, clusters.Scale(t.Context(), s, 10))
	awaitReplicas(5, 5)
	// No watch event comes when drainAfter ends, so this step needs RequeueAfter.
	testkit.Must(t, clusters.SetHealthy(t.Context(), "east", metav1.ConditionFalse))
	awaitReplicas(0, 10)
	testkit.Must(t, clusters.SetHealthy(t.Context(), "east", metav1.ConditionTrue))
	awaitReplicas(5, 5)
	c.remove(s)
}

func TestCompetingSpreadsAgreeOnOneOwner(t *testing.T) {
	c := start(t)
	bundles := &unstructured.UnstructuredList{}
	bundles.SetGroupVersionKind(spread.NewBundle("", "").GroupVersionKind())
	testkit.Must(t, clusters.Hub.List(t.Context(), bundles))
	history, err := clusters.Hub.Watch(t.Context(), bundles, ctrlclient.MatchingFields{"metadata.name": "web"},
		&ctrlclient.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: bundles.GetResourceVersion()}})
	testkit.Must(t, err)
	defer history.Stop()

	base := c.create(fleet.NewSpread("base", "web", "v1", 100, 4))
	c.await("web", "east 2 x v1, west 2 x v1; base Delivered", "base")
	equal := c.create(fleet.NewSpread("equal", "web", "v2", 100, 8))
	c.await("web", "east 2 x v1, west 2 x v1; base Delivered; equal Yielded", "base", "equal")
	c.checkIdle("base", "equal")

	hotfix := c.create(fleet.NewSpread("hotfix", "web", "v3", 50, 6))
	c.await("web", "east 3 x v3, west 3 x v3; base Yielded; equal Yielded; hotfix Delivered", "base", "equal", "hotfix")
	c.checkIdle("base", "equal", "hotfix")
	before := c.memberDeployments("web")

	testkit.Must(t, clusters.Hub.Delete(t.Context(), equal))
	c.await("web", "east 3 x v3, west 3 x v3; equal gone", "equal")
	testkit.Must(t, clusters.Hub.Delete(t.Context(), hotfix))
	c.await("web", "east 2 x v1, west 2 x v1; base Delivered; hotfix gone", "base", "hotfix")
	c.checkIdle("base")
	for i, d := range c.memberDeployments("web") {
		if d.UID != before[i].UID {
			t.Error("the handover recreated a Deployment")
		}
	}
	c.remove(base)

	// Every version of the Bundle that was ever stored, up to its deletion.
	uids := map[string]string{"base": string(base.UID), "hotfix": string(hotfix.UID)}
	var owners []string
	for event := range history.ResultChan() {
		bundle, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == "DELETED" {
			break
		}
		for _, ref := range bundle.GetOwnerReferences() {
			if uids[ref.Name] != string(ref.UID) {
				t.Errorf("the reference %v is to no Spread that won on the hub", ref)
			}
		}
		owner := "nobody"
		if ref := metav1.GetControllerOf(bundle); ref != nil {
			owner = ref.Name
		}
		owners = append(owners, owner)
	}
	if got, want := slices.Compact(owners), []string{"base", "hotfix", "nobody", "base"}; !slices.Equal(got, want) {
		t.Errorf("the owners were %v, want %v", got, want)
	}
}

// memberDeployments also checks that each records its owner, and has no reference across clusters.
func (c *controller) memberDeployments(name string) []appsv1.Deployment {
	c.Helper()
	found := make([]appsv1.Deployment, 2)
	for i, member := range []*fleet.Cluster{&clusters.East, &clusters.West} {
		testkit.Must(c, member.Get(c.Context(), ctrlclient.ObjectKey{Namespace: "default", Name: name}, &found[i]))
		owner, err := kube.RecordedOwner(&found[i])
		testkit.Must(c, err)
		if fmt.Sprint(owner) != "Bundle/default/"+name || len(found[i].OwnerReferences) > 0 {
			c.Errorf("a member's Deployment has the owner %v and the references %v", owner, found[i].OwnerReferences)
		}
	}
	return found
}

func TestForeignDeploymentIsLeftAlone(t *testing.T) {
	for name, references := range map[string][]metav1.OwnerReference{
		"controlled": {{APIVersion: "other.example.com/v1", Kind: "App", Name: "app", UID: "1", Controller: new(true)}},
		"hand-made":  nil,
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			s := fleet.NewSpread("intruder", name, "v2", 1, 4)
			theirs := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{
				Namespace: "default", Name: name, OwnerReferences: references,
			}}
			testkit.Must(t, json.Unmarshal(fleet.NewSpread("", name, "v1", 1, 1).Spec.Template.Raw, &theirs.Spec))
			testkit.Must(t, clusters.East.Create(t.Context(), theirs))
			c.create(s)
			c.await(name, "east 1 x v1, west 2 x v2; intruder NameTaken", "intruder")
			testkit.Must(t, clusters.Hub.Delete(t.Context(), s))
			c.await(name, "east 1 x v1, west none; intruder gone", "intruder")
			unchanged := ctrlclient.Preconditions{ResourceVersion: &theirs.ResourceVersion}
			testkit.Must(t, clusters.East.Delete(t.Context(), theirs, unchanged))
		})
	}
}

// The API server accepts the result of any two claims. Repeating a claim on the stored object changes nothing.
func TestServerAcceptsEveryReference(t *testing.T) {
	hub := clusters.Hub.WithWatch
	umpire := kube.New(client.InProcess(), hub)
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: "default", GenerateName: name}
	}
	owners := []ctrlclient.Object{
		&corev1.ConfigMap{ObjectMeta: named("owner")},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "owner"}},
	}
	for _, owner := range owners {
		testkit.Must(t, hub.Create(t.Context(), owner))
	}
	claims := []kube.Claim{
		{}, {Tier: 50}, {Shared: true}, {Policy: umpirev1.Policy_POLICY_STEAL}, {Policy: umpirev1.Policy_POLICY_KEEP},
	}
	for _, first := range claims {
		for _, second := range claims {
			object := &corev1.ConfigMap{ObjectMeta: named("claimed")}
			testkit.Must(t, hub.Create(t.Context(), object))
			for i, claim := range []kube.Claim{first, second} {
				claim.SameCluster = true
				claim.Adopt = true
				result, err := umpire.Own(t.Context(), object, owners[i], claim)
				testkit.Must(t, err)
				testkit.Must(t, hub.Update(t.Context(), object))
				again, err := umpire.Own(t.Context(), object, owners[i], claim)
				testkit.Must(t, err)
				referenced := slices.ContainsFunc(object.OwnerReferences, func(ref metav1.OwnerReference) bool {
					return ref.UID == owners[i].GetUID()
				})
				if again.Changed || referenced != result.Granted {
					t.Errorf("%+v then %+v gives %+v, then %+v, and stores %v",
						first, second, result, again, object.OwnerReferences)
				}
			}
		}
	}
}

func TestDemo(t *testing.T) {
	cmd := exec.Command("go", "run", "./examples/controller/demo")
	cmd.Dir = testkit.Root()
	result := testkit.Run(t, cmd)
	if result.Status != 0 {
		t.Fatal(result.Out, result.Err)
	}
	testkit.Contains(t, result.Out,
		"east 0 x web:1, west 10 x mirror/web:1", "base Yielded; hotfix Delivered", "hotfix gone")
}
