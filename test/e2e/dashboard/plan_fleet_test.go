//go:build e2e

package dashboard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

const clusterManifest = `---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: %s
  labels: {region: %s}
status:
  conditions: [{type: Ready, status: "True"}]
  apiEnablements:
  - {groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}
  resourceSummary:
    allocatable: {cpu: "%d", memory: %dGi, pods: "11000"}
    allocated: {cpu: "40", memory: 100Gi, pods: "300"}
`

const workloadManifest = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  namespace: %s
  uid: %q
spec:
  replicas: %d
  template:
    spec:
      containers:
      - name: main
        image: registry.example.com/%[1]s:1.0
        resources:
          requests: {cpu: 250m, memory: 256Mi}
`

const policyManifest = `---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: %[1]s
  namespace: %s
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: %[1]s}]
  placement: {%[3]s}
`

var regions = []string{"ap-south", "eu-north", "eu-west", "us-east", "us-west"}

// placementOf gives a workload's replicas and placement. The last workload, and one in 150, cannot be placed.
func placementOf(i, workloads int) (replicas int, placement string) {
	const (
		duplicated = "replicaScheduling: {replicaSchedulingType: Duplicated}"
		divided    = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted%s}"
		inRegion   = "clusterAffinity: {labelSelector: {matchLabels: {region: %s}}}, "
	)
	byRoom := fmt.Sprintf(divided, ", weightPreference: {dynamicWeight: AvailableReplicas}")
	switch {
	case i == workloads-1:
		return 9_000_000, byRoom
	case i%150 == 77:
		return 3, fmt.Sprintf(inRegion, "moon") + duplicated
	case i%4 == 0:
		return 1 + i%3, duplicated
	case i%4 == 1:
		return 2, fmt.Sprintf(inRegion, regions[i%5]) + duplicated
	case i%4 == 2:
		return 5 + i%120, byRoom
	}
	return 3 + i%40, fmt.Sprintf(inRegion, regions[i%5]) + fmt.Sprintf(divided, "")
}

// fleetFiles makes a Karmada fleet of duplicated and divided workloads. Some have no uid, which is a warning.
func fleetFiles(clusters, workloads int) map[string]string {
	var clusterText, workloadText, policyText strings.Builder
	for i := range clusters {
		region, cpus := regions[i%5], workloads*(2+i%3)/2
		fmt.Fprintf(&clusterText, clusterManifest, fmt.Sprintf("%s-%02d", region, i/5), region, cpus, 4*cpus)
	}
	for i := range workloads {
		name, namespace := fmt.Sprintf("app-%04d", i), fmt.Sprintf("team-%02d", i*20/workloads)
		uid := fmt.Sprintf("7d1c4e52-90ab-4c3e-8f16-%012d", i)
		if i%20 == 3 {
			uid = ""
		}
		replicas, placement := placementOf(i, workloads)
		fmt.Fprintf(&workloadText, workloadManifest, name, namespace, uid, replicas)
		fmt.Fprintf(&policyText, policyManifest, name, namespace, placement)
	}
	return map[string]string{
		"clusters.yaml": clusterText.String(), "workloads.yaml": workloadText.String(), "policies.yaml": policyText.String(),
	}
}

// saveFolder writes files into a new folder with this name, and returns its path.
func saveFolder(t *testing.T, name string, files map[string]string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	for path, text := range files {
		path = filepath.Join(folder, path)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return folder
}
