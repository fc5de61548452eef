package live

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

var (
	sveltosCluster = groupKind{"lib.projectsveltos.io", "SveltosCluster"}
	capiCluster    = groupKind{"cluster.x-k8s.io", "Cluster"}
)

type reference struct {
	Kind           string `json:"kind"`
	Namespace      string `json:"namespace"`
	Name           string `json:"name"`
	DeploymentType string `json:"deploymentType"`
}

type profileSpec struct {
	Selector    metav1.LabelSelector `json:"clusterSelector"`
	ClusterRefs []reference          `json:"clusterRefs"`
	DependsOn   []string             `json:"dependsOn"`
	PolicyRefs  []reference          `json:"policyRefs"`
}

// readReferences adds Cluster API's clusters, and the ConfigMaps and Secrets that profiles deploy.
func (r *reader) readReferences(ctx context.Context) error {
	// The files may give a profile again, and both plans need their sources.
	profiles := map[key][]profileSpec{}
	for _, o := range r.known(groupKind{sveltosConfig, "ClusterProfile"}, groupKind{sveltosConfig, "Profile"}) {
		k := o.key()
		if k.kind == "ClusterProfile" {
			k.namespace = ""
		}
		profiles[k] = append(profiles[k], specOf[profileSpec](o))
	}
	if len(profiles) == 0 {
		return nil
	}
	if err := r.read(ctx, key{groupKind: capiCluster}, everything); err != nil {
		return err
	}
	sources := map[key]bool{}
	for profile, clusters := range coverage(profiles, r.known(sveltosCluster, capiCluster)) {
		for _, spec := range profiles[profile] {
			for _, ref := range spec.PolicyRefs {
				for cluster := range clusters {
					if source, ok := ref.source(profile, cluster); ok {
						sources[source] = true
					}
				}
			}
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(sources), key.compare) {
		if err := r.read(ctx, k, everything); err != nil {
			return err
		}
	}
	return nil
}

// coverage is the clusters that each profile may cover, whether or not they are ready.
func coverage(profiles map[key][]profileSpec, clusters []*object) map[key]map[key]bool {
	covered := map[key]map[key]bool{}
	var cover func(profile, cluster key)
	cover = func(profile, cluster key) {
		if covered[profile][cluster] {
			return
		}
		if covered[profile] == nil {
			covered[profile] = map[key]bool{}
		}
		covered[profile][cluster] = true
		for _, spec := range profiles[profile] {
			for _, name := range spec.DependsOn {
				cover(key{profile.groupKind, profile.namespace, name}, cluster)
			}
		}
	}
	for profile, specs := range profiles {
		for _, spec := range specs {
			for _, ref := range spec.ClusterRefs {
				cover(profile, key{groupKind{kind: ref.Kind}, cmp.Or(profile.namespace, ref.Namespace), ref.Name})
			}
			selector, err := metav1.LabelSelectorAsSelector(&spec.Selector)
			if err != nil || selector.Empty() {
				continue
			}
			for _, c := range clusters {
				if cmp.Or(profile.namespace, c.Meta.Namespace) == c.Meta.Namespace && selector.Matches(labels.Set(c.Meta.Labels)) {
					cover(profile, c.key())
				}
			}
		}
	}
	return covered
}

// clusterField is the templates that a plan resolves.
var clusterField = regexp.MustCompile(`\{\{\s*\.Cluster\.(metadata\.name|metadata\.namespace|kind)\s*\}\}`)

// source is the object that a reference means on a cluster, if a plan would read it.
func (ref reference) source(profile, cluster key) (key, bool) {
	fill := func(text string) string {
		if !strings.Contains(text, "{{") {
			return text
		}
		values := map[string]string{"metadata.name": cluster.name, "metadata.namespace": cluster.namespace, "kind": cluster.kind}
		return clusterField.ReplaceAllStringFunc(text, func(action string) string { return values[clusterField.FindStringSubmatch(action)[1]] })
	}
	k := key{groupKind{kind: ref.Kind}, fill(cmp.Or(profile.namespace, ref.Namespace, cluster.namespace)), fill(ref.Name)}
	resolved := k.namespace != "" && k.name != "" && !strings.Contains(k.namespace+k.name, "{{")
	return k, resolved && ref.DeploymentType != "Local" && (ref.Kind == "ConfigMap" || ref.Kind == "Secret")
}
