package spread

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func spreadOn(name string, tier int32, members ...Share) *Spread {
	return &Spread{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), Finalizers: []string{finalizer}},
		Spec: Spec{
			Deployment: "web", Tier: tier, Replicas: 4, Template: runtime.RawExtension{Raw: []byte("{}")}, Members: members,
		},
	}
}

func TestTheCurrentStateFollowsATakeoverAndADeletion(t *testing.T) {
	running := testkit.Start(t, server.Config{})
	umpire, err := client.New(running.GRPCAddr())
	testkit.Must(t, err)
	defer umpire.Close()
	base := spreadOn("base", 100, Share{Name: "east"}, Share{Name: "west"})
	hotfix := spreadOn("hotfix", 50, Share{Name: "west"})
	down := metav1.Condition{Type: "Healthy", Status: "False", LastTransitionTime: metav1.Unix(1, 0)}
	east := &Member{ObjectMeta: metav1.ObjectMeta{Name: "east"}, Status: Status{Conditions: []metav1.Condition{down}}}
	hub := fake.NewClientBuilder().WithScheme(Scheme()).WithObjects(base, hotfix, east).WithStatusSubresource(base).Build()
	r := &reconciler{umpire: kube.New(umpire, hub), hub: hub, members: map[string]ctrlclient.Client{
		"east": fake.NewClientBuilder().Build(), "west": fake.NewClientBuilder().Build(),
	}}
	history := umpirev1.NewHistoryServiceClient(running.Dial(t))
	// reconcile gives the clusters that the state then has, with their replicas and actions. An emptied one stays.
	reconcile := func(spreads ...*Spread) (names []string) {
		for _, s := range spreads {
			testkit.Must(t, hub.Get(t.Context(), ctrlclient.ObjectKeyFromObject(s), s))
			_, err := r.Reconcile(t.Context(), s)
			testkit.Must(t, err)
		}
		summary, err := history.SummarizePlacements(t.Context(), &umpirev1.SummarizePlacementsRequest{})
		testkit.Must(t, err)
		for _, c := range summary.GetClusters() {
			names = append(names, fmt.Sprint(c.GetName(), " has ", c.GetReplicas()))
			for _, action := range c.GetActions() {
				names = append(names, action.GetName())
			}
		}
		return names
	}

	if got := reconcile(base); !slices.Equal(got, []string{"east has 0", drain, "west has 4"}) {
		t.Errorf("at first the state has %q", got)
	}
	if got := reconcile(hotfix, base); !slices.Equal(got, []string{"east has 0", "west has 4"}) {
		t.Errorf("after the takeover the state has %q", got)
	}
	testkit.Must(t, hub.Delete(t.Context(), base))
	testkit.Must(t, hub.Delete(t.Context(), hotfix))
	if got := reconcile(base, hotfix); !slices.Equal(got, []string{"east has 0"}) {
		t.Errorf("after the deletion the state has %q", got)
	}
}
