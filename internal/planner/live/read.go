package live

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Gaps is what could not be read. The caller must add it to the plan.
type Gaps struct{ Errors, Warnings []*umpirev1.Note }

// reader is one reading of a cluster.
type reader struct {
	*Cluster
	progress func(stage string, done, total int)
	log      notes.Log
	errors   []*umpirev1.Note
	// versions is the versions of each installed API group, with the preferred one first.
	versions map[string][]string
	// served is the resources of each API version by kind, or nil where discovery failed.
	served map[schema.GroupVersion]map[string]*resource
	// unserved is the kinds that already have a warning.
	unserved map[schema.GroupVersionKind]bool

	// input is the request's files, and what has been found so far.
	input *planner.Input
	asked map[fleet.Need]bool
	found map[manifest.Key]liveObject
	// undeclared is the cluster-scoped kinds that only the API server knows of, as Kind.group.
	undeclared []string
}

type liveObject struct {
	*manifest.Object
	resource *resource
	// versionNeeded says that a system asked for the object at this API version.
	versionNeeded bool
}

// Read fills in the request's live objects. It reads each system's own kinds,
// and then whatever the systems need to plan those, until they need nothing new.
func (c *Cluster) Read(ctx context.Context, req *umpirev1.PlanRequest, progress func(string, int, int)) (Gaps, error) {
	defer c.client.Client.CloseIdleConnections()
	input, err := planner.ReadInput(ctx, req, progress)
	if err != nil {
		return Gaps{}, err
	}
	r := &reader{
		Cluster: c, progress: progress, input: input, served: map[schema.GroupVersion]map[string]*resource{},
		asked: map[fleet.Need]bool{}, found: map[manifest.Key]liveObject{}, unserved: map[schema.GroupVersionKind]bool{},
	}
	if err := r.discoverGroups(ctx); err != nil {
		return Gaps{}, err
	}
	for needs := ownKinds(); len(needs) > 0; needs = r.newNeeds() {
		for _, ofOneKind := range groupByKind(needs) {
			if err := r.read(ctx, ofOneKind); err != nil {
				return Gaps{}, err
			}
		}
	}
	req.Live = r.files()
	req.ClusterScopedKinds = append(req.ClusterScopedKinds, r.undeclared...)
	return Gaps{r.errors, r.log.Warnings}, nil
}

func ownKinds() []fleet.Need {
	var needs []fleet.Need
	for _, kind := range planner.Kinds() {
		if !kind.Ignored {
			needs = append(needs, fleet.Need{GroupVersionKind: kind.GroupKind().WithVersion("")})
		}
	}
	return needs
}

// newNeeds asks the systems about the two sets of objects that the planner would give them.
func (r *reader) newNeeds() []fleet.Need {
	r.input.Live.Objects = nil
	for _, o := range r.found {
		r.input.Live.Objects = append(r.input.Live.Objects, o.Object)
	}
	before, after, _ := r.input.States() // the plan gives the warnings
	var needs []fleet.Need
	for _, system := range planner.Systems {
		for _, need := range slices.Concat(system.LiveNeeds(before), system.LiveNeeds(after)) {
			if !r.asked[need] {
				r.asked[need] = true
				needs = append(needs, need)
			}
		}
	}
	return needs
}

// read fetches what the needs of one kind ask for.
func (r *reader) read(ctx context.Context, needs []fleet.Need) error {
	kind := needs[0].GroupVersionKind
	// A need by name comes from a reference, and the plan says if its object is missing.
	isSelected := slices.ContainsFunc(needs, func(need fleet.Need) bool { return !need.GetByName })
	res, err := r.findResource(ctx, kind, isSelected)
	if res == nil {
		return err
	}
	if !res.namespaced && !r.input.Scope.IsClusterScoped(res.GroupKind()) {
		r.input.Scope[res.GroupKind()] = true
		r.undeclared = append(r.undeclared, res.GroupKind().String())
	}
	needed, err := newMatcher(needs)
	if err != nil {
		return err
	}
	// A file may add the labels that make an object needed. The plan must then know its live UID.
	inFiles := r.input.KeysInFiles(res.GroupKind())
	keep := func(o *manifest.Object) bool { return needed.matches(o) || inFiles[o.Key] }
	objects, err := r.fetch(ctx, queriesFor(res, needs), keep)
	for _, o := range objects {
		r.add(liveObject{o, res, kind.Version != "" && needed.matches(o)})
	}
	return err
}

// add keeps one version of each object: the first that a system asked for, or else the first that was read.
func (r *reader) add(o liveObject) {
	switch old, seen := r.found[o.Key]; {
	case !seen, o.versionNeeded && !old.versionNeeded:
		r.found[o.Key] = o
	case o.versionNeeded && o.APIVersion != old.APIVersion:
		r.log.Warnf(twoVersions, o.String(), "Policies select %s as both %s and %s; it is read as the first.",
			o.Key, old.APIVersion, o.APIVersion)
	}
}

// files writes a file for each kind, because a plan may run on a server. An empty List comes
// first, so that the request's own files are a change even to a cluster that has nothing.
func (r *reader) files() []*umpirev1.File {
	documents := map[string][]string{}
	for _, key := range slices.SortedFunc(maps.Keys(r.found), manifest.Key.Compare) {
		o := r.found[key]
		documents[fileName(o.resource)] = append(documents[fileName(o.resource)], o.JSON())
	}
	files := []*umpirev1.File{{Name: "live", Content: `{"apiVersion":"v1","kind":"List","items":[]}`}}
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		files = append(files, &umpirev1.File{Name: name, Content: strings.Join(documents[name], "\n")})
	}
	return files
}
