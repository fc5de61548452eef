//go:build unix

// Package bench_test measures the built binary.
package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

const clusterYAML = `apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: cluster-%d
  labels: {group: g%d}
spec: {region: r%d}
status:
  apiEnablements: [{groupVersion: apps/v1, resources: [{kind: Deployment}]}]
  resourceSummary:
    allocatable: {pods: "20000", cpu: "%d", memory: 20000Gi}
`

const policyYAML = `apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: policy-%d, namespace: shop}
spec:
  resourceSelectors:
  - {apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {team: t%[1]d}}}
  placement: {%s}
`

const workloadYAML = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-%d
  namespace: shop
  uid: uid-%[1]d
  labels: {team: t%d}
spec:
  replicas: %d
  selector:
    matchLabels: {app: web-%[1]d}
  template:
    metadata:
      labels: {app: web-%[1]d}
    spec:
      containers:
      - name: web
        image: registry.example.com/shop/web:1.4.2
        ports: [{containerPort: 8080}]
        resources:
          requests: {cpu: 250m, memory: 256Mi}
`

const overrideYAML = `apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: mirror, namespace: shop}
spec:
  overrideRules:
  - targetCluster: {labelSelector: {matchLabels: {group: g0}}}
    overriders:
      imageOverrider: [{component: Registry, operator: replace, value: mirror.example.com}]
`

// fleet has 200 clusters and 500 policies, a quarter under each strategy. Half the policies may use every cluster.
func fleet(workloads int) (documents []string) {
	documents = append(documents, overrideYAML)
	for i := range 200 {
		documents = append(documents, fmt.Sprintf(clusterYAML, i, i%20, i%8, 2000+i*7))
	}
	for i := range 500 {
		group := fmt.Sprintf("clusterAffinity: {labelSelector: {matchLabels: {group: g%d}}}", i%20)
		placements := []string{
			group,
			group + ", replicaScheduling: {}",
			"replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}",
			"replicaScheduling: {replicaDivisionPreference: Aggregated}, " +
				"spreadConstraints: [{spreadByField: region, minGroups: 2, maxGroups: 3}, {minGroups: 2, maxGroups: 6}]",
		}
		documents = append(documents, fmt.Sprintf(policyYAML, i, placements[i%len(placements)]))
	}
	for i := range workloads {
		documents = append(documents, fmt.Sprintf(workloadYAML, i, i%500, 2+i%19))
	}
	return documents
}

// asList writes the documents as one List, as kubectl get does.
func asList(documents []string) string {
	var out strings.Builder
	for _, d := range documents {
		out.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(d), "\n", "\n  ") + "\n")
	}
	return "apiVersion: v1\nitems:\n" + out.String() + "kind: List\n"
}

// BenchmarkPlan times `umpire plan -o json` from start to exit, and gives its peak memory.
func BenchmarkPlan(b *testing.B) {
	for _, c := range []struct{ name, manifests, flag string }{
		{"workloads=500", strings.Join(fleet(500), "---\n"), "-o=json"},
		{"workloads=5000", strings.Join(fleet(5000), "---\n"), "-o=json"},
		{"workloads=5000/list", asList(fleet(5000)), "-o=json"},
		{"workloads=5000/survive", strings.Join(fleet(5000), "---\n"), "--survive"},
	} {
		b.Run(c.name, func(b *testing.B) {
			binary := testkit.Binary(b)
			file := filepath.Join(b.TempDir(), "fleet.yaml")
			testkit.Must(b, os.WriteFile(file, []byte(c.manifests), 0o600))
			for b.Loop() {
				cmd := exec.Command(binary, "plan", "-f", file, "-o=json", c.flag)
				if got := testkit.Run(b, cmd); got.Status > 1 || !strings.Contains(got.Out, `"web-499"`) {
					b.Fatalf("status %d: %s", got.Status, got.Err)
				}
				if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
					b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB") // Linux counts in KiB
				}
				b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}
