package kubeadmiral

import umpirev1 "github.com/umpire/umpire/proto/umpire/v1"

// ToProto returns the spec as MergePlacement takes it.
func (s Spec) ToProto() *umpirev1.FederatedSpec {
	return &umpirev1.FederatedSpec{
		TemplateJson: string(s.Template),
		Placements:   convertAll(s.Placements, Placement.toProto),
		Overrides:    convertAll(s.Overrides, Overrides.ToProto),
		Follows:      convertAll(s.Follows, Leader.toProto),
	}
}

func (p Placement) toProto() *umpirev1.ControllerPlacement {
	result := &umpirev1.ControllerPlacement{Controller: p.Controller}
	for _, ref := range p.Clusters {
		result.Placement = append(result.Placement, &umpirev1.ClusterReference{Cluster: ref.Cluster})
	}
	return result
}

// ToProto returns the overrides as MergePlacement takes them.
func (o Overrides) ToProto() *umpirev1.ControllerOverrides {
	result := &umpirev1.ControllerOverrides{Controller: o.Controller}
	for _, c := range o.Clusters {
		patches := convertAll(c.Patches, Patch.toProto)
		result.Clusters = append(result.Clusters, &umpirev1.ClusterPatches{Cluster: c.Cluster, Patches: patches})
	}
	return result
}

func (p Patch) toProto() *umpirev1.Patch {
	return &umpirev1.Patch{Op: p.Op, Path: p.Path, From: p.From, ValueJson: string(p.Value)}
}

func (l Leader) toProto() *umpirev1.LeaderReference {
	return &umpirev1.LeaderReference{Group: l.Group, Kind: l.Kind, Namespace: l.Namespace, Name: l.Name}
}

// PlacementFromProto returns a placement from a reply, in the form to store.
func PlacementFromProto(p *umpirev1.ControllerPlacement) Placement {
	result := Placement{Controller: p.GetController()}
	for _, ref := range p.GetPlacement() {
		result.Clusters = append(result.Clusters, ClusterReference{Cluster: ref.GetCluster()})
	}
	return result
}

// OverridesFromProto returns overrides from a reply, in the form to store.
// It reads only valueJson, so the request must have come from ToProto: a reply keeps the form of each value.
func OverridesFromProto(o *umpirev1.ControllerOverrides) Overrides {
	result := Overrides{Controller: o.GetController()}
	for _, c := range o.GetClusters() {
		patches := convertAll(c.GetPatches(), patchFromProto)
		result.Clusters = append(result.Clusters, ClusterPatches{Cluster: c.GetCluster(), Patches: patches})
	}
	return result
}

func patchFromProto(p *umpirev1.Patch) Patch {
	return Patch{Op: p.GetOp(), Path: p.GetPath(), From: p.From, Value: []byte(p.GetValueJson())}
}

func convertAll[From, To any](items []From, convert func(From) To) []To {
	var result []To
	for _, item := range items {
		result = append(result, convert(item))
	}
	return result
}
