package karmada

import (
	"context"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/karmada/interpreter"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// dependencies is the objects that can follow a resource under propagateDeps.
type dependencies struct {
	hub   *hub
	byKey map[manifest.Key]*dependency
	// labelled is an index for the references by label. It is filled on demand.
	labelled map[labelledKind]map[string][]*manifest.Object
}

type labelledKind struct {
	// Key has no name.
	manifest.Key
	label string
}

// dependency is an object that other objects refer to, or that its binding says is required.
type dependency struct {
	follower
	// dependents is the objects that refer to it. Whether it follows one is known only once that one is planned.
	dependents []manifest.Key
	requiredBy []requirer
}

func (h *hub) loadDependencies(resources []*resource) *dependencies {
	ds := &dependencies{
		hub: h, byKey: map[manifest.Key]*dependency{}, labelled: map[labelledKind]map[string][]*manifest.Object{},
	}
	ds.addReferences(resources)
	required, errors := readRequired(h.Objects)
	h.Errors = append(h.Errors, errors...)
	for _, r := range required {
		o := h.Objects.Get(r.resource)
		if o == nil || isSkippedKind(o) {
			continue
		}
		d := ds.of(o)
		d.requiredBy = r.by
		d.loadTemplate()
		for _, by := range r.by {
			// The plan cannot run a user's interpreter, but the binding shows what that returned.
			dependent := h.Objects.Get(by.resource)
			isCustom := dependent != nil && h.workloads.custom.find(dependent, findsDependencies) != nil
			if isCustom && !slices.Contains(d.dependents, by.resource) {
				d.dependents = append(d.dependents, by.resource)
			}
		}
	}
	return ds
}

// addReferences reads every resource's references, because a first plan may have left propagateDeps on for any of them.
func (ds *dependencies) addReferences(resources []*resource) {
	hasCandidates := map[string]bool{}
	for _, o := range ds.hub.Objects.All() {
		if interpreter.CanFollow(o.GroupKind()) {
			hasCandidates[o.Namespace] = true
		}
	}
	for _, r := range resources {
		if r.Namespace == "" || !hasCandidates[r.Namespace] {
			continue
		}
		mayPropagate := r.binding != nil && r.binding.propagatesDeps ||
			slices.ContainsFunc(r.policies, func(p matchedPolicy) bool { return p.spec.PropagateDeps })
		for _, ref := range interpreterOf(r.Object).References(r.Tree) {
			for _, found := range ds.resolve(r.Namespace, ref) {
				d := ds.of(found)
				d.dependents = append(d.dependents, r.Key)
				if mayPropagate {
					d.loadTemplate()
				}
			}
		}
	}
}

func (ds *dependencies) of(o *manifest.Object) *dependency {
	if ds.byKey[o.Key] == nil {
		ds.byKey[o.Key] = &dependency{follower: follower{Object: o, hub: ds.hub}}
	}
	return ds.byKey[o.Key]
}

// resolve finds the objects that a reference names.
func (ds *dependencies) resolve(namespace string, ref interpreter.Reference) []*manifest.Object {
	if ref.Label == "" {
		o := ds.hub.Objects.Get(manifest.KeyOf(ref.APIVersion, ref.Kind, namespace, ref.Name))
		if o == nil {
			return nil
		}
		return []*manifest.Object{o}
	}
	kind := labelledKind{manifest.KeyOf(ref.APIVersion, ref.Kind, "", ""), ref.Label}
	if ds.labelled[kind] == nil {
		ds.labelled[kind] = map[string][]*manifest.Object{}
		for _, o := range ds.hub.Objects.Of(kind.Group, kind.Kind) {
			place := o.Namespace + "/" + o.Meta.Labels[ref.Label]
			ds.labelled[kind][place] = append(ds.labelled[kind][place], o)
		}
	}
	return ds.labelled[kind][namespace+"/"+ref.Name]
}

// isFollowed reports whether an item's dependencies follow it. The item may be nil.
func isFollowed(item *fleet.Item) bool {
	saved := savedIn(item)
	return saved != nil && saved.propagatesDeps
}

// explainMissing names what a resource refers to and the manifests lack.
func (ds *dependencies) explainMissing(o *manifest.Object, log *notes.Log) {
	for _, key := range namedReferences(o) {
		if ds.hub.Objects.Get(key) == nil {
			log.Explainf(dependencyMissing, key.String(),
				"It refers to %s, which is not among the manifests. That follows it once it exists.", key)
		}
	}
}

// Plan implements fleet.Unit. The object goes to the clusters of its own policy, and of all that need it.
func (d *dependency) Plan(ctx context.Context, s *fleet.Scenario) ([]*fleet.Item, error) {
	item, hasPolicy, err := d.planOwn(ctx, s)
	if err != nil {
		return nil, err
	}
	log := &notes.Log{Explaining: s.Explain}
	clusters := d.neededOn(s, log)
	clusters = append(clusters, d.requiredByUnknown(item, clusters, s, log)...)
	if len(d.requiredBy) > 0 {
		var current []string
		for _, by := range d.requiredBy {
			current = append(current, namesOf(by.Clusters)...)
		}
		addCurrent(item, current)
	}
	if !hasPolicy && len(clusters) == 0 {
		if len(item.Current) == 0 {
			return nil, ctx.Err()
		}
		log.Explainf(follows, "", "Nothing that Karmada places under propagateDeps needs it any more.")
	}
	d.sendTo(item, clusters, s, log)
	item.AddNotes(log)
	return []*fleet.Item{item}, ctx.Err()
}

// neededOn is the clusters of the dependents that it follows, sorted.
func (d *dependency) neededOn(s *fleet.Scenario, log *notes.Log) []string {
	needed := map[string]bool{}
	for _, key := range d.dependents {
		dependent := s.Planned[itemKey(key)]
		if !isFollowed(dependent) {
			continue
		}
		clusters := clustersOf(dependent, s)
		for _, name := range clusters {
			needed[name] = true
		}
		if log.Explaining && len(clusters) > 0 {
			log.Explainf(follows, key.String(), "It follows %s, which refers to it, to %s.", key, prose.List(clusters))
		}
	}
	return slices.Sorted(maps.Keys(needed))
}

// requiredByUnknown handles the entries of the binding's requiredBy whose resource is not given.
// It returns the clusters where the object stays for them.
func (d *dependency) requiredByUnknown(item *fleet.Item, needed []string, s *fleet.Scenario, log *notes.Log) []string {
	covered := sets.Of(append(targetNames(item.GetTargets()), needed...))
	var kept []string
	for _, by := range d.requiredBy {
		clusters := slices.DeleteFunc(sets.Minus(sets.Of(namesOf(by.Clusters)), covered), s.Removed)
		isDeletedByChange := s.Prior[itemKey(by.resource)] != nil
		switch {
		case len(clusters) == 0 || isDeletedByChange || d.hub.Objects.Get(by.resource) != nil:
		case by.resource == manifest.Key{}:
			kept = append(kept, clusters...)
			log.Warnf(dependentMissing, d.String(), "The binding %s needs it on %s, and is not among the manifests. "+
				"The plan assumes that it still does.", prose.Quote(by.Name), prose.List(clusters))
		default:
			log.Warnf(dependentMissing, d.String(), "%s needs it on %s, and is not among the manifests. "+
				"The plan assumes that it is deleted.", by.resource, prose.List(clusters))
		}
	}
	return kept
}
