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

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Patch is an RFC 6902 operation, as a federated object stores it.
type Patch struct {
	// Op is add, remove, replace, move, copy or test; replace if empty.
	Op string `json:"op,omitempty"`
	// Path is the JSON Pointer to act on.
	Path string `json:"path"`
	// From is the JSON Pointer that move and copy read.
	From string `json:"from,omitempty"`
	// Value is the value of add, replace and test.
	Value json.RawMessage `json:"value,omitempty"`
}

// SetPlacement sets one controller's clusters in spec.placements of a federated
// object and reports whether that changed it. No clusters removes the entry.
func (a *Adapter) SetPlacement(ctx context.Context, object *unstructured.Unstructured, controller string, clusters ...string) (changed bool, err error) {
	reply, err := a.merge(ctx, object, &umpirev1.MergePlacementRequest{
		SetPlacements: []*umpirev1.PlacementUpdate{{Controller: controller, Clusters: clusters}},
	})
	if err != nil || !reply.GetChanged() {
		return false, err
	}
	var own []storedCluster
	for _, entry := range reply.GetPlacements() {
		if entry.GetController() == controller {
			for _, ref := range entry.GetPlacement() {
				own = append(own, storedCluster{Cluster: ref.GetCluster()})
			}
		}
	}
	err = storeEntry(object, "placements", reply.GetPlacements(), controller, "placement", own)
	return err == nil, err
}

// SetOverrides sets one controller's patches, by cluster, in spec.overrides of a
// federated object and reports whether that changed it. No patches removes the entry.
func (a *Adapter) SetOverrides(ctx context.Context, object *unstructured.Unstructured, controller string, patches map[string][]Patch) (changed bool, err error) {
	var own []storedCluster
	for _, cluster := range slices.Sorted(maps.Keys(patches)) {
		if len(patches[cluster]) == 0 {
			continue
		}
		// Spelt as it will be read back, or spacing and key order would count as a change.
		var decoded []any
		entry := storedCluster{Cluster: cluster}
		if err := errors.Join(recode(patches[cluster], &decoded), recode(decoded, &entry.Patches)); err != nil {
			return false, fmt.Errorf("a patch for %s has a value that is not JSON: %w", prose.Quote(cluster), err)
		}
		own = append(own, entry)
	}
	reply, err := a.merge(ctx, object, &umpirev1.MergePlacementRequest{
		SetOverrides: []*umpirev1.ControllerOverrides{overridesTo(controller, own)},
	})
	if err != nil || !reply.GetChanged() {
		return false, err
	}
	err = storeEntry(object, "overrides", reply.GetOverrides(), controller, "clusters", own)
	return err == nil, err
}

// Rendered is what one cluster receives: an object, or the error of a patch that failed there.
type Rendered struct {
	Cluster string
	Object  *unstructured.Unstructured
	Err     error
}

// Render applies a federated object's overrides to its template for each cluster
// that any controller places, in order of name. The named controllers' patches
// apply first, then the others as stored.
func (a *Adapter) Render(ctx context.Context, object *unstructured.Unstructured, controllerOrder ...string) ([]Rendered, error) {
	reply, err := a.merge(ctx, object, &umpirev1.MergePlacementRequest{Render: true, ControllerOrder: controllerOrder})
	if err != nil {
		return nil, err
	}
	result := make([]Rendered, len(reply.GetRendered()))
	for i, r := range reply.GetRendered() {
		result[i].Cluster = r.GetCluster()
		if r.GetError() != nil {
			result[i].Err = errors.New(r.GetError().GetMessage())
			continue
		}
		var fields map[string]any
		if result[i].Err = kubejson.Unmarshal([]byte(r.GetObjectJson()), &fields); result[i].Err == nil {
			result[i].Object = &unstructured.Unstructured{Object: fields}
		}
	}
	return result, nil
}

func (a *Adapter) merge(ctx context.Context, object *unstructured.Unstructured, req *umpirev1.MergePlacementRequest) (*umpirev1.MergePlacementResponse, error) {
	spec, err := readSpec(object, req.GetRender())
	if err != nil {
		return nil, err
	}
	req.Subject, req.Explain, req.Spec = a.subject(object), explaining(ctx), spec
	reply, err := a.umpire.MergePlacement(ctx, req)
	if err != nil {
		return nil, err
	}
	report(ctx, reply)
	return reply, nil
}
