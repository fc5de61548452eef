//go:build unix

package bench_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/placement"
)

// deployment is a Deployment with four containers, whose variables bring it to at least size bytes.
func deployment(size int) string {
	var variables []string
	for {
		containers := make([]string, 4)
		for i := range containers {
			containers[i] = fmt.Sprintf(`{"name":"c%d","image":"registry.example.com/shop/web:1.4.2","env":[%s]}`,
				i, strings.Join(variables, ","))
		}
		text := `{"apiVersion":"apps/v1","kind":"Deployment",` +
			`"metadata":{"namespace":"shop","name":"web","labels":{"app":"web"}},` +
			`"spec":{"replicas":1,"template":{"spec":{"containers":[` + strings.Join(containers, ",") + `]}}}}`
		if len(text) >= size {
			return text
		}
		const variable = `{"name":"SETTING_%d","value":"https://service-%[1]d.shop.svc.cluster.local"}`
		variables = append(variables, fmt.Sprintf(variable, len(variables)))
	}
}

// federated renders a template for some clusters, with three patches for each.
func federated(template string, clusters int) *umpirev1.MergePlacementRequest {
	placed := &umpirev1.ControllerPlacement{Controller: "scheduler"}
	overrides := &umpirev1.ControllerOverrides{Controller: "scheduler"}
	for i := range clusters {
		name := fmt.Sprintf("cluster-%05d", i)
		image := name + ".example.com/shop/web:1.4.2"
		placed.Placement = append(placed.Placement, &umpirev1.ClusterReference{Cluster: name})
		overrides.Clusters = append(overrides.Clusters, &umpirev1.ClusterPatches{Cluster: name, Patches: []*umpirev1.Patch{
			{Op: "replace", Path: "/spec/replicas", ValueJson: strconv.Itoa(2 + i)},
			{Op: "add", Path: "/metadata/labels/cluster", ValueJson: strconv.Quote(name)},
			{Op: "replace", Path: "/spec/template/spec/containers/0/image", ValueJson: strconv.Quote(image)},
		}})
	}
	return &umpirev1.MergePlacementRequest{Render: true, Spec: &umpirev1.FederatedSpec{
		TemplateJson: template,
		Placements:   []*umpirev1.ControllerPlacement{placed},
		Overrides:    []*umpirev1.ControllerOverrides{overrides},
	}}
}

// renderEach uses the json-patch library, which decodes, patches and encodes the template for each cluster.
func renderEach(spec *umpirev1.FederatedSpec) (objects [][]byte, err error) {
	raw := func(text string) *json.RawMessage { return new(json.RawMessage(text)) }
	template := []byte(spec.GetTemplateJson())
	for _, cluster := range spec.GetOverrides()[0].GetClusters() {
		var patch jsonpatch.Patch
		for _, p := range cluster.GetPatches() {
			patch = append(patch, jsonpatch.Operation{
				"op":    raw(strconv.Quote(p.GetOp())),
				"path":  raw(strconv.Quote(p.GetPath())),
				"value": raw(p.GetValueJson()),
			})
		}
		object, err := patch.Apply(template)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func BenchmarkRender(b *testing.B) {
	req := federated(deployment(20_000), 100)
	limits := service.DefaultLimits()
	merge := func() (*umpirev1.MergePlacementResponse, error) {
		return placement.Merge(b.Context(), req, placement.Limits{RenderBytes: limits.RenderBytes, Depth: limits.Depth})
	}
	got, err := merge()
	testkit.Must(b, err)
	want, err := renderEach(req.GetSpec())
	testkit.Must(b, err)
	if len(got.GetRendered()) != len(want) {
		b.Fatalf("umpire renders %d objects, not %d", len(got.GetRendered()), len(want))
	}
	for i, object := range got.GetRendered() {
		if !jsonpatch.Equal([]byte(object.GetObjectJson()), want[i]) {
			b.Fatalf("umpire gives %v\nthe library gives %s", object, want[i])
		}
	}
	b.Run("umpire", func(b *testing.B) { measure(b, merge) })
	b.Run("each", func(b *testing.B) {
		measure(b, func() ([][]byte, error) { return renderEach(req.GetSpec()) })
	})
}
