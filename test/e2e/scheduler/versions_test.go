//go:build e2e

package scheduler_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

// The reasons of the condition Scheduled.
const (
	success        = "Success"
	noClusterFit   = "NoClusterFit"
	unschedulable  = "Unschedulable"
	schedulerError = "SchedulerError"
	quotaExceeded  = "QuotaExceeded"
)

const healthy = "Healthy"

type target struct {
	Name     string `json:"name"`
	Replicas int    `json:"replicas,omitempty"`
}

// version is a binding at one resource version.
type version struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Clusters              []target
		Placement             json.RawMessage
		RescheduleTriggeredAt metav1.Time
		GracefulEvictionTasks []struct{ Replicas int }
	}
	Status struct {
		Conditions                     []metav1.Condition
		SchedulerObservedGeneration    int64
		SchedulerObservingAffinityName string
		LastScheduledTime              metav1.Time
		AggregatedStatus               []struct {
			ClusterName, Health string
			Status              struct{ ReadyReplicas int }
		}
	}
}

func readVersion(o runtime.Object) (v version, err error) {
	text, err := json.Marshal(o)
	if err != nil {
		return v, err
	}
	err = json.Unmarshal(text, &v)
	return v, err
}

func (v version) clusters() counts {
	clusters := counts{}
	for _, t := range v.Spec.Clusters {
		clusters[shortName(t.Name)] = t.Replicas
	}
	return clusters
}

func (v version) scheduled() metav1.Condition {
	condition := meta.FindStatusCondition(v.Status.Conditions, "Scheduled")
	if condition == nil {
		return metav1.Condition{}
	}
	return *condition
}

func (v version) isObserved() bool { return v.Status.SchedulerObservedGeneration == v.Generation }

// isHealthy goes by each cluster's last report, as Karmada does, even if that was for fewer replicas.
func (v version) isHealthy() bool {
	waiting := v.clusters()
	for _, report := range v.Status.AggregatedStatus {
		if report.Health == healthy {
			delete(waiting, shortName(report.ClusterName))
		}
	}
	return len(waiting) == 0
}

// running counts the ready replicas that Karmada keeps: those in spec.clusters, and those of an eviction task.
func (v version) running() (n int) {
	for _, report := range v.Status.AggregatedStatus {
		n += min(report.Status.ReadyReplicas, v.clusters()[shortName(report.ClusterName)])
	}
	for _, task := range v.Spec.GracefulEvictionTasks {
		n += task.Replicas
	}
	return n
}

func (v version) String() string {
	return fmt.Sprintf("%v, %d running, generation %d, observed %d, %s: %s", v.clusters(), v.running(),
		v.Generation, v.Status.SchedulerObservedGeneration, v.scheduled().Reason, v.scheduled().Message)
}

