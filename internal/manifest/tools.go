package manifest

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

// toolGroups is the API groups of files that have an apiVersion and a kind, but that configure a program.
var toolGroups = []string{
	"audit.k8s.io", "backstage.io", "builtin", "ctlptl.dev", "eksctl.io", "k0sctl.k0sproject.io", "k3d.io",
	"kind.sigs.k8s.io", "kind.x-k8s.io", "kpt.dev", "kubeadm.k8s.io", "kuttl.dev", "skaffold", "vendir.k14s.io",
}

// ConfiguresTool reports whether an API version is that of a program's configuration, which no API server stores.
func ConfiguresTool(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	// Kustomize and Kubernetes' own components, such as the kubelet, have groups that end in config.k8s.io.
	return slices.Contains(toolGroups, group) || strings.HasSuffix(group, ".config.k8s.io")
}

// isConfiguration also recognises a kubeconfig, and the file of a tool that is not listed: it has fields of its own
// in place of metadata and spec, and its group is not one of Kubernetes' own.
func isConfiguration(node *jsontree.Node, key Key, apiVersion string) bool {
	if ConfiguresTool(apiVersion) || key.Group == "" && key.Kind == "Config" {
		return true
	}
	if key.IsBuiltIn() || node.Get("metadata") != nil {
		return false
	}
	if node.Get("spec") != nil {
		return strings.HasSuffix(key.Kind, "Config") || strings.HasSuffix(key.Kind, "Configuration")
	}
	for field := range node.All() {
		if field != "apiVersion" && field != "kind" {
			return true
		}
	}
	return false // a manifest that is cut short
}

// Line is the line of its file on which the object starts.
func (o *Object) Line() int { return o.lineOf(nil) }
