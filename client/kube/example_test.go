package kube_test

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var ctx = context.Background()

func adapter() *kube.Adapter { return kube.New(client.InProcess(), fake.NewClientBuilder().Build()) }

func deployment(name string) *appsv1.Deployment {
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID("uid-" + name)},
	}
}

func configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "limits"}}
}

func federated(spec string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	text := `{"apiVersion": "core.kubeadmiral.io/v1alpha1", "kind": "FederatedObject", "spec": ` + spec + `}`
	check(object.UnmarshalJSON([]byte(text)))
	return object
}

func specOf(object *unstructured.Unstructured) string {
	return string(must(json.Marshal(object.Object["spec"])))
}

func newQueue() workqueue.TypedRateLimitingInterface[reconcile.Request] {
	return workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func ExampleNew() {
	c := fake.NewClientBuilder().WithObjects(configMap()).Build() // in a controller, mgr.GetClient()
	umpire := kube.New(client.InProcess(), c)

	for range 2 {
		limits := &corev1.ConfigMap{}
		check(c.Get(ctx, types.NamespacedName{Namespace: "shop", Name: "limits"}, limits))
		claim := must(umpire.Own(ctx, limits, deployment("web"), kube.Claim{Adopt: true}))
		if claim.Changed {
			check(c.Update(ctx, limits))
			umpire.Requeue(claim.Displaced...)
		}
		fmt.Println(claim.Reason, claim.Changed)
	}
	// Output:
	// UNOWNED true
	// ALREADY_OWNER false
}

func ExampleAdapter_Own() {
	umpire := adapter()
	limits := configMap()
	must(umpire.Own(ctx, limits, deployment("base"), kube.Claim{}))

	claim := must(umpire.Own(ctx, limits, deployment("hotfix"), kube.Claim{Tier: 50}))
	fmt.Println(claim.Granted, claim.Reason, claim.Displaced)
	fmt.Println(limits.Annotations[kube.OwnerAnnotation])
	fmt.Println("tier", limits.Annotations[kube.TierAnnotation], "references", len(limits.OwnerReferences))
	// Output:
	// true LOWER_TIER [Deployment/shop/base]
	// {"apiVersion":"apps/v1","kind":"Deployment","namespace":"shop","name":"hotfix","uid":"uid-hotfix"}
	// tier 50 references 0
}

func ExampleAdapter_Own_shared() {
	umpire := adapter()
	limits := configMap()
	must(umpire.Own(ctx, limits, deployment("web"), kube.Claim{SameCluster: true}))
	must(umpire.Own(ctx, limits, deployment("api"), kube.Claim{SameCluster: true, Shared: true}))
	for _, ref := range limits.OwnerReferences {
		fmt.Println(ref.Name, "controls:", ref.Controller != nil)
	}
	// Output:
	// web controls: true
	// api controls: false
}

func ExampleAdapter_Release() {
	umpire := adapter()
	limits := configMap()
	must(umpire.Own(ctx, limits, deployment("web"), kube.Claim{SameCluster: true}))
	fmt.Println(umpire.Release(limits, deployment("api")))
	fmt.Println(umpire.Release(limits, deployment("web")))
	fmt.Println(limits.Annotations, limits.OwnerReferences)
	// Output:
	// false <nil>
	// true <nil>
	// map[] []
}

func ExampleRecordedOwner() {
	limits := configMap()
	must(adapter().Own(ctx, limits, deployment("web"), kube.Claim{}))
	fmt.Println(kube.RecordedOwner(limits))
	// Output: Deployment/shop/web <nil>
}

func ExampleOwner_String() {
	fmt.Println(kube.Owner{Kind: "ClusterProfile", Name: "base"}.String())
	// Output: ClusterProfile/base
}

func ExampleAdapter_Source() {
	umpire := adapter()
	limits := configMap()
	queue := newQueue()
	defer queue.ShutDown()
	// A controller starts the source that is given to WatchesRawSource.
	check(umpire.Source(&appsv1.Deployment{}).Start(ctx, queue))

	must(umpire.Own(ctx, limits, deployment("base"), kube.Claim{}))
	claim := must(umpire.Own(ctx, limits, deployment("hotfix"), kube.Claim{Tier: 50}))
	umpire.Requeue(claim.Displaced...) // once limits is written
	request, _ := queue.Get()
	fmt.Println(request)
	// Output: shop/base
}

func ExampleAdapter_Requeue() {
	umpire := adapter()
	queue := newQueue()
	defer queue.ShutDown()
	source := umpire.Source(&appsv1.Deployment{})

	// Requeue does not wait for the controller to start, and skips other kinds.
	base := kube.Owner{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "base"}
	umpire.Requeue(base, base, kube.Owner{APIVersion: "batch/v1", Kind: "Job", Namespace: "shop", Name: "backup"})
	check(source.Start(ctx, queue))
	fmt.Println(queue.Len())
	// Output: 1
}

func ExampleAdapter_Remedies() {
	drain := &umpirev1.Remedy{Name: "drain", Actions: []string{"Drain"}, DecisionMatches: &umpirev1.DecisionMatches{
		AnyOf: []*umpirev1.ConditionMatch{
			{ConditionType: "Ready", Operator: "Equal", ConditionStatus: "False", HeldFor: durationpb.New(5 * time.Hour)},
		},
	}}
	down := func(name string, age time.Duration) kube.Cluster {
		since := metav1.NewTime(time.Now().Add(-age))
		notReady := metav1.Condition{Type: "Ready", Status: "False", LastTransitionTime: since}
		return kube.Cluster{Name: name, Conditions: []metav1.Condition{notReady}}
	}
	result := must(adapter().Remedies(ctx, deployment("web"), []*umpirev1.Remedy{drain},
		down("east", 6*time.Hour), down("north", time.Hour), down("west", 3*time.Hour)))
	fmt.Println(result.Actions, result.Changed, result.RequeueAfter.Round(time.Hour))
	// Output: map[east:[Drain] north:[] west:[]] true 2h0m0s
}

func ExampleRemedies_Has() {
	always := []*umpirev1.Remedy{{Name: "freeze", Actions: []string{"Freeze"}}}
	result := must(adapter().Remedies(ctx, deployment("web"), always, kube.Cluster{Name: "east"}))
	fmt.Println(result.Has("east", "Freeze"), result.Has("east", "Drain"))
	// Output: true false
}

func child(zone string, replicas int32) *appsv1.Deployment {
	d := deployment("web-" + zone)
	d.Labels = map[string]string{"zone": zone}
	d.Spec.Replicas = &replicas
	return d
}

func ExampleAdapter_Split() {
	req := &umpirev1.SplitReplicasRequest{Replicas: new(int32(7)), Targets: []*umpirev1.Target{{Name: "a"}, {Name: "b"}}}
	split := must(adapter().Split(ctx, deployment("web"), req, "zone", child("a", 1), child("b", 4), child("old", 2)))
	fmt.Println(split.Replicas, split.Changed, split.Strays[0].GetName())
	// Output: map[a:3 b:4] true web-old
}

func ExamplePodRequest() {
	cpu := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
	}
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{
		{Name: "app", Resources: corev1.ResourceRequirements{Requests: cpu("1500m")}},
		{Name: "proxy", Resources: corev1.ResourceRequirements{Limits: cpu("500m")}},
	}}}
	reply := must(client.InProcess().ScheduleFleet(ctx, &umpirev1.ScheduleFleetRequest{
		Clusters:  []*umpirev1.FleetCluster{{Name: "east", Capacity: kube.Quantities(cpu("7"))}},
		Workloads: []*umpirev1.Workload{{Name: "web", Replicas: new(int32(4)), Request: kube.PodRequest(template)}},
	}))
	web := reply.GetWorkloads()[0]
	fmt.Println(web.GetTargets()[0].GetReplicas(), "run, and", web.GetUnplaced(), "waits for", web.GetWaitsFor())
	// Output: 3 run, and 1 waits for [cpu]
}

