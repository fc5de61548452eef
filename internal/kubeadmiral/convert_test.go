package kubeadmiral_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/umpire/umpire/internal/kubeadmiral"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// These lists have no spaces and their keys are in order, as json.Marshal writes them.
const (
	placements = `[{"controller":"scheduler","placement":[{"cluster":"west"},{"cluster":"east"}]},` +
		`{"controller":"failover","placement":[{"cluster":"north"}]}]`
	overrides = `[{"controller":"scheduler","clusters":[{"cluster":"west"},{"cluster":"east","patches":[` +
		`{"path":"/big","value":9007199254740993},` +
		`{"op":"add","path":"/none","value":null},` +
		`{"op":"move","path":"/b","from":"/a"},` +
		`{"op":"copy","path":"/all","from":""},` +
		`{"op":"remove","path":"/c"}]}]}]`
)

const storedSpec = `{
	"template": {"big":9007199254740993},
	"placements": ` + placements + `,
	"overrides": ` + overrides + `,
	"follows": [{"group": "apps", "kind": "Deployment", "namespace": "shop", "name": "web"}]
}`

func toProto(t *testing.T, text string) *umpirev1.FederatedSpec {
	t.Helper()
	var spec kubeadmiral.Spec
	if err := json.Unmarshal([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	return spec.ToProto()
}

func TestToProto(t *testing.T) {
	want := &umpirev1.FederatedSpec{
		TemplateJson: `{"big":9007199254740993}`,
		Placements: []*umpirev1.ControllerPlacement{
			{Controller: "scheduler", Placement: []*umpirev1.ClusterReference{{Cluster: "west"}, {Cluster: "east"}}},
			{Controller: "failover", Placement: []*umpirev1.ClusterReference{{Cluster: "north"}}},
		},
		Overrides: []*umpirev1.ControllerOverrides{{Controller: "scheduler", Clusters: []*umpirev1.ClusterPatches{
			{Cluster: "west"},
			{Cluster: "east", Patches: []*umpirev1.Patch{
				{Path: "/big", ValueJson: "9007199254740993"},
				{Op: "add", Path: "/none", ValueJson: "null"},
				{Op: "move", Path: "/b", From: new("/a")},
				{Op: "copy", Path: "/all", From: new("")},
				{Op: "remove", Path: "/c"},
			}},
		}}},
		Follows: []*umpirev1.LeaderReference{{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}},
	}
	if diff := cmp.Diff(want, toProto(t, storedSpec), protocmp.Transform()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if diff := cmp.Diff(&umpirev1.FederatedSpec{}, toProto(t, `{}`), protocmp.Transform()); diff != "" {
		t.Errorf("an empty spec (-want +got)\n%s", diff)
	}
}

func TestFromProtoGivesBackWhatWasStored(t *testing.T) {
	message := toProto(t, storedSpec)
	var spec kubeadmiral.Spec
	for _, p := range message.GetPlacements() {
		spec.Placements = append(spec.Placements, kubeadmiral.PlacementFromProto(p))
	}
	for _, o := range message.GetOverrides() {
		spec.Overrides = append(spec.Overrides, kubeadmiral.OverridesFromProto(o))
	}
	got, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	if want := `{"placements":` + placements + `,"overrides":` + overrides + `}`; string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// A field that is added to the messages must be converted too.
func TestToProtoSetsEveryField(t *testing.T) {
	message := toProto(t, storedSpec).ProtoReflect()
	// These two have a second field for JSON text, which is the one that ToProto sets.
	isSet := map[protoreflect.FullName]bool{"umpire.v1.FederatedSpec.template": true, "umpire.v1.Patch.value": true}
	var declared []protoreflect.FullName
	var visit func(protoreflect.Message)
	visit = func(m protoreflect.Message) {
		fields := m.Descriptor().Fields()
		for i := range fields.Len() {
			field := fields.Get(i)
			declared = append(declared, field.FullName())
			if m.Has(field) {
				isSet[field.FullName()] = true
			}
			if field.IsList() && field.Message() != nil {
				list := m.Get(field).List()
				for j := range list.Len() {
					visit(list.Get(j).Message())
				}
			}
		}
	}
	visit(message)
	for _, name := range declared {
		if !isSet[name] {
			t.Errorf("%s is never set", name)
		}
	}
}
