package kube_test

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/umpire/umpire/client/kube"
)

// references lists the UIDs that an object refers to, with a star on the controller's.
func references(object *corev1.ConfigMap) string {
	var uids []string
	for _, ref := range object.OwnerReferences {
		uid := strings.TrimPrefix(string(ref.UID), "uid-")
		if ref.Controller != nil && *ref.Controller {
			uid += "*"
		}
		uids = append(uids, uid)
	}
	return strings.Join(uids, " ")
}

func created(name string, uid types.UID, second int64) *appsv1.Deployment {
	d := deployment(name)
	d.UID = uid
	d.CreationTimestamp = metav1.Unix(second, 0)
	return d
}

func TestReferences(t *testing.T) {
	type step struct {
		owner *appsv1.Deployment
		claim *kube.Claim // nil releases
		want  string      // the reason, and then the references
	}
	a, b, c := deployment("a"), deployment("b"), deployment("c")
	dying := deployment("dying")
	dying.DeletionTimestamp = new(metav1.Unix(1, 0))
	first, second, twin := created("a", "first", 1), created("a", "second", 2), created("a", "twin", 2)

	local := func(tier int32) *kube.Claim { return &kube.Claim{Tier: tier, SameCluster: true} }
	remote := func(tier int32) *kube.Claim { return &kube.Claim{Tier: tier} }
	localShare := &kube.Claim{Shared: true, SameCluster: true}
	remoteShare := &kube.Claim{Shared: true}
	remoteSteal := &kube.Claim{Policy: steal}

	stored := configMap()
	stored.ResourceVersion = "1"
	referenced := controlledBy("batch/v1", "Job", "backup")
	referenced.OwnerReferences[0].Controller = nil

	for name, test := range map[string]struct {
		object *corev1.ConfigMap
		steps  []step
	}{
		"a loser has no reference": {configMap(), []step{
			{a, local(100), "UNOWNED a*"}, {b, local(50), "LOWER_TIER b*"}, {c, remote(10), "LOWER_TIER"},
		}},
		"a winner releases": {configMap(), []step{
			{a, local(100), "UNOWNED a*"}, {b, local(50), "LOWER_TIER b*"}, {b, nil, ""},
		}},
		"a loser that co-owns": {configMap(), []step{
			{a, local(100), "UNOWNED a*"}, {a, localShare, "SHARED a*"}, {b, local(50), "LOWER_TIER a b*"},
		}},
		"a local co-owner joins": {configMap(), []step{
			{c, remote(1), "UNOWNED"}, {a, localShare, "SHARED"}, {b, local(1), "TIE"},
		}},
		"a remote co-owner joins and leaves": {configMap(), []step{
			{a, local(1), "UNOWNED a*"}, {c, remoteShare, "SHARED"}, {c, nil, ""}, {b, localShare, "SHARED a* b"},
		}},
		"a local owner replaces a remote one": {configMap(), []step{
			{c, remote(9), "UNOWNED"}, {a, localShare, "SHARED"}, {b, local(1), "LOWER_TIER a b*"},
		}},
		"SameCluster is dropped": {configMap(), []step{
			{a, local(1), "UNOWNED a*"}, {a, remote(1), "ALREADY_OWNER"}, {a, local(1), "ALREADY_OWNER a*"},
		}},
		"a terminating owner": {configMap(), []step{
			{a, remote(9), "UNOWNED"}, {dying, local(1), "OWNER_TERMINATING"}, {dying, localShare, "OWNER_TERMINATING"},
		}},
		"a stale copy": {configMap(), []step{
			{second, local(1), "UNOWNED second*"}, {first, local(1), "OWNER_STALE second*"}, {first, nil, "second*"},
		}},
		"a copy of the same age": {configMap(), []step{
			{second, local(9), "UNOWNED second*"},
			{twin, local(9), "ALREADY_OWNER second twin*"},
			{b, local(1), "LOWER_TIER b*"},
		}},
		"an owner of the same name in another cluster": {configMap(), []step{
			{first, local(1), "UNOWNED first*"}, {second, remote(1), "TIE first*"},
		}},
		"a foreign controller of the same name": {controlledBy("apps/v1", "Deployment", "a"), []step{
			{a, remote(1), "ALREADY_OWNED theirs*"},
			{a, remoteShare, "FOREIGN_REFERENCE theirs*"},
			{b, localShare, "SHARED theirs* b"},
			{a, remoteSteal, "STOLEN"},
		}},
		"a co-owner with the name of a foreign controller": {controlledBy("apps/v1", "Deployment", "a"), []step{
			{a, localShare, "SHARED theirs* a"},
		}},
		"a foreign co-owner": {referenced, []step{
			{c, remote(1), "FOREIGN_REFERENCE theirs"},
			{a, local(1), "UNOWNED theirs a*"},
			{c, remoteShare, "FOREIGN_REFERENCE theirs a*"},
			{c, remoteSteal, "STOLEN"},
		}},
		"adoption": {stored, []step{
			{a, local(1), "NOT_ADOPTED"}, {a, localShare, "NOT_ADOPTED"}, {a, &kube.Claim{Adopt: true}, "UNOWNED"},
			{b, remote(1), "LOWER_TIER"}, {b, nil, ""}, {a, remote(1), "NOT_ADOPTED"}, {a, remoteSteal, "UNOWNED"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			umpire := adapter()
			object := test.object
			for _, s := range test.steps {
				if s.claim == nil {
					must(umpire.Release(object, s.owner))
					equal(t, references(object), s.want)
					continue
				}
				before := object.DeepCopy()
				result := must(umpire.Own(ctx, object, s.owner, *s.claim))
				if !result.Granted {
					equal(t, object, before)
				}
				equal(t, strings.TrimSpace(result.Reason+" "+references(object)), s.want)
			}
		})
	}
}

func TestCollectedReferenceIsNotRewritten(t *testing.T) {
	umpire := adapter()
	object := configMap()
	claim := kube.Claim{SameCluster: true, Shared: true}
	must(umpire.Own(ctx, object, deployment("gone"), claim))
	must(umpire.Own(ctx, object, deployment("web"), claim))
	object.OwnerReferences = object.OwnerReferences[1:]
	equal(t, must(umpire.Own(ctx, object, deployment("web"), claim)).Changed, false)
}
