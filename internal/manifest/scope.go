package manifest

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/jsontree"
)

// Scope is the kinds that are cluster-scoped, besides Kubernetes' own. The zero value is ready to use.
type Scope map[schema.GroupKind]bool

// WithDefinitions returns a copy that also has the cluster-scoped kinds of these CustomResourceDefinitions.
// It skips other objects.
func (s Scope) WithDefinitions(objects []*Object) Scope {
	wider := Scope{}
	maps.Copy(wider, s)
	for _, o := range objects {
		isDefinition := o.Group == "apiextensions.k8s.io" && o.Kind == "CustomResourceDefinition"
		if isDefinition && o.Tree.TextAt("spec", "scope") == "Cluster" {
			spec := o.Tree.Get("spec")
			wider[schema.GroupKind{Group: spec.TextAt("group"), Kind: spec.TextAt("names", "kind")}] = true
		}
	}
	return wider
}

// IsClusterScoped reports whether objects of the kind have no namespace.
func (s Scope) IsClusterScoped(kind schema.GroupKind) bool {
	return s[kind] || slices.Contains(strings.Fields(builtInClusterScoped[kind.Group]), kind.Kind)
}

// SetNamespace returns the object with the namespace that an API server would give it.
func (s Scope) SetNamespace(o *Object, defaultNamespace string) *Object {
	switch {
	case s.IsClusterScoped(o.GroupKind()):
		clone := *o
		clone.Namespace = ""
		return &clone
	case o.Namespace == "":
		o = o.edited(func(d *jsontree.Draft) {
			d.Put(jsontree.Pointer{"metadata", "namespace"}, jsontree.String(defaultNamespace))
		})
		o.Namespace = defaultNamespace
	}
	return o
}

// builtInClusterScoped is Kubernetes' own cluster-scoped kinds, by API group.
var builtInClusterScoped = map[string]string{
	"": "ComponentStatus Namespace Node PersistentVolume",
	"admissionregistration.k8s.io": `MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration
		ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration`,
	"apiextensions.k8s.io":         "CustomResourceDefinition",
	"apiregistration.k8s.io":       "APIService",
	"certificates.k8s.io":          "CertificateSigningRequest ClusterTrustBundle",
	"flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
	"networking.k8s.io":            "IPAddress IngressClass ServiceCIDR",
	"node.k8s.io":                  "RuntimeClass",
	"policy":                       "PodSecurityPolicy",
	"rbac.authorization.k8s.io":    "ClusterRole ClusterRoleBinding",
	"resource.k8s.io":              "DeviceClass ResourceSlice",
	"scheduling.k8s.io":            "PriorityClass",
	"storage.k8s.io":               "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
}
