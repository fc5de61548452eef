package manifest

import (
	"slices"
	"strings"
)

// Scope knows which kinds are cluster-scoped.
type Scope struct{ declared map[groupKind]bool }

// ScopeOf adds the kinds that the files' CustomResourceDefinitions declare to the well-known ones.
func ScopeOf(files ...*Parsed) Scope {
	s := Scope{map[groupKind]bool{}}
	for _, parsed := range files {
		for _, o := range parsed.Objects {
			if o.Group == "apiextensions.k8s.io" && o.Kind == "CustomResourceDefinition" && text(o.Tree, "spec", "scope") == "Cluster" {
				s.declared[groupKind{text(o.Tree, "spec", "group"), text(o.Tree, "spec", "names", "kind")}] = true
			}
		}
	}
	return s
}

// ClusterWide reports whether objects of the kind have no namespace.
func (s Scope) ClusterWide(group, kind string) bool {
	return s.declared[groupKind{group, kind}] || slices.Contains(strings.Fields(clusterWide[group]), kind)
}

var clusterWide = map[string]string{
	"":                             "ComponentStatus Namespace Node PersistentVolume",
	"admissionregistration.k8s.io": "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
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

	"cluster.karmada.io":       "Cluster",
	"policy.karmada.io":        "ClusterOverridePolicy ClusterPropagationPolicy ClusterTaintPolicy",
	"remedy.karmada.io":        "Remedy",
	"work.karmada.io":          "ClusterResourceBinding",
	"core.kubeadmiral.io":      "ClusterFederatedObject ClusterOverridePolicy ClusterPropagationPolicy FederatedCluster FederatedTypeConfig SchedulingProfile",
	"config.projectsveltos.io": "ClusterProfile",
	"lib.projectsveltos.io":    "ClusterSet",
}
