package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	karmadaPolicies = "policy.karmada.io"
	kruiseApps      = "apps.kruise.io"
	sveltosConfig   = "config.projectsveltos.io"
)

// ownKinds is the kinds of the four systems that a plan reads.
var ownKinds = []struct{ group, kinds string }{
	{"cluster.karmada.io", "Cluster"},
	{karmadaPolicies, "PropagationPolicy ClusterPropagationPolicy OverridePolicy ClusterOverridePolicy ClusterTaintPolicy"},
	{"work.karmada.io", "ResourceBinding ClusterResourceBinding"},
	{"remedy.karmada.io", "Remedy"},
	{kruiseApps, "UnitedDeployment"},
	{"core.kubeadmiral.io", "FederatedCluster FederatedTypeConfig FederatedObject ClusterFederatedObject PropagationPolicy ClusterPropagationPolicy OverridePolicy ClusterOverridePolicy"},
	{sveltosConfig, "ClusterProfile Profile ClusterSummary"},
	{sveltosCluster.group, sveltosCluster.kind},
}

// reader is one reading of a cluster.
type reader struct {
	*Cluster
	progress func(stage string, done, total int)
	log      notes.Log
	// versions is each installed group's API versions, the preferred first.
	versions map[string][]string
	// served is each API version's resources by kind, or nil where discovery failed.
	served map[string]map[string]*resource
	given  []*object
	found  map[key]*object
}

// Read returns the live objects that the request's plan rests on, for its field
// live, and a warning for each part that could not be read. The request's
// namespace must be set.
func (c *Cluster) Read(ctx context.Context, req *umpirev1.PlanRequest, progress func(stage string, done, total int)) ([]*umpirev1.File, []*umpirev1.Note, error) {
	r := &reader{
		Cluster: c, progress: progress, served: map[string]map[string]*resource{}, found: map[key]*object{},
		given: objectsIn(slices.Concat(req.GetBase(), req.GetFiles()), req.GetNamespace()),
	}
	defer c.client.CloseIdleConnections()
	// What Karmada selects comes last, so that its version of an object is the one that stays.
	for _, step := range []func(context.Context) error{r.discoverGroups, r.readOwnKinds, r.readChildren, r.readReferences, r.readSelected} {
		if err := step(ctx); err != nil {
			return nil, nil, err
		}
	}
	return r.files(), r.log.Warnings, nil
}

func (r *reader) readOwnKinds(ctx context.Context) error {
	for _, own := range ownKinds {
		for kind := range strings.FieldsSeq(own.kinds) {
			if err := r.read(ctx, key{groupKind: groupKind{own.group, kind}}, everything); err != nil {
				return err
			}
		}
	}
	return nil
}

func everything(*object) bool { return true }

// read adds the objects under a key, whose name and namespace may be empty, if its kind is installed.
func (r *reader) read(ctx context.Context, k key, keep func(*object) bool) error {
	res, err := r.resourceOf(ctx, k.groupKind)
	if res == nil {
		return err
	}
	objects, err := r.fetch(ctx, query{resource: res, namespace: k.namespace, name: k.name}, keep)
	for _, o := range objects {
		r.found[o.key()] = o
	}
	return err
}

func (k key) compare(other key) int {
	return cmp.Or(strings.Compare(k.group, other.group), strings.Compare(k.kind, other.kind), strings.Compare(k.namespace, other.namespace), strings.Compare(k.name, other.name))
}

// known is the objects of some kinds: the live ones by key, then those in the files.
func (r *reader) known(kinds ...groupKind) []*object {
	other := func(o *object) bool { return !slices.Contains(kinds, o.key().groupKind) }
	objects := slices.DeleteFunc(slices.Collect(maps.Values(r.found)), other)
	slices.SortFunc(objects, func(a, b *object) int { return a.key().compare(b.key()) })
	return append(objects, slices.DeleteFunc(slices.Clone(r.given), other)...)
}

// files makes a List of each kind. There is always one, so that files are a change even to an empty cluster.
func (r *reader) files() []*umpirev1.File {
	list := func(name string, items []string) *umpirev1.File {
		return &umpirev1.File{Name: name, Content: `{"apiVersion":"v1","kind":"List","items":[` + strings.Join(items, ",\n") + "]}"}
	}
	items := map[string][]string{}
	for _, k := range slices.SortedFunc(maps.Keys(r.found), key.compare) {
		o := r.found[k]
		items[o.from.String()] = append(items[o.from.String()], string(o.text))
	}
	files := []*umpirev1.File{list("live", r.scopes())}
	for _, name := range slices.Sorted(maps.Keys(items)) {
		files = append(files, list("live "+name, items[name]))
	}
	return files
}

// scopes declares the selected custom kinds that have no namespace, as a plan would otherwise
// give their objects one. No server has the version of these definitions, so no policy selects them.
func (r *reader) scopes() []string {
	const definition = `{"apiVersion":"apiextensions.k8s.io/discovered","kind":"CustomResourceDefinition","metadata":{"name":%q},"spec":{"scope":"Cluster","group":%q,"names":{"kind":%q}}}`
	declared := map[string]bool{}
	for k, o := range r.found {
		if o.selected && !o.from.Namespaced && strings.Contains(k.group, ".") {
			declared[fmt.Sprintf(definition, "scope-of."+o.from.String(), k.group, k.kind)] = true
		}
	}
	return slices.Sorted(maps.Keys(declared))
}
