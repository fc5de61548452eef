package sveltos

import (
	"cmp"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// holder is the profile that owns an item on a cluster. It is a copy, because the profile may have been deleted.
type holder struct {
	profileKey           manifest.Key
	id                   string
	tier                 int32
	stopMatchingBehavior stopBehavior
	// apiVersion and content describe the item. They are empty if the holder comes from a ClusterSummary.
	apiVersion string
	content    fleet.Content
}

// holders is one item's holders, by cluster id.
type holders map[string]*holder

func (c *claim) asHolder() *holder {
	return &holder{
		profileKey:           c.profile.Key,
		id:                   c.profile.id,
		tier:                 c.profile.spec.Tier,
		stopMatchingBehavior: c.profile.spec.StopMatchingBehavior,
		apiVersion:           c.apiVersion,
		content:              c.content,
	}
}

// summarySpec is the spec of a ClusterSummary, which Sveltos makes for each profile on each cluster.
type summarySpec struct {
	ClusterNamespace   string                             `json:"clusterNamespace"`
	ClusterName        string                             `json:"clusterName"`
	ClusterProfileSpec profileSpec[manifest.IgnoredField] `json:"clusterProfileSpec"`
}

type summaryStatus struct {
	FeatureSummaries []struct {
		Status string `json:"status"`
	} `json:"featureSummaries"`
	HelmReleaseSummaries []struct {
		ReleaseNamespace string `json:"releaseNamespace"`
		ReleaseName      string `json:"releaseName"`
		Status           string `json:"status"`
	} `json:"helmReleaseSummaries"`
}

// isComplete reports whether the summary shows that something is deployed, and that nothing is not.
func (s summaryStatus) isComplete() bool {
	for _, feature := range s.FeatureSummaries {
		if feature.Status != "Provisioned" {
			return false
		}
	}
	for _, release := range s.HelmReleaseSummaries {
		if release.Status != "Managing" {
			return false
		}
	}
	return len(s.FeatureSummaries)+len(s.HelmReleaseSummaries) > 0
}

// readSummaries learns from the ClusterSummaries which profiles are deployed, and which one holds each release.
func (l *loader) readSummaries() {
	var unknownClusters []string
	for _, o := range manifest.OfKinds(l.Objects, summaryKind) {
		var spec summarySpec
		var status summaryStatus
		if err := cmp.Or(o.Decode(&spec, "spec"), o.Decode(&status, "status")); err != nil {
			l.addError(err)
			continue
		}
		id := clusterID(spec.ClusterNamespace, spec.ClusterName)
		switch h := holderOf(o, spec); {
		case h == nil:
			l.Warn(o.Notef(noOwner, fieldpath.New("metadata", "ownerReferences"),
				"no profile owns the summary, so it is not used."))
		case l.clustersByID[id] == nil:
			unknownClusters = append(unknownClusters, prose.Clip(id))
		default:
			l.addSummaryHolder(o, status, id, h)
			if l.summaryDeployments[id] == nil {
				l.summaryDeployments[id] = deployments{}
			}
			deployed := specField(member(o.Tree.Get("spec"), "clusterProfileSpec")).normalized()
			l.summaryDeployments[id][h.id] = deployment{spec: deployed, complete: status.isComplete()}
		}
	}
	if len(unknownClusters) > 0 {
		l.Warnf(fleet.UnknownCluster, systemName,
			"These clusters are not in the manifests, so their ClusterSummaries are not used: %s.",
			prose.List(sets.Of(unknownClusters)))
	}
}

// holderOf returns the profile that owns a summary, or nil.
func holderOf(summary *manifest.Object, spec summarySpec) *holder {
	for _, ref := range summary.Meta.OwnerReferences {
		if ref.Name == "" || ref.Kind != clusterProfileKind.Kind && ref.Kind != profileKind.Kind {
			continue
		}
		key := manifest.Key{Kind: ref.Kind, Name: ref.Name}
		if ref.Kind == profileKind.Kind {
			key.Namespace = spec.ClusterNamespace
		}
		return &holder{
			profileKey:           key,
			id:                   key.String(),
			tier:                 cmp.Or(spec.ClusterProfileSpec.Tier, defaultTier),
			stopMatchingBehavior: spec.ClusterProfileSpec.StopMatchingBehavior,
		}
	}
	return nil
}

// addSummaryHolder makes h the holder of each release that a summary manages, unless the release has one.
func (l *loader) addSummaryHolder(summary *manifest.Object, status summaryStatus, cluster string, h *holder) {
	if l.summaryHolders == nil {
		l.summaryHolders = map[manifest.Key]holders{}
	}
	for _, release := range status.HelmReleaseSummaries {
		if release.Status != "Managing" {
			continue
		}
		key := releaseKey(release.ReleaseNamespace, release.ReleaseName)
		if l.summaryHolders[key] == nil {
			l.summaryHolders[key] = holders{}
		}
		if first := l.summaryHolders[key][cluster]; first == nil {
			l.summaryHolders[key][cluster] = h
		} else if first != h {
			l.Warn(summary.Notef(severalHolders, fieldpath.New("status", "helmReleaseSummaries"),
				"%s also manages %s on %s, and counts as its holder.", first.id, key, cluster))
		}
	}
}
