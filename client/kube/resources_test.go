package kube_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/internal/testkit"
)

func TestPodRequest(t *testing.T) {
	type list = map[string]string
	const (
		app     = "containers: [{resources: {requests: {cpu: 2}}}], "
		sidecar = "{restartPolicy: Always, resources: {limits: {cpu: 1}}}"
		setup   = "{resources: {limits: {cpu: 3}}}"
		pages   = "containers: [{resources: {limits: {hugepages-2Mi: 2Mi}}}], "
	)
	for spec, want := range map[string]list{
		"containers: [{}]": {},
		"containers: [{resources: {requests: {cpu: 250m}}}, {resources: {requests: {cpu: 1, memory: 1Gi}}}]": {
			"cpu": "1250m", "memory": "1Gi",
		},
		"containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 4, nvidia.com/gpu: 1}}}]": {
			"cpu": "0", "nvidia.com/gpu": "1",
		},
		app + "initContainers: [" + setup + "]":                  {"cpu": "3"},
		app + "initContainers: [" + sidecar + "]":                {"cpu": "3"},
		app + "initContainers: [" + sidecar + ", " + setup + "]": {"cpu": "4"},
		app + "initContainers: [" + setup + ", " + sidecar + "]": {"cpu": "3"},

		app + "overhead: {cpu: 100m, memory: 64Mi}":                 {"cpu": "2100m", "memory": "64Mi"},
		app + "overhead: {cpu: 1}, resources: {requests: {cpu: 5}}": {"cpu": "6"},
		app + "resources: {limits: {cpu: 5, memory: 1Gi}}":          {"cpu": "2", "memory": "1Gi"},
		app + "resources: {requests: {cpu: 3}, limits: {cpu: 5}}":   {"cpu": "3"},
		app + "resources: {limits: {nvidia.com/gpu: 1}}":            {"cpu": "2"},
		pages + "resources: {limits: {hugepages-2Mi: 8Mi}}":         {"hugepages-2Mi": "8Mi"},
		pages + "resources: {limits: {cpu: 1}}":                     {"cpu": "1", "hugepages-2Mi": "2Mi"},

		// A quantity this large holds a pointer, through which adding could change the template.
		"overhead: {memory: 1}, resources: {requests: {memory: '10000000000000000001'}}": {"memory": "10000000000000000002"},
	} {
		t.Run(spec, func(t *testing.T) {
			template := &corev1.PodTemplateSpec{}
			testkit.Must(t, yaml.UnmarshalStrict([]byte("spec: {"+spec+"}"), template))
			before := template.DeepCopy()
			got := list{}
			for name, value := range kube.PodRequest(template) {
				got[name] = value.GetStringValue()
			}
			equal(t, got, want)
			equal(t, template, before)
		})
	}
}