func ExampleIntOrString() {
	half := intstr.FromString("50%")
	one := intstr.FromInt32(1)
	req := &umpirev1.SplitReplicasRequest{Replicas: new(int32(10)), Targets: []*umpirev1.Target{
		{Name: "a", Replicas: kube.IntOrString(&half)},
		{Name: "b", Max: kube.IntOrString(&one)},
		{Name: "c", Max: kube.IntOrString(nil)},
	}}
	fmt.Println(must(adapter().Split(ctx, deployment("web"), req, "zone")).Replicas)
	// Output: map[a:5 b:1 c:4]
}

func ExampleAdapter_SetPlacement() {
	object := federated(`{"placements": [{"controller": "scheduler", "placement": [{"cluster": "east"}]}]}`)
	fmt.Println(adapter().SetPlacement(ctx, object, "failover", "west"))
	for _, entry := range must(unstructuredField(object, "placements")) {
		fmt.Println(entry)
	}
	// Output:
	// true <nil>
	// map[controller:scheduler placement:[map[cluster:east]]]
	// map[controller:failover placement:[map[cluster:west]]]
}

func ExampleAdapter_SetOverrides() {
	object := federated(`{"placements": [{"controller": "scheduler", "placement": [{"cluster": "east"}]}]}`)
	fmt.Println(adapter().SetOverrides(ctx, object, "scheduler", map[string][]kube.Patch{
		"east": {{Path: "/spec/replicas", Value: []byte("4")}},
	}))
	fmt.Println(must(unstructuredField(object, "overrides")))
	// Output:
	// true <nil>
	// [map[clusters:[map[cluster:east patches:[map[path:/spec/replicas value:4]]]] controller:scheduler]]
}

func unstructuredField(object *unstructured.Unstructured, name string) ([]any, error) {
	list, _, err := unstructured.NestedSlice(object.Object, "spec", name)
	return list, err
}

func ExampleAdapter_Render() {
	object := federated(`{
		"template": {"kind": "Deployment", "spec": {"replicas": 1}},
		"placements": [{"controller": "scheduler", "placement": [{"cluster": "east"}, {"cluster": "west"}]}],
		"overrides": [{"controller": "scheduler", "clusters": [
			{"cluster": "east", "patches": [{"path": "/spec/replicas", "value": 4}]}]}]}`)
	for _, out := range must(adapter().Render(ctx, object)) {
		fmt.Println(out.Cluster, specOf(out.Object), out.Err)
	}
	// Output:
	// east {"replicas":4} <nil>
	// west {"replicas":1} <nil>
}

func ExampleAdapter_SetConditions() {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web", Generation: 3}}
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Placed"}
	for range 2 {
		fmt.Println(adapter().SetConditions(ctx, service, &service.Status.Conditions, ready))
	}
	fmt.Println("observed generation", service.Status.Conditions[0].ObservedGeneration)
	// Output:
	// true <nil>
	// false <nil>
	// observed generation 3
}

func ExampleAdapter_RemoveConditions() {
	service := &corev1.Service{}
	service.Status.Conditions = []metav1.Condition{{Type: "Draining", Status: "True"}, {Type: "Ready", Status: "True"}}
	fmt.Println(adapter().RemoveConditions(ctx, service, &service.Status.Conditions, "Draining"))
	fmt.Println(len(service.Status.Conditions), service.Status.Conditions[0].Type)
	// Output:
	// true <nil>
	// 1 Ready
}
