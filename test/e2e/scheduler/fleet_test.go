//go:build e2e

package scheduler_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

// fields is a JSON object of a kind that has no Go type here.
type fields = map[string]any

// counts is a number for each cluster, by its short name.
type counts map[string]int

func (c counts) names() []string { return slices.Sorted(maps.Keys(c)) }

// fleetLabel is on each object of a test. Its scheduler sees no others.
const fleetLabel = "fleet"

var fleets atomic.Int64

// fleet is one test's part of the hub.
type fleet struct {
	testing.TB
	// id is its namespace, and the prefix of the names of its cluster-wide objects.
	id string
	// cpus is what each cluster has. Every replica takes one.
	cpus          counts
	schedulerName string
	bindings      []*binding
	marks         int
}

// parallelFleet is newFleet for a test that runs beside the others.
func parallelFleet(t *testing.T, cpus counts) *fleet {
	t.Parallel()
	return newFleet(t, cpus)
}

func newFleet(t testing.TB, cpus counts) *fleet {
	f := &fleet{TB: t, id: fmt.Sprint("f", fleets.Add(1)), cpus: counts{}, schedulerName: "umpire"}
	testkit.Must(t, hub.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: f.id}}))
	for name, n := range cpus {
		f.addCluster(name, n)
	}
	return f
}

func (f *fleet) fullName(name string) string { return f.id + "-" + name }

func shortName(name string) string {
	_, short, _ := strings.Cut(name, "-")
	return short
}

// object names one of the fleet's objects. All of Karmada's kinds that start with Cluster are cluster-wide.
func (f *fleet) object(apiVersion, kind, name string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{Object: fields{"apiVersion": apiVersion, "kind": kind}}
	o.SetName(f.fullName(name))
	o.SetLabels(map[string]string{fleetLabel: f.id, "name": name})
	if !strings.HasPrefix(kind, "Cluster") {
		o.SetNamespace(f.id)
	}
	return o
}

func (f *fleet) mergePatch(change fields) client.Patch {
	text, err := json.Marshal(change)
	testkit.Must(f, err)
	return client.RawPatch(types.MergePatchType, text)
}

func (f *fleet) cluster(name string) *unstructured.Unstructured {
	return f.object("cluster.karmada.io/v1alpha1", "Cluster", name)
}

func (f *fleet) addCluster(name string, cpus int) {
	c := f.cluster(name)
	c.SetFinalizers([]string{"example.com/bindings"}) // Karmada keeps a cluster while a binding lists it
	c.Object["spec"] = fields{"region": name}
	testkit.Must(f, hub.Create(f.Context(), c))
	f.resize(name, cpus)
}

func (f *fleet) deleteCluster(name string) { testkit.Must(f, hub.Delete(f.Context(), f.cluster(name))) }

func (f *fleet) resize(name string, cpus int) {
	f.cpus[name] = cpus
	f.summarize(name)
}

// summarize writes a cluster's status, with the pods that its member has.
func (f *fleet) summarize(name string) {
	pods := 0
	for _, b := range f.bindings {
		pods += b.pods[name]
	}
	status := fields{
		"apiEnablements": []fields{
			{"groupVersion": "apps/v1", "resources": []fields{{"kind": "Deployment"}}},
			{"groupVersion": "example.com/v1", "resources": []fields{{"kind": "Widget"}}},
		},
		"resourceSummary": fields{
			"allocatable": fields{"cpu": strconv.Itoa(f.cpus[name]), "pods": "1000"},
			"allocated":   fields{"cpu": strconv.Itoa(pods), "pods": strconv.Itoa(pods)},
		},
	}
	testkit.Must(f, hub.Status().Patch(f.Context(), f.cluster(name), f.mergePatch(fields{"status": status})))
}

// markerName is in the name of all that sync makes.
const markerName = "marker"

// sync returns when the scheduler has seen all changes so far, and has made all the writes that they call for.
//
// It changes a cluster and adds a policy and a binding, and the binding can be placed only by a scheduler that has
// seen all three. The writes of one pass are in no order, so it then waits for a second pass in the same way.
func (f *fleet) sync() {
	f.Helper()
	if f.marks == 0 {
		f.addCluster(markerName, 1000)
	}
	for range 2 {
		f.marks++
		mark := fmt.Sprint(markerName, f.marks)
		label := fields{"metadata": fields{"labels": fields{"name": mark}}}
		testkit.Must(f, hub.Patch(f.Context(), f.cluster(markerName), f.mergePatch(label)))
		f.add(workload{name: mark, replicas: 1, placement: byRoom(mark)}).await(counts{markerName: 1}, success)
	}
}

// among is an affinity for the clusters with these short names.
func among(names ...string) fields {
	rule := fields{"key": "name", "operator": "In", "values": names}
	return fields{"labelSelector": fields{"matchExpressions": []fields{rule}}}
}

func divided(weights fields, names []string) fields {
	return fields{"clusterAffinity": among(names...), "replicaScheduling": fields{
		"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted", "weightPreference": weights,
	}}
}

// byRoom is a placement that divides by free room.
func byRoom(names ...string) fields {
	return divided(fields{"dynamicWeight": "AvailableReplicas"}, names)
}

// evenly is a placement with equal static weights.
func evenly(names ...string) fields {
	return divided(fields{"staticWeightList": []fields{{"targetCluster": among(names...), "weight": 1}}}, names)
}

func duplicated(names ...string) fields { return fields{"clusterAffinity": among(names...)} }
