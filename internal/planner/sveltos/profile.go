package sveltos

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	defaultTier   = 100
	leavePolicies = "LeavePolicies"
)

// profile is a ClusterProfile or a Profile.
type profile struct {
	*manifest.Object
	id       string // as owners are written
	spec     profileSpec[manifest.IgnoredField]
	tier     int32
	selector labels.Selector // nil if it is empty
	// fault is why the profile cannot be read, or why Sveltos would refuse it.
	fault *umpirev1.Note
	// covers gives each cluster that it covers, with the dependent that brings it there, if it takes one.
	covers map[*cluster]*profile
	// wants is everything that it is known to claim anywhere, with repeats.
	wants []manifest.Key
}

func (p *profile) dryRun() bool { return p.spec.SyncMode == "DryRun" }

func (l *loader) readProfiles() {
	objects := l.fleet.Objects
	for _, o := range slices.Concat(objects.Of(configGroup, "ClusterProfile"), objects.Of(configGroup, "Profile")) {
		if o.Deleting() {
			l.fleet.Warn(o.Notef("BEING_DELETED", nil, "it is being deleted, so it claims nothing."))
			continue
		}
		p := &profile{Object: o, id: o.String(), tier: defaultTier, covers: map[*cluster]*profile{}}
		l.byID[p.id] = p
		if p.alpha() {
			l.fleet.Warn(o.UnknownFields(profileSpec[string]{})...)
		} else {
			l.fleet.Warn(o.UnknownFields(profileSpec[metav1.LabelSelector]{})...)
		}
		if p.fault = o.Decode(&p.spec, "spec"); l.failed(p.fault) {
			continue
		}
		if p.spec.Tier != nil {
			p.tier = *p.spec.Tier
		}
		if p.fault = cmp.Or(p.readSelector(), p.validate()); p.fault != nil {
			l.refused = append(l.refused, p)
			continue
		}
		l.profiles = append(l.profiles, p)
		l.warnUnmodelled(p)
	}
	slices.SortFunc(l.profiles, arrival)
}

// arrival puts the oldest first. A profile with no creation time is yet to be made.
func arrival(a, b *profile) int {
	at, bt := a.Meta.CreationTimestamp.Time, b.Meta.CreationTimestamp.Time
	age := at.Compare(bt)
	if at.IsZero() != bt.IsZero() {
		age = -age
	}
	return cmp.Or(age, strings.Compare(a.Name, b.Name), strings.Compare(a.id, b.id))
}

func (p *profile) alpha() bool { return strings.HasSuffix(p.APIVersion, "/v1alpha1") }

func (p *profile) readSelector() *umpirev1.Note {
	const field = "spec.clusterSelector"
	var selector labels.Selector
	var err error
	if p.alpha() {
		var text string
		if problem := p.Decode(&text, strings.Split(field, ".")...); problem != nil {
			return problem
		}
		selector, err = labels.Parse(text)
	} else {
		var written metav1.LabelSelector
		if problem := p.Decode(&written, strings.Split(field, ".")...); problem != nil {
			return problem
		}
		selector, err = metav1.LabelSelectorAsSelector(&written)
	}
	if err != nil {
		// The library's message names whichever bad label its map yields first.
		return p.Notef("INVALID_FIELD", fieldpath.Parse(field), "is not a valid label selector: keys and values must be valid as labels, In and NotIn need values, and Exists and DoesNotExist take none.")
	}
	if !selector.Empty() {
		p.selector = selector
	}
	return nil
}

