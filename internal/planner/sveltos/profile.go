package sveltos

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// profile is a ClusterProfile or a Profile.
type profile struct {
	*manifest.Object
	// id is how a plan names it as an owner, such as ClusterProfile/base.
	id   string
	spec profileSpec[manifest.IgnoredField]
	// normalSpec is the spec without unknown fields and defaults. It is nil if err is set, or if nothing is left.
	normalSpec *jsontree.Node
	// partlyFollowed is the fields of the spec that have something that the plan cannot show.
	partlyFollowed map[string]bool
	// selector is nil if the profile's selector is empty.
	selector labels.Selector
	// err is why Sveltos would refuse the profile.
	err *umpirev1.Note
	// covers has a key for each cluster that the profile applies to. The value is nil, unless the
	// profile applies there only because another profile depends on it. Then it is that other profile.
	covers map[*cluster]*profile
	// dependencies is the valid profiles that it names in dependsOn.
	dependencies []*profile
	// prerequisiteIDs is all the profiles that it names in dependsOn.
	prerequisiteIDs []string
	// claimed is everything that it claims on any cluster.
	claimed map[manifest.Key]bool
}

func (p *profile) isDryRun() bool { return p.spec.SyncMode == syncDryRun }

const pausedAnnotation = "profile.projectsveltos.io/paused"

// isPaused reports whether Sveltos ignores the profile. What it has already given to clusters goes on.
func (p *profile) isPaused() bool { return hasAnnotation(p.Object, pausedAnnotation) }

// isSuspended reports whether the profile has Cluster API's annotation for a pause, which stops it on every cluster.
func (p *profile) isSuspended() bool { return hasAnnotation(p.Object, "cluster.x-k8s.io/paused") }

func (p *profile) isV1alpha1() bool { return strings.HasSuffix(p.APIVersion, "/v1alpha1") }

func (l *loader) readProfiles() {
	for _, o := range manifest.OfKinds(l.Objects, clusterProfileKind, profileKind) {
		if o.Deleting() && !hasAnnotation(o, pausedAnnotation) {
			l.Warn(o.Notef(fleet.BeingDeleted, nil, "it is being deleted, so it claims nothing."))
		} else {
			l.readProfile(o)
		}
	}
	slices.SortFunc(l.profiles, oldestFirst)
}

func (l *loader) readProfile(o *manifest.Object) {
	p := &profile{
		Object:         o,
		id:             o.String(),
		covers:         map[*cluster]*profile{},
		claimed:        map[manifest.Key]bool{},
		partlyFollowed: map[string]bool{},
	}
	l.profilesByID[p.id] = p
	if p.isV1alpha1() {
		l.Warn(o.UnknownFields(profileSpec[string]{})...)
	} else {
		l.Warn(o.UnknownFields(profileSpec[metav1.LabelSelector]{})...)
	}
	p.spec.Tier = defaultTier
	p.err = o.Decode(&p.spec, "spec")
	if p.err == nil {
		p.err = cmp.Or(p.readSelector(), p.validate())
	}
	if p.err != nil {
		l.refused = append(l.refused, p)
		return
	}
	l.profiles = append(l.profiles, p)
	p.normalSpec = specField(member(o.Tree, "spec")).normalized()
	l.warnNotModelled(p)
	l.warnChartTemplates(p)
	if p.Namespace != "" {
		l.limitToOwnNamespace(p)
	}
}

// oldestFirst orders profiles by age, then by name. One with no creation time does not exist yet, so it comes last.
func oldestFirst(a, b *profile) int {
	createdA := a.Meta.CreationTimestamp.Time
	createdB := b.Meta.CreationTimestamp.Time
	byAge := createdA.Compare(createdB)
	if createdA.IsZero() != createdB.IsZero() {
		byAge = -byAge
	}
	return cmp.Or(byAge, strings.Compare(a.Name, b.Name), strings.Compare(a.id, b.id))
}

// readSelector sets p.selector, or returns why it is not valid. It is a string in v1alpha1, and an object later.
func (p *profile) readSelector() *umpirev1.Note {
	var selector labels.Selector
	var decodeErr *umpirev1.Note
	var parseErr error
	if p.isV1alpha1() {
		var text string
		decodeErr = p.Decode(&text, "spec", "clusterSelector")
		selector, parseErr = labels.Parse(text)
	} else {
		var object metav1.LabelSelector
		decodeErr = p.Decode(&object, "spec", "clusterSelector")
		selector, parseErr = metav1.LabelSelectorAsSelector(&object)
	}
	switch {
	case decodeErr != nil:
		return decodeErr
	case parseErr != nil:
		// The library's message is not used, because the bad label that it names depends on map order.
		return p.Invalidf(specPath.Field("clusterSelector"), "is not a valid label selector. "+
			"Keys and values must be valid labels, In and NotIn need values, and Exists and DoesNotExist take none.")
	case !selector.Empty():
		p.selector = selector
	}
	return nil
}

// limitToOwnNamespace overwrites the namespace of a Profile's references with its own, as Sveltos does.
func (l *loader) limitToOwnNamespace(p *profile) {
	overwrite := func(path fieldpath.Path, namespace *string) {
		if *namespace != "" && *namespace != p.Namespace {
			l.Warn(p.Notef(otherNamespace, path, "a Profile can refer only to its own namespace, "+
				"so Sveltos replaces %s with %s.", prose.Quote(*namespace), p.Namespace))
		}
		*namespace = p.Namespace
	}
	for i := range p.spec.ClusterRefs {
		overwrite(clusterRefsPath.Index(i), &p.spec.ClusterRefs[i].Namespace)
	}
	for i := range p.spec.PolicyRefs {
		overwrite(policyRefsPath.Index(i).Field("namespace"), &p.spec.PolicyRefs[i].Namespace)
	}
}