// watch records every version until the test ends, and prints them if it fails. Call it before the binding exists:
// a watch from a given version is refused if the API server has filled its cache since.
func (b *binding) watch() {
	name := b.object.GetName()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(b.object.GroupVersionKind())
	watcher, err := hub.Watch(b.Context(), list, client.MatchingFields{"metadata.name": name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	testkit.Must(b, err)
	var reader sync.WaitGroup
	reader.Go(func() {
		for event := range watcher.ResultChan() {
			err := b.note(event)
			if err != nil && b.Context().Err() == nil {
				b.Errorf("watching %s: %v", name, err)
			}
		}
	})
	b.Cleanup(func() {
		watcher.Stop()
		reader.Wait()
		if b.Failed() && len(b.history()) > 0 && !strings.Contains(name, markerName) {
			b.logVersions()
		}
	})
}

func (b *binding) note(event watch.Event) error {
	if event.Type == watch.Error {
		return apierrors.FromObject(event.Object)
	}
	v, err := readVersion(event.Object)
	if err != nil {
		return err
	}
	b.mutex.Lock()
	b.versions = append(b.versions, v)
	b.mutex.Unlock()
	return b.endEviction(v)
}

func (b *binding) logVersions() {
	var text strings.Builder
	for _, v := range b.history() {
		fmt.Fprintln(&text, v)
	}
	b.Logf("the versions of %s:\n%s%s", b.object.GetName(), &text, b.latest().Annotations[recordKey])
}

func (b *binding) history() []version {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.versions)
}

func (b *binding) latest() version {
	history := b.history()
	return history[len(history)-1]
}

// fetch returns the version that the API server has now, which the watch may not have had yet.
func (b *binding) fetch() version {
	b.Helper()
	o := b.object.DeepCopy()
	testkit.Must(b, hub.Get(b.Context(), client.ObjectKeyFromObject(o), o))
	return b.awaitVersion(o)
}

func (b *binding) awaitVersion(o *unstructured.Unstructured) version {
	b.Helper()
	return b.awaitAny("the watch is up to date", func(v version) bool {
		return v.ResourceVersion == o.GetResourceVersion()
	})
}

// awaitAny returns the first version that passes a test, even if it has been replaced since.
func (b *binding) awaitAny(what string, passes func(version) bool) version {
	b.Helper()
	testkit.Eventually(b, what, func() bool { return slices.ContainsFunc(b.history(), passes) })
	history := b.history()
	return history[slices.IndexFunc(history, passes)]
}

func (b *binding) awaitLatest(what string, passes func(version) bool) (v version) {
	b.Helper()
	testkit.Eventually(b, b.object.GetName()+" "+what, func() bool {
		v = b.latest()
		return passes(v)
	})
	return v
}

// await waits for the clusters and a reason. A success also needs a decision of umpire's, and its generation observed.
func (b *binding) await(want counts, reason string) version {
	b.Helper()
	v := b.awaitLatest(fmt.Sprint("has ", want, " and ", reason), func(v version) bool {
		isComplete := v.isObserved() && v.Annotations[recordKey] != "" && v.scheduled().Message != karmadaMessage
		return maps.Equal(v.clusters(), want) && v.scheduled().Reason == reason && (reason != success || isComplete)
	})
	if (v.scheduled().Status == metav1.ConditionTrue) != (reason == success) {
		b.Errorf("Scheduled is %s for the reason %s", v.scheduled().Status, reason)
	}
	return v
}

func (b *binding) awaitEvictionEnd() {
	b.Helper()
	b.awaitLatest("has no task, and that is observed", func(v version) bool {
		return len(v.Spec.GracefulEvictionTasks) == 0 && v.isObserved()
	})
}

// holds waits for the clusters, and requires that the scheduler has no next step.
func (b *binding) holds(want counts) version {
	b.Helper()
	b.awaitLatest(fmt.Sprint("has ", want), func(v version) bool { return maps.Equal(v.clusters(), want) })
	b.sync()
	v := b.fetch()
	if !maps.Equal(v.clusters(), want) {
		b.Fatalf("want it to stay at %v, got %v", want, v)
	}
	return v
}

// wentThrough requires that these are all the values that spec.clusters has had.
func (b *binding) wentThrough(want ...counts) {
	b.Helper()
	b.fetch()
	var got []counts
	for _, v := range b.history() {
		got = append(got, v.clusters())
	}
	got = slices.CompactFunc(got, maps.Equal)
	if !slices.EqualFunc(got, want, maps.Equal) {
		b.Errorf("want the clusters %v in turn, got %v", want, got)
	}
}

// keptRunning requires that no version has fewer than n replicas running, after the first that had them.
func (b *binding) keptRunning(n int) {
	b.Helper()
	b.fetch()
	history := b.history()
	first := slices.IndexFunc(history, func(v version) bool { return v.running() >= n })
	if first < 0 {
		b.Fatalf("it never had %d replicas running", n)
	}
	for _, v := range history[first:] {
		if v.running() < n {
			b.Errorf("want at least %d running, got %v", n, v)
		}
	}
}

func (b *binding) requireUnobserved(v version) {
	b.Helper()
	if v.isObserved() {
		b.Errorf("the generation is observed too early: %v", v)
	}
}
