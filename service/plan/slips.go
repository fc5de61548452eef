package plan

import (
	"maps"
	"regexp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// kindsRead is the kinds that the readers look for, by API group.
var kindsRead = map[string][]string{
	"apps":                     {"Deployment", "ReplicaSet", "StatefulSet"},
	"apps.kruise.io":           {"UnitedDeployment"},
	"cluster.karmada.io":       {"Cluster"},
	"config.projectsveltos.io": {"ClusterProfile", "ClusterSummary", "Profile"},
	"core.kubeadmiral.io":      {"ClusterFederatedObject", "FederatedCluster", "FederatedObject", "FederatedTypeConfig"},
	"lib.projectsveltos.io":    {"SveltosCluster"},
	"policy.karmada.io":        {"ClusterOverridePolicy", "ClusterPropagationPolicy", "OverridePolicy", "PropagationPolicy"},
	"remedy.karmada.io":        {"Remedy"},
	"work.karmada.io":          {"ClusterResourceBinding", "ResourceBinding"},
}

var helmAction = regexp.MustCompile(`\{\{-? *(\.Values\.|\.Release\.|\.Chart\.|include )`)

// warnOfSlips warns of objects that no reader would notice anything wrong with.
func warnOfSlips(f *fleet.Fleet) {
	groups := slices.Sorted(maps.Keys(kindsRead))
	for _, o := range f.Objects.All() {
		if meant := prose.TypoOf(o.Kind, kindsRead[o.Group]); meant != "" {
			f.Warn(o.Notef("UNKNOWN_KIND", fieldpath.New("kind"), "no such kind is known, so the object does not count; did you mean %q?", meant))
		} else if meant := prose.TypoOf(o.Group, groups); slices.Contains(kindsRead[meant], o.Kind) {
			f.Warn(o.Notef("UNKNOWN_KIND", fieldpath.New("apiVersion"), "no such API group is known, so the object does not count; did you mean %q?", meant))
		}
		// ConfigMaps, Secrets and Sveltos profiles hold templates on purpose.
		if o.Group != "" && o.Group != "config.projectsveltos.io" && helmAction.MatchString(o.Tree.String()) {
			f.Warn(o.Notef("UNRENDERED_TEMPLATE", nil, "it holds an unrendered Helm action; run `helm template` and give its output."))
		}
	}
}
