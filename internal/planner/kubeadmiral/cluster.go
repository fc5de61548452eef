package kubeadmiral

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

type clusterSpec struct {
	APIEndpoint       manifest.IgnoredField `json:"apiEndpoint"`
	Insecure          manifest.IgnoredField `json:"insecure"`
	UseServiceAccount manifest.IgnoredField `json:"useServiceAccount"`
	SecretRef         manifest.IgnoredField `json:"secretRef"`
	Taints            []corev1.Taint        `json:"taints"`
}

type memberStatus struct {
	Conditions []manifest.Condition `json:"conditions"`
	Resources  struct {
		Allocatable capacity.Quantities `json:"allocatable"`
		Available   capacity.Quantities `json:"available"`
	} `json:"resources"`
}

// members is the FederatedClusters, by name.
type members map[string]member

type member struct {
	joined bool
	// unreachable says that KubeAdmiral sends nothing to the cluster.
	unreachable bool
	labels      map[string]string
	taints      []corev1.Taint
	// allocatable and room are nil if the cluster does not report them.
	allocatable, room capacity.Amounts
}

// schedulesLike reports whether the scheduler sees no difference between two states of a cluster, apart from its room.
func (m member) schedulesLike(other member) bool {
	sameTaint := func(a, b corev1.Taint) bool { return a.MatchTaint(&b) && a.Value == b.Value }
	return m.joined == other.joined && maps.Equal(m.labels, other.labels) &&
		slices.EqualFunc(m.taints, other.taints, sameTaint)
}

// readClusters adds each FederatedCluster to the fleet.
func readClusters(f *fleet.Fleet) members {
	all := members{}
	var withoutStatus []string
	for _, o := range manifest.OfKinds(f.Objects, clusterKind) {
		var spec clusterSpec
		var status memberStatus
		if err := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); err != nil {
			f.Errors = append(f.Errors, err)
		}
		f.Warn(o.UnknownFields(&spec)...)
		isTrue := func(condition string) bool {
			return !o.HasStatus() || slices.Contains(status.Conditions, manifest.Condition{Type: condition, Status: "True"})
		}
		all[o.Name] = member{
			joined: isTrue("Joined"), unreachable: !isTrue("Ready") || o.Deleting(), labels: o.Meta.Labels, taints: spec.Taints,
			allocatable: amountsOf(status.Resources.Allocatable), room: withAnyPods(amountsOf(status.Resources.Available)),
		}
		f.PlacementClusters = append(f.PlacementClusters, o.Name)
		f.Clusters = append(f.Clusters, fleet.Cluster{
			Name: o.Name, Labels: o.Meta.Labels, NotReady: !isTrue("Joined") || !isTrue("Ready"),
			Allocatable: all[o.Name].allocatable, Free: amountsOf(status.Resources.Available),
		})
		if !o.HasStatus() {
			withoutStatus = append(withoutStatus, o.Name)
		}
	}
	if len(withoutStatus) > 0 {
		f.Warnf(noStatus, systemName,
			"A FederatedCluster with no status counts as joined and ready: %s.", prose.List(withoutStatus))
	}
	return all
}

// amountsOf returns nil if the cluster does not report the list.
func amountsOf(quantities capacity.Quantities) capacity.Amounts {
	if len(quantities) == 0 {
		return nil
	}
	return quantities.Minus()
}