// validate gives the first reason that Sveltos has to refuse the profile.
func (p *profile) validate() (problem *umpirev1.Note) {
	check := func(ok bool, field, format string, args ...any) {
		if !ok && problem == nil {
			problem = p.Notef("INVALID_FIELD", fieldpath.Parse(field), format, args...)
		}
	}
	oneOf := func(field, value string, known ...string) {
		if value != "" && !slices.Contains(known, value) {
			check(false, field, "%s is not allowed; %s", prose.Quote(value), legacy.Suggest(value, known))
		}
	}
	check(p.tier >= 1, "spec.tier", "must be at least 1, not %d.", p.tier)
	oneOf("spec.syncMode", p.spec.SyncMode, "OneTime", "Continuous", "ContinuousWithDriftDetection", "DryRun")
	oneOf("spec.stopMatchingBehavior", p.spec.StopMatchingBehavior, "WithdrawPolicies", leavePolicies)
	for i, chart := range p.spec.HelmCharts {
		check(chart.ReleaseName != "", chartField(i, "releaseName"), "is required.")
		check(chart.ReleaseNamespace != "", chartField(i, "releaseNamespace"), "is required.")
		oneOf(chartField(i, "helmChartAction"), chart.HelmChartAction, "Install", "Uninstall")
	}
	for i, ref := range p.spec.PolicyRefs {
		remote := manifest.IsSet(ref.RemoteURL)
		check(remote || ref.Kind != "", refField(i, "kind"), "is required.")
		check(remote || ref.Name != "", refField(i, "name"), "is required.")
		oneOf(refField(i, "kind"), ref.Kind, "ConfigMap", "Secret", "GitRepository", "OCIRepository", "Bucket")
		oneOf(refField(i, "deploymentType"), ref.DeploymentType, "Local", "Remote")
	}
	return problem
}

func chartField(i int, field string) string { return legacy.At("spec.helmCharts", i, field) }
func refField(i int, field string) string   { return legacy.At("spec.policyRefs", i, field) }

func (l *loader) warnUnmodelled(p *profile) {
	warn := func(set bool, field, outcome string) {
		if set {
			l.fleet.Warn(p.Notef("NOT_MODELLED", fieldpath.Parse(field), "%s.", outcome))
		}
	}
	const unapplied = "is not applied to the objects shown"
	warn(len(p.spec.SetRefs) > 0, "spec.setRefs", "sets are not modelled, so the profile may cover more clusters")
	warn(manifest.IsSet(p.spec.KustomizationRefs), "spec.kustomizationRefs", "Kustomize is not run, so the profile may claim more objects")
	warn(manifest.IsSet(p.spec.Patches), "spec.patches", unapplied)
	warn(manifest.IsSet(p.spec.PatchesFrom), "spec.patchesFrom", unapplied)
	warn(manifest.IsSet(p.spec.ExtraLabels), "spec.extraLabels", unapplied)
	warn(manifest.IsSet(p.spec.ExtraAnnotations), "spec.extraAnnotations", unapplied)
	warn(p.spec.SyncMode == "OneTime", "spec.syncMode", "OneTime is planned as Continuous, though later changes do not reach a cluster that has been deployed to")
	for i, chart := range p.spec.HelmCharts {
		warn(chart.HelmChartAction == "Uninstall", chartField(i, "helmChartAction"), "Uninstall is planned as a claim like any other, but where it wins the release is removed")
	}
	for i, ref := range p.spec.PolicyRefs {
		warn(manifest.IsSet(ref.Tier), refField(i, "tier"), "is not modelled; the objects are claimed at the profile's tier")
		warn(ref.DeploymentType == "Local", refField(i, "deploymentType"), "Local objects go to the management cluster, and are not planned")
		warn(ref.fetched(), refField(i, ""), "Flux and URL sources are not fetched, so the profile may claim more objects")
	}
}

// fetched reports whether the content comes from outside the management cluster.
func (r policyRef) fetched() bool {
	return manifest.IsSet(r.RemoteURL) || r.Kind != "ConfigMap" && r.Kind != "Secret"
}

// confine gives the namespace that a reference means. Sveltos overwrites a Profile's with its own.
func (l *loader) confine(p *profile, field, namespace string) string {
	if p.Namespace != "" && namespace != "" && namespace != p.Namespace {
		l.fleet.Warn(p.Notef("OTHER_NAMESPACE", fieldpath.Parse(field), "a Profile sees only its own namespace, so %s is read as %s.", prose.Quote(namespace), p.Namespace))
	}
	return cmp.Or(p.Namespace, namespace)
}
