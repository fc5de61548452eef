package planner

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
)

// reference names items as KIND/NAME or KIND/NAMESPACE/NAME.
type reference struct {
	// path is the request's field that holds the text.
	path                        fieldpath.Path
	text, kind, namespace, name string
}

var referencePattern = regexp.MustCompile(`^([^/]+)/(?:([^/]+)/)?([^/]+)$`)

func parseReference(bad *refusal.Fields, path fieldpath.Path, text string) reference {
	match := referencePattern.FindStringSubmatch(text)
	if match == nil {
		bad.Addf(path, "must name an item as KIND/NAME or KIND/NAMESPACE/NAME, not %s", prose.Quote(text))
		return reference{}
	}
	return reference{path: path, text: text, kind: match[1], namespace: match[2], name: match[3]}
}

// matches accepts a kind in any letter case, in the plural, and with its API group.
func (r reference) matches(key manifest.Key) bool {
	kind, group, _ := strings.Cut(r.kind, ".")
	if r.name != key.Name || r.namespace != "" && r.namespace != key.Namespace || group != "" && group != key.Group {
		return false
	}
	// Only an API server knows the real plural. The library's guess is wrong for a kind such as Gateway.
	plural, _ := meta.UnsafeGuessKindToResource(key.GroupKind().WithVersion(""))
	return strings.EqualFold(kind, key.Kind) || strings.EqualFold(kind, plural.Resource) ||
		strings.EqualFold(kind, key.Kind+"s") || strings.EqualFold(kind, key.Kind+"es")
}

func (r reference) find(entries []entry) []entry {
	var found []entry
	for _, e := range entries {
		if r.matches(e.Key().Key) {
			found = append(found, e)
		}
	}
	return found
}

// findScalable finds the one workload that the reference names, or records why there is not one.
func (r reference) findScalable(bad *refusal.Fields, objects *manifest.Objects, entries []entry) fleet.ItemKey {
	found := r.find(entries)
	scalable := slices.DeleteFunc(slices.Clone(found), func(e entry) bool { return !e.Scalable })
	switch {
	case len(found) == 0:
		bad.Add(r.notFound(objects, entries))
	case len(scalable) == 0:
		bad.Addf(r.path, "%s has no replicas that a plan can scale", r.text)
	case len(scalable) > 1:
		bad.Addf(r.path, "%s matches both %s and %s; give KIND/NAMESPACE/NAME", r.text, scalable[0].Key(), scalable[1].Key())
	default:
		return scalable[0].Key()
	}
	return fleet.ItemKey{}
}

func (r reference) isIn(objects *manifest.Objects) bool {
	return slices.ContainsFunc(objects.All(), func(o *manifest.Object) bool { return r.matches(o.Key) })
}

// notFound says why the reference matches no item.
func (r reference) notFound(objects *manifest.Objects, entries []entry) refusal.Field {
	if r.isIn(objects) {
		cause := r.text + " is in the manifests, but no policy selects it, so it is placed nowhere; " +
			"ask for it with --only and --explain to see why"
		return refusal.Field{Path: r.path, Code: refusal.InvalidField, Cause: cause}
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.GetKind()+"/"+e.GetName())
	}
	return unknownName(r.path, "there is no item "+prose.Quote(r.text), r.kind+"/"+r.name, sets.Of(names))
}

// unknownName suggests the closest name. If none is close, it lists the names only when they are few.
func unknownName(path fieldpath.Path, cause, name string, known []string) refusal.Field {
	hint, suggestion := prose.Suggest(name, known)
	if suggestion != "" || len(known) > 0 && len(known) <= prose.MaxListItems {
		cause += "; " + hint
	}
	return refusal.Field{Path: path, Code: refusal.UnknownValue, Cause: cause, Suggestion: suggestion}
}

// targetNames is every cluster and subset, sorted.
func targetNames(clusters []string, entries []entry) []string {
	names := map[string]bool{}
	for _, name := range clusters {
		names[name] = true
	}
	for _, e := range entries {
		for _, t := range slices.Concat(e.GetTargets(), e.Current) {
			names[t.GetName()] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// findTarget returns the full name of a cluster or subset. NAME may be short for NAMESPACE/NAME, if only one has it.
func findTarget(bad *refusal.Fields, path fieldpath.Path, name string, targets []string) string {
	if sets.Has(targets, name) {
		return name
	}
	found := slices.DeleteFunc(slices.Clone(targets), func(t string) bool { return !strings.HasSuffix(t, "/"+name) })
	switch len(found) {
	case 1:
		return found[0]
	case 0:
		bad.Add(unknownName(path, "there is no cluster or subset "+prose.Quote(name), name, targets))
	default:
		bad.Addf(path, "%s could be any of %s", prose.Quote(name), prose.List(found))
	}
	return name
}
