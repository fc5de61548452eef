package demo

import (
	"context"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	webTemplate = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"},
"spec": {"replicas": 1, "template": {"spec": {"containers": [
{"name": "web", "image": "registry.example/shop/web:2.4"}]}}}}`
	secretTemplate = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "payments", "namespace": "shop"},
"stringData": {"token": "simulated-payment-token"}}`
	profileVersion = "addons.example.com/v1"
	profileKind    = "ClusterProfile"
)

// federate places the Deployment web and its Secret on the clusters that have replicas of web.
func (f *fleet) federate(ctx context.Context, umpire *client.Client) error {
	if !f.isDue(3) {
		return nil
	}
	placed := &umpirev1.PlacementUpdate{Controller: "scheduler"}
	counts := &umpirev1.ControllerOverrides{Controller: "scheduler"}
	mirrors := &umpirev1.ControllerOverrides{Controller: "image-mirror"}
	for _, c := range f.clusters {
		n := f.workloads[0].replicas[c.name]
		if n == 0 {
			continue
		}
		placed.Clusters = append(placed.Clusters, c.name)
		counts.Clusters = append(counts.Clusters, patch(c, "/spec/replicas", structpb.NewNumberValue(float64(n))))
		if c.region != "us" {
			image := structpb.NewStringValue(c.region + ".registry.example/shop/web:2.4")
			mirrors.Clusters = append(mirrors.Clusters, patch(c, "/spec/template/spec/containers/0/image", image))
		}
	}
	err := place(ctx, umpire, "deployment/shop/web", webTemplate, &f.webSpec, placed, counts, mirrors)
	if err != nil || !f.isDue(12) {
		return err
	}
	return place(ctx, umpire, "secret/shop/payments", secretTemplate, &f.secretSpec, placed)
}

func patch(c *cluster, path string, value *structpb.Value) *umpirev1.ClusterPatches {
	return &umpirev1.ClusterPatches{Cluster: c.name, Patches: []*umpirev1.Patch{{Op: "replace", Path: path, Value: value}}}
}

func place(
	ctx context.Context, umpire *client.Client, subject, template string, spec *umpirev1.FederatedSpec,
	placed *umpirev1.PlacementUpdate, overrides ...*umpirev1.ControllerOverrides,
) error {
	spec.Template = &structpb.Struct{}
	if err := protojson.Unmarshal([]byte(template), spec.Template); err != nil {
		return err
	}
	reply, err := umpire.MergePlacement(ctx, &umpirev1.MergePlacementRequest{
		Subject: subjectPrefix + subject, Spec: spec, Render: true,
		SetPlacements: []*umpirev1.PlacementUpdate{placed}, SetOverrides: overrides,
	})
	if err != nil {
		return err
	}
	spec.Placements = reply.GetPlacements()
	spec.Overrides = reply.GetOverrides()
	return nil
}

// claimConfigMap lets a hotfix profile own a ConfigMap for a part of each cycle.
func (f *fleet) claimConfigMap(ctx context.Context, umpire *client.Client) error {
	if f.step%5 != 0 {
		return nil
	}
	profile := func(name string, tier int32) *umpirev1.Claim {
		return &umpirev1.Claim{ApiVersion: profileVersion, Kind: profileKind, Name: name, Tier: &tier}
	}
	claims := []*umpirev1.Claim{profile("base", 100)}
	if f.phase() >= 15 && f.phase() < 35 {
		claims = append(claims, profile("hotfix", 50), profile("canary", 80))
	} else if f.holder.GetName() != "base" {
		f.holder = nil // the hotfix has been deleted
	}
	reply, err := umpire.ResolveOwnership(ctx, &umpirev1.ResolveOwnershipRequest{
		Subject: subjectPrefix + "configmap/shop/limits", Holder: f.holder, Claims: claims,
		Resource: &umpirev1.Resource{ApiVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "limits"},
	})
	if o := reply.GetOwner(); o != nil {
		f.holder = &umpirev1.Holder{
			ApiVersion: o.GetApiVersion(), Kind: o.GetKind(), Name: o.GetName(),
			Tier: structpb.NewNumberValue(float64(o.GetTier())),
		}
	}
	return err
}
