//go:build e2e

package scheduler_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

const (
	splitKey   = "umpire/split"
	recordKey  = "umpire/decided"
	appliedKey = "policy.karmada.io/applied-placement"
)

// karmadaMessage is in a condition that umpire did not write.
const karmadaMessage = "By Karmada."

// workload is what a test says about a binding and its policy.
type workload struct {
	name      string
	replicas  int
	placement fields
	// split is the policy's annotation, if it is not empty.
	split string
	// running is where another scheduler has placed it. All those replicas are ready.
	running counts
	// clusterWide makes it a ClusterResourceBinding of a ClusterPropagationPolicy.
	clusterWide bool
	// schedulerName is the fleet's, if it is empty.
	schedulerName string
	// spec has more fields of the binding's spec.
	spec fields
}

// binding stands in for Karmada's controllers, and remembers each version of one binding.
type binding struct {
	*fleet
	object, policy *unstructured.Unstructured
	// pods is what the members have of it.
	pods counts

	mutex    sync.Mutex
	versions []version
}

func (f *fleet) policyFor(w workload) *unstructured.Unstructured {
	kind := "PropagationPolicy"
	if w.clusterWide {
		kind = "ClusterPropagationPolicy"
	}
	policy := f.object("policy.karmada.io/v1alpha1", kind, w.name)
	policy.SetLabels(map[string]string{fleetLabel: f.id, claimPrefix(policy) + "permanent-id": policy.GetName() + "-id"})
	if w.split != "" {
		policy.SetAnnotations(map[string]string{splitKey: w.split})
	}
	policy.Object["spec"] = fields{"schedulerName": cmp.Or(w.schedulerName, f.schedulerName), "placement": w.placement}
	return policy
}

func claimPrefix(policy *unstructured.Unstructured) string {
	return strings.ToLower(policy.GetKind()) + ".karmada.io/"
}

func (f *fleet) bindingFor(w workload, policy *unstructured.Unstructured) *unstructured.Unstructured {
	prefix := claimPrefix(policy)
	kind := "ResourceBinding"
	resource := fields{"apiVersion": "apps/v1", "kind": "Deployment", "namespace": f.id, "name": w.name, "uid": w.name}
	claim := map[string]string{prefix + "namespace": f.id, prefix + "name": policy.GetName()}
	if w.clusterWide {
		kind = "ClusterResourceBinding"
		resource = fields{"apiVersion": "example.com/v1", "kind": "Widget", "name": w.name, "uid": w.name}
		delete(claim, prefix+"namespace")
	}
	spec := fields{
		"resource": resource, "schedulerName": cmp.Or(w.schedulerName, f.schedulerName), "placement": w.placement,
	}
	if w.replicas > 0 {
		spec["replicas"] = w.replicas
		spec["replicaRequirements"] = fields{"resourceRequest": fields{"cpu": "1"}}
	}
	if w.running != nil {
		spec["clusters"] = f.targets(w.running)
	}
	maps.Copy(spec, w.spec)
	o := f.object("work.karmada.io/v1alpha2", kind, w.name)
	o.SetLabels(policy.GetLabels())
	o.SetAnnotations(claim)
	o.Object["spec"] = spec
	return o
}

func (f *fleet) targets(replicas counts) (targets []target) {
	for _, name := range replicas.names() {
		targets = append(targets, target{f.fullName(name), replicas[name]})
	}
	return targets
}

// add makes a policy and its binding. Add one that is running before the scheduler starts: its status comes second.
func (f *fleet) add(w workload) *binding {
	f.Helper()
	b := &binding{fleet: f, policy: f.policyFor(w)}
	b.object = f.bindingFor(w, b.policy)
	testkit.Must(f, hub.Create(f.Context(), b.policy))
	b.watch()
	testkit.Must(f, hub.Create(f.Context(), b.object))
	b.awaitVersion(b.object)
	f.bindings = append(f.bindings, b)
	if w.running != nil {
		b.scheduleAsKarmada(w.placement)
		b.report(w.running)
	}
	return b
}

