package karmada

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// ownGroups is the API groups of Karmada that no policy can select.
var ownGroups = []string{
	clusterGroup, policyGroup, workGroup, appsGroup, remedyKind.Group,
	"autoscaling.karmada.io", "config.karmada.io", "networking.karmada.io",
}

func isSkippedKind(o *manifest.Object) bool {
	return slices.Contains(ownGroups, o.Group) || o.Group == "events.k8s.io" ||
		o.APIVersion == "coordination.k8s.io/v1" || o.Group == "" && o.Kind == "Event"
}

func isReservedNamespace(name string) bool {
	return name == "karmada-system" || name == "karmada-cluster" || strings.HasPrefix(name, "karmada-es-")
}

// isSkippedByDefault is the default of --skipped-propagating-namespaces.
func isSkippedByDefault(namespace string) bool { return strings.HasPrefix(namespace, "kube-") }

// controllerOf returns the kind of object that propagates a resource in place of any policy, or "".
func controllerOf(o *manifest.Object) string {
	return prose.Clip(o.Meta.Labels["resourcetemplate.karmada.io/claimed-by"])
}

// whySkipped says why no policy can place an object. It returns an empty reason if one can.
func (h *hub) whySkipped(o *manifest.Object) (code notes.Code, reason string) {
	switch {
	case isSkippedKind(o):
		return neverPropagated, "Karmada never propagates the kind " + o.GroupKind().String()
	case isReservedNamespace(o.Namespace):
		return reservedNamespace, "Karmada propagates nothing from its reserved namespace " + o.Namespace
	case isSkippedByDefault(o.Namespace) && !h.bindings[o.Key].placesResource(): // a binding shows another flag
		return reservedNamespace, "by default Karmada propagates nothing from the namespace " + o.Namespace +
			" (--skipped-propagating-namespaces)"
	case controllerOf(o) != "" && !h.bindings[o.Key].placesResource():
		return neverPropagated, "a " + controllerOf(o) + " has claimed it, and the plan does not model that"
	}
	return "", ""
}

// preferredVersions has the API version at which the hub lists each kind, where the manifests show it.
type preferredVersions map[schema.GroupKind]string

// autoscalerKind is the one built-in kind that a hub serves at two versions by default.
var autoscalerKind = schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}

// loadPreferredVersions takes the highest version that each CustomResourceDefinition serves.
func loadPreferredVersions(objects *manifest.Objects) preferredVersions {
	preferred := preferredVersions{}
	for _, o := range objects.Of("apiextensions.k8s.io", "CustomResourceDefinition") {
		var kind schema.GroupKind
		kind.Group, _ = o.Tree.Get("spec", "group").Text()
		kind.Kind, _ = o.Tree.Get("spec", "names", "kind").Text()
		for _, v := range o.Tree.Get("spec", "versions").All() {
			name, _ := v.Get("name").Text()
			if served := v.Get("served"); served != nil && served.String() == "true" {
				preferred[kind] = higherVersion(preferred[kind], name)
			}
		}
	}
	return preferred
}

func higherVersion(a, b string) string {
	if a == "" || b != "" && version.CompareKubeAwareVersionStrings(a, b) < 0 {
		return b
	}
	return a
}

// asListed returns an object with the API version at which Karmada sees it. Its content is not converted.
func (h *hub) asListed(o *manifest.Object) *manifest.Object {
	own := o.APIVersion[strings.LastIndex(o.APIVersion, "/")+1:]
	listed := own
	switch b := h.bindings[o.Key]; {
	case h.versions[o.GroupKind()] != "":
		listed = h.versions[o.GroupKind()]
	case b != nil && b.ref.APIVersion != o.APIVersion:
		listed = higherVersion(own, schema.FromAPIVersionAndKind(b.ref.APIVersion, o.Kind).Version)
	case b == nil && o.GroupKind() == autoscalerKind:
		listed = "v2"
	}
	if listed == own {
		return o
	}
	clone := *o
	clone.APIVersion = schema.GroupVersion{Group: o.Group, Version: listed}.String()
	return &clone
}
