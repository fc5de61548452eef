package spread

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/internal/testkit"
)

func TestDraining(t *testing.T) {
	for _, c := range []struct {
		name      string
		unhealthy []string
		want      []int32
	}{
		{"both are healthy", nil, []int32{2, 2}},
		{"one is drained", []string{"east"}, []int32{0, 4}},
		{"no member can take the replicas", []string{"east", "west"}, []int32{2, 2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &Spread{
				ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "base", UID: "1", Finalizers: []string{finalizer}},
				Spec: Spec{
					Deployment: "web",
					Replicas:   4,
					Template:   runtime.RawExtension{Raw: []byte("{}")},
					Members:    []Share{{Name: "east"}, {Name: "west"}},
				},
			}
			builder := fake.NewClientBuilder().WithScheme(Scheme()).WithObjects(s).WithStatusSubresource(s)
			for _, name := range c.unhealthy {
				down := metav1.Condition{Type: "Healthy", Status: "False", LastTransitionTime: metav1.Unix(1, 0)}
				builder.WithObjects(&Member{
					ObjectMeta: metav1.ObjectMeta{Name: name},
					Status:     Status{Conditions: []metav1.Condition{down}},
				})
			}
			hub := builder.Build()
			r := &reconciler{umpire: kube.New(client.InProcess(), hub), hub: hub, members: map[string]ctrlclient.Client{
				"east": fake.NewClientBuilder().Build(), "west": fake.NewClientBuilder().Build(),
			}}
			_, err := r.Reconcile(t.Context(), s)
			testkit.Must(t, err)

			var counts []int32
			for _, name := range []string{"east", "west"} {
				var d appsv1.Deployment
				testkit.Must(t, r.members[name].Get(t.Context(), ctrlclient.ObjectKey{Namespace: "shop", Name: "web"}, &d))
				counts = append(counts, *d.Spec.Replicas)
			}
			if !slices.Equal(counts, c.want) {
				t.Errorf("got %v, want %v", counts, c.want)
			}
		})
	}
}
