package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/umpire/umpire/internal/kubeadmiral"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Patch is an RFC 6902 operation, as a federated object stores it.
type Patch struct {
	// Op is add, remove, replace, move, copy or test. Empty means replace.
	Op string `json:"op,omitempty"`
	// Path is the JSON Pointer to act on.
	Path string `json:"path"`
	// From is the JSON Pointer that move and copy read. KubeAdmiral's own CRDs do not keep this field.
	From string `json:"from,omitempty"`
	// Value is the value of add, replace and test.
	Value json.RawMessage `json:"value,omitempty"`
}

// SetPlacement sets one controller's clusters in spec.placements of a federated object,
// and reports whether the object changed. With no clusters, it removes the controller's entry.
func (a *Adapter) SetPlacement(
	ctx context.Context, object *unstructured.Unstructured, controller string, clusters ...string,
) (changed bool, err error) {
	reply, err := a.merge(ctx, object, &umpirev1.MergePlacementRequest{
		SetPlacements: []*umpirev1.PlacementUpdate{{Controller: controller, Clusters: clusters}},
	})
	if err != nil || !reply.GetChanged() {
		return false, err
	}
	err = storeEntries(object, "placements", reply.GetPlacements(), controller, kubeadmiral.PlacementFromProto)
	return err == nil, err
}

// SetOverrides sets one controller's patches, by cluster, in spec.overrides of a federated object,
// and reports whether the object changed. With no patches, it removes the controller's entry.
//
// KubeAdmiral's CRDs drop a patch's From, and a null Value. So either is an error, unless
// the object belongs to another API group.
func (a *Adapter) SetOverrides(
	ctx context.Context, object *unstructured.Unstructured, controller string, patches map[string][]Patch,
) (changed bool, err error) {
	overrides := kubeadmiral.Overrides{Controller: controller}
	for _, cluster := range slices.Sorted(maps.Keys(patches)) {
		if len(patches[cluster]) == 0 {
			continue
		}
		// Decode the values as the API server does. Otherwise spacing and key order would count as a change.
		var decoded []any
		if err := convertByJSON(patches[cluster], &decoded); err != nil {
			return false, fmt.Errorf("a patch for %s has a value that is not JSON: %w", prose.Quote(cluster), err)
		}
		entry := kubeadmiral.ClusterPatches{Cluster: cluster}
		if err := convertByJSON(decoded, &entry.Patches); err != nil {
			return false, err
		}
		overrides.Clusters = append(overrides.Clusters, entry)
	}
	if usesKubeAdmiralCRD(object) {
		if err := checkKept(overrides); err != nil {
			return false, err
		}
	}
	reply, err := a.merge(ctx, object, &umpirev1.MergePlacementRequest{
		SetOverrides: []*umpirev1.ControllerOverrides{overrides.ToProto()},
	})
	if err != nil || !reply.GetChanged() {
		return false, err
	}
	err = storeEntries(object, "overrides", reply.GetOverrides(), controller, kubeadmiral.OverridesFromProto)
	return err == nil, err
}

// Rendered is what one cluster receives: an object, or the error of a patch that failed there.
type Rendered struct {
	Cluster string
	Object  *unstructured.Unstructured
	Err     error
}

// Render applies a federated object's overrides to its template. It gives one result for each
// cluster in any placement, sorted by name. The patches of the named controllers apply first.
// The others follow in their stored order.
func (a *Adapter) Render(
	ctx context.Context, object *unstructured.Unstructured, controllerOrder ...string,
) ([]Rendered, error) {
	reply, err := a.merge(ctx, object, &umpirev1.MergePlacementRequest{Render: true, ControllerOrder: controllerOrder})
	if err != nil {
		return nil, err
	}
	result := make([]Rendered, len(reply.GetRendered()))
	for i, r := range reply.GetRendered() {
		result[i].Cluster = r.GetCluster()
		var fields map[string]any
		if r.GetError() != nil {
			result[i].Err = errors.New(r.GetError().GetMessage())
		} else if err := kubejson.Unmarshal([]byte(r.GetObjectJson()), &fields); err != nil {
			result[i].Err = err
		} else {
			result[i].Object = &unstructured.Unstructured{Object: fields}
		}
	}
	return result, nil
}

func (a *Adapter) merge(
	ctx context.Context, object *unstructured.Unstructured, req *umpirev1.MergePlacementRequest,
) (*umpirev1.MergePlacementResponse, error) {
	spec, err := readSpec(object, req.GetRender())
	if err != nil {
		return nil, err
	}
	req.Subject = a.subject(object)
	req.Spec = spec
	return ask(ctx, a.umpire.MergePlacement, req)
}
