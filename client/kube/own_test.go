package kube_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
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
	object.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: apiVersion, Kind: kind, Name: name, UID: "theirs", Controller: new(true)},
	}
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
	withoutTier := configMap()
	must(adapter().Own(ctx, withoutTier, deployment("other"), kube.Claim{}))
	adopted := withoutTier.DeepCopy()
	adopted.OwnerReferences = controlledBy("batch/v1", "Job", "backup").OwnerReferences
	delete(withoutTier.Annotations, kube.TierAnnotation)

	for displaced, object := range map[string]*corev1.ConfigMap{
		"[Job/shop/backup]":                       controlledBy("batch/v1", "Job", "backup"),
		"[Node/n1]":                               controlledBy("v1", "Node", "n1"),
		"[Deployment/shop/other]":                 withoutTier,
		"[Job/shop/backup Deployment/shop/other]": adopted,
	} {
		for _, same := range []bool{false, true} {
			t.Run(fmt.Sprint(displaced, same), func(t *testing.T) {
				mapper := testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme)
				umpire := kube.New(client.InProcess(), fake.NewClientBuilder().WithRESTMapper(mapper).Build())
				got := object.DeepCopy()
				byTier := kube.Claim{Tier: 1, SameCluster: same}
				equal(t, must(umpire.Own(ctx, got, deployment("web"), byTier)).Reason, "ALREADY_OWNED")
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
	claim := must(adapter().Own(ctx, object, deployment("web"), kube.Claim{Tier: 7, SameCluster: true}))
	equal(t, claim.Reason, "ALREADY_OWNER")
	equal(t, object.Annotations[kube.TierAnnotation], "7")
}

func TestTierChangeIsRecorded(t *testing.T) {
	umpire := adapter()
	object := configMap()
	must(umpire.Own(ctx, object, deployment("base"), kube.Claim{Tier: 10}))
	equal(t, must(umpire.Own(ctx, object, deployment("rival"), kube.Claim{})).Reason, "HIGHER_TIER")
	equal(t, must(umpire.Own(ctx, object, deployment("base"), kube.Claim{Tier: 200})).Changed, true)
	equal(t, must(umpire.Own(ctx, object, deployment("rival"), kube.Claim{})).Reason, "LOWER_TIER")
}

func TestTheSameNameInAnotherNamespaceIsAnotherOwner(t *testing.T) {
	umpire := adapter()
	object := configMap()
	other := deployment("web")
	other.Namespace = "team"
	must(umpire.Own(ctx, object, other, kube.Claim{}))
	equal(t, must(umpire.Release(object, deployment("web"))), false)
	equal(t, must(umpire.Own(ctx, object, other, kube.Claim{SameCluster: true})).Reason, "OWNER_IN_OTHER_NAMESPACE")
	claim := must(umpire.Own(ctx, object, deployment("web"), kube.Claim{Tier: 1}))
	equal(t, fmt.Sprint(claim.Displaced), "[Deployment/team/web]")
}

// remoteAdapter decides on a real server, and shows each ownership call to a function that may change the reply.
func remoteAdapter(
	t *testing.T, inspect func(*umpirev1.ResolveOwnershipRequest, *umpirev1.ResolveOwnershipResponse),
) *kube.Adapter {
	interceptor := grpc.WithUnaryInterceptor(func(
		ctx context.Context, method string, req, reply any,
		conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
	) error {
		err := invoke(ctx, method, req, reply, conn, options...)
		typedRequest, _ := req.(*umpirev1.ResolveOwnershipRequest)
		typedReply, _ := reply.(*umpirev1.ResolveOwnershipResponse)
		inspect(typedRequest, typedReply)
		return err
	})
	c := must(client.New(testkit.Start(t, server.Config{}).GRPCAddr(), client.WithDialOptions(interceptor)))
	t.Cleanup(func() { _ = c.Close() })
	return kube.New(c, fake.NewClientBuilder().Build())
}

func TestTheReferenceComesFromTheReply(t *testing.T) {
	umpire := remoteAdapter(t, func(_ *umpirev1.ResolveOwnershipRequest, reply *umpirev1.ResolveOwnershipResponse) {
		reply.OwnerReferences[0].BlockOwnerDeletion = new(false)
	})
	object := configMap()
	must(umpire.Own(ctx, object, deployment("web"), kube.Claim{SameCluster: true}))
	equal(t, object.OwnerReferences, []metav1.OwnerReference{{
		APIVersion: "apps/v1", Kind: "Deployment", Name: "web", UID: "uid-web",
		Controller: new(true), BlockOwnerDeletion: new(false),
	}})
}

func TestAHolderOfTheSameNameIsSentWithItsRealName(t *testing.T) {
	var holder *umpirev1.Holder
	umpire := remoteAdapter(t, func(req *umpirev1.ResolveOwnershipRequest, _ *umpirev1.ResolveOwnershipResponse) {
		holder = req.GetHolder()
	})
	object := configMap()
	must(umpire.Own(ctx, object, created("web", "local", 1), kube.Claim{SameCluster: true}))
	equal(t, must(umpire.Own(ctx, object, created("web", "remote", 1), kube.Claim{})).Reason, "TIE")
	equal(t, holder.GetName(), "web")
	equal(t, holder.GetUid(), "local")
}

func TestRecreatedHolder(t *testing.T) {
	umpire := adapter()
	object := configMap()
	recreated := deployment("web")
	recreated.UID = "second"
	must(umpire.Own(ctx, object, deployment("web"), kube.Claim{SameCluster: true}))
	released := object.DeepCopy()
	must(umpire.Release(released, recreated))
	equal(t, released, configMap())

	claim := must(umpire.Own(ctx, object, recreated, kube.Claim{SameCluster: true}))
	equal(t, claim.Changed && claim.Displaced == nil, true)
	equal(t, metav1.GetControllerOf(object).UID, recreated.UID)
	equal(t, must(kube.RecordedOwner(object)).UID, recreated.UID)
}

func TestReleaseKeepsOtherOwners(t *testing.T) {
	umpire := adapter()
	object := configMap()
	object.Annotations = map[string]string{"note": "kept"}
	must(umpire.Own(ctx, object, deployment("hotfix"), kube.Claim{Tier: 50, SameCluster: true}))
	must(umpire.Own(ctx, object, deployment("api"), kube.Claim{Shared: true, SameCluster: true}))
	want := object.DeepCopy()
	must(umpire.Own(ctx, object, deployment("base"), kube.Claim{Shared: true, SameCluster: true}))
	equal(t, must(umpire.Release(object, deployment("base"))), true)
	equal(t, object, want)

	// This reference is to another Deployment of the same name, in the object's own cluster.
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
