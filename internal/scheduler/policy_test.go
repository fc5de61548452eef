package scheduler_test

import (
	"encoding/json"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

func TestAResourceStaysBesideTheWorkloadsOfItsPolicy(t *testing.T) {
	hub, _ := newHub("")
	hub.Member("west").StartDelay = 3 * time.Minute
	east, west := hubmodel.Dynamic().On("east"), hubmodel.Dynamic().On("west")
	add := func(key, policy string) *hubmodel.Binding {
		b := hub.Add(key, hubmodel.ConfigMap, 0, east)
		b.Policy.ID = policy
		return b
	}
	api := hub.AddDeployment("shop/api", 2, east)
	staying := []*hubmodel.Binding{add("shop/config", api.Policy.ID), add("role", api.Policy.ID)}
	leaving := []*hubmodel.Binding{add("blog/config", api.Policy.ID), add("shop/other", "other")}
	hub.Run(2 * time.Minute)

	// Karmada edits the bindings of a policy one at a time, and the workload may be the last.
	for _, b := range append(leaving, staying...) {
		b.SetPlacement(west)
	}
	hub.Run(hubmodel.Tick)
	api.SetPlacement(west)
	hub.Run(time.Minute)
	for _, b := range leaving {
		wantState(t, b, "west=0", scheduler.Success)
	}
	for _, b := range staying {
		wantState(t, b, "east=0 west=0", scheduler.Success)
		wantMessage(t, b, "It stays on east as well, while a workload of its policy has replicas there.")
	}

	hub.Run(3 * time.Minute)
	for _, b := range staying {
		wantState(t, b, "west=0", scheduler.Success)
		wantObserved(t, b, true)
	}
}

func TestTheAnnotationOfALazyPolicyWaitsForItsPlacement(t *testing.T) {
	hub, web := newHub("{}")
	everywhere := hubmodel.Dynamic()
	web.Policy.LazyPlacement, _ = json.Marshal(karmada.Placement(everywhere))
	web.Annotate("targets: [{clusterNames: [east], max: 0}]")
	hub.Run(time.Minute)
	wantState(t, web, "east=4", scheduler.Success)

	everywhere.Tolerations = []corev1.Toleration{{Key: "cluster.karmada.io/not-ready", Operator: "Exists"}}
	web.SetPlacement(everywhere)
	hub.Run(time.Minute)
	wantState(t, web, "west=4", scheduler.Success)

	web.Annotate("targets: [{min: 1}]") // the placement is the same, so this does not wait
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=1 west=3", scheduler.Success)
}