// scheduleAsKarmada writes what Karmada's own scheduler would have written an hour ago.
func (b *binding) scheduleAsKarmada(placement fields) {
	applied, err := json.Marshal(placement)
	testkit.Must(b, err)
	b.patch(fields{"metadata": fields{"annotations": fields{appliedKey: string(applied)}}})
	then := time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)
	b.patchStatus(fields{"schedulerObservedGeneration": 1, "lastScheduledTime": then, "conditions": []fields{
		{"type": "Scheduled", "status": "True", "reason": success, "message": karmadaMessage, "lastTransitionTime": then},
	}})
}

func (b *binding) patch(change fields) {
	b.Helper()
	o := b.object.DeepCopy()
	testkit.Must(b, hub.Patch(b.Context(), o, b.mergePatch(change)))
	b.awaitVersion(o)
}

func (b *binding) patchSpec(spec fields) { b.patch(fields{"spec": spec}) }

func (b *binding) patchStatus(status fields) {
	b.Helper()
	o := b.object.DeepCopy()
	testkit.Must(b, hub.Status().Patch(b.Context(), o, b.mergePatch(fields{"status": status})))
	b.awaitVersion(o)
}

// annotate edits its policy's annotation. That does not change the binding.
func (b *binding) annotate(split string) {
	change := fields{"metadata": fields{"annotations": fields{splitKey: split}}}
	testkit.Must(b, hub.Patch(b.Context(), b.policy, b.mergePatch(change)))
}

// rebalance does what a WorkloadRebalancer does, and waits until the scheduler has recorded the request.
func (b *binding) rebalance() {
	b.patchSpec(fields{"rescheduleTriggeredAt": time.Now().UTC().Format(time.RFC3339)})
	b.awaitLatest("has recorded the request", func(v version) bool {
		return strings.Contains(v.Annotations[recordKey], `"trigger"`)
	})
}

// report stands in for the members. They have the pods of spec.clusters, and so many of them are ready.
// The summaries come first, so that no test depends on how long the two writes are apart.
func (b *binding) report(ready counts) {
	b.Helper()
	changed := counts{}
	maps.Copy(changed, b.pods)
	b.pods = b.latest().clusters()
	maps.Copy(changed, b.pods)
	for name := range changed {
		b.summarize(name)
	}
	b.reportWithoutSummary(ready)
}

func (b *binding) reportWithoutSummary(ready counts) {
	b.Helper()
	reports := []fields{}
	for _, t := range b.latest().Spec.Clusters {
		status, health := fields{"replicas": t.Replicas}, "Unhealthy"
		n := ready[shortName(t.Name)]
		if n > 0 {
			status["readyReplicas"] = n // a Deployment leaves out a 0
		}
		if n >= t.Replicas {
			health = healthy
		}
		reports = append(reports, fields{"clusterName": t.Name, "applied": true, "health": health, "status": status})
	}
	b.patchStatus(fields{"aggregatedStatus": reports})
}

// evict does what Karmada's taint manager does: it replaces a cluster with a graceful eviction task.
func (b *binding) evict(name string) {
	clusters := b.latest().clusters()
	task := fields{"fromCluster": b.fullName(name), "replicas": clusters[name], "purgeMode": "Gracefully"}
	delete(clusters, name)
	b.patchSpec(fields{"clusters": b.targets(clusters), "gracefulEvictionTasks": []fields{task}})
}

// endEviction does what Karmada's eviction controller does within the grace period, on each new version.
func (b *binding) endEviction(v version) error {
	if len(v.Spec.GracefulEvictionTasks) == 0 || !v.isObserved() || !v.isHealthy() {
		return nil
	}
	patch := client.RawPatch("application/merge-patch+json", []byte(`{"spec": {"gracefulEvictionTasks": null}}`))
	err := hub.Patch(b.Context(), b.object.DeepCopy(), patch)
	if err != nil {
		return fmt.Errorf("ending the eviction: %w", err)
	}
	return nil
}
