package kubeapply

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/secrets"
)

// owners is who owns one value, and what is inside it. Each set is a part of a manager's fieldsV1.
type owners struct {
	// mine is the set of the manager that applies the file. It is nil if that manager owns nothing here.
	mine   *jsontree.Node
	others []*jsontree.Node
}

// In fieldsV1, these start the name of a field, of a list's element by its key fields, and of one by its value.
const fieldPrefix, keyPrefix, valuePrefix = "f:", "k:", "v:"

func (o owners) all() []*jsontree.Node { return append(slices.Clip(o.others), o.mine) }

// field gives the owners of a field of an object.
func (o owners) field(key string) owners {
	inner := owners{mine: o.mine.Get(fieldPrefix + key)}
	for _, set := range o.others {
		if part := set.Get(fieldPrefix + key); part != nil {
			inner.others = append(inner.others, part)
		}
	}
	return inner
}

// onlyMine reports whether it is known that no other manager has written any field of a file.
func (o owners) onlyMine(file *jsontree.Node) bool {
	return o.mine != nil && !slices.ContainsFunc(o.others, func(set *jsontree.Node) bool {
		return countOwned(set, file) > 0
	})
}

// ownsWhole reports whether a set has a value as one piece, and not its parts.
func ownsWhole(set *jsontree.Node) bool { return set != nil && set.Size() == len("{}") }

// isAtomic reports whether the server treats the value as one piece.
func (o owners) isAtomic() bool {
	hasParts := func(set *jsontree.Node) bool { return set != nil && !ownsWhole(set) }
	return slices.ContainsFunc(o.all(), ownsWhole) && !slices.ContainsFunc(o.all(), hasParts)
}

// listOwners is who owns each element of a list. It has no elements if the list is atomic.
type listOwners struct {
	// keys is the fields that identify an element. It is empty in a list of scalars.
	keys []string
	byID map[string]owners
}

func (l listOwners) of(element *jsontree.Node) owners { return l.byID[identify(element, l.keys)] }

func (o owners) list() listOwners {
	keys := map[string]bool{}
	for _, set := range o.all() {
		for name := range set.All() {
			for key := range elementNamed(name).All() {
				keys[key] = true
			}
		}
	}
	l := listOwners{slices.Sorted(maps.Keys(keys)), map[string]owners{}}
	for _, set := range o.all() {
		for name, part := range set.All() {
			element := elementNamed(name)
			if element == nil {
				continue
			}
			id := identify(element, l.keys)
			inner := l.byID[id]
			if set == o.mine {
				inner.mine = part
			} else {
				inner.others = append(inner.others, part)
			}
			l.byID[id] = inner
		}
	}
	return l
}

// elementNamed gives the key fields or the value that a name in fieldsV1 has, or nil if it names no element.
func elementNamed(name string) *jsontree.Node {
	if strings.HasPrefix(name, keyPrefix) || strings.HasPrefix(name, valuePrefix) {
		return parse(name[len(keyPrefix):])
	}
	return nil
}

// record is how a live object was last applied.
type record struct {
	serverSide bool
	// lastApplied is the file of the last client-side apply, or nil.
	lastApplied *jsontree.Node
	owners      owners
}

// manager is an entry of managedFields.
type manager struct {
	name, time string
	applies    bool
	fields     *jsontree.Node
	// share is how many of the file's fields it owns.
	share int
}

// readRecord finds the manager that applies the file, since a plan is not told its name.
func readRecord(file *jsontree.Node, live Live) record {
	var r record
	if applied := parse(live.Object.TextAt(lastAppliedPath...)); applied.IsObject() {
		r.lastApplied = applied
	}
	managers := readManagers(file, live)
	mine := clientSideManager(managers)
	if applier := serverSideManager(managers); applier != nil && (mine == nil || mine.time < applier.time) {
		mine, r.serverSide = applier, true
	}
	for _, m := range managers {
		if m == mine {
			r.owners.mine = m.fields
		} else {
			r.owners.others = append(r.owners.others, m.fields)
		}
	}
	return r
}

func readManagers(file *jsontree.Node, live Live) []*manager {
	var managers []*manager
	for _, entry := range parse(live.ManagedFields).All() {
		m := &manager{
			name: entry.TextAt("manager"), time: entry.TextAt("time"), fields: entry.Get("fieldsV1"),
			applies: entry.TextAt("operation") == "Apply" && entry.TextAt("subresource") == "",
			share:   countOwned(entry.Get("fieldsV1"), file),
		}
		managers = append(managers, m)
		if m.name == "helm" {
			// Helm 3 sends updates, but it too removes what a chart drops.
			m.applies = true
			managers = append(managers, &manager{fields: parse(helmMarks)})
		}
	}
	return managers
}

// helmMarks is what Helm adds to each object of a chart. They stay, as if another manager owned them.
const helmMarks = `{"f:metadata":{"f:labels":{"f:app.kubernetes.io/managed-by":{}},
	"f:annotations":{"f:meta.helm.sh/release-name":{},"f:meta.helm.sh/release-namespace":{}}}}`

// countOwned counts the fields of a file that a set has. A list counts as one.
func countOwned(set, file *jsontree.Node) int {
	if set == nil {
		return 0
	}
	if !file.IsObject() || ownsWhole(set) {
		return 1
	}
	count := 0
	for key, field := range file.All() {
		count += countOwned(set.Get(fieldPrefix+key), field)
	}
	return count
}

// clientSideManager is the one that wrote the last-applied annotation, or nil.
func clientSideManager(managers []*manager) *manager {
	for _, m := range managers {
		if !m.applies && m.fields.Get("f:metadata", "f:annotations", fieldPrefix+secrets.LastApplied) != nil {
			return m
		}
	}
	return nil
}

// serverSideManager is the one that applied most of the file, or nil.
// Controllers use server-side apply too, so it must be a delivery tool, or own as much of the file as any other.
func serverSideManager(managers []*manager) *manager {
	largest := 1
	for _, m := range managers {
		largest = max(largest, m.share)
	}
	var best *manager
	for _, m := range managers {
		if !m.applies || m.share < largest && !slices.Contains(deliveryTools, m.name) {
			continue
		}
		if best == nil || cmp.Or(cmp.Compare(m.share, best.share), cmp.Compare(m.time, best.time)) > 0 {
			best = m
		}
	}
	return best
}

// deliveryTools are the managers' names of kubectl, Flux, Argo CD and Helm.
var deliveryTools = []string{"kubectl", "kustomize-controller", "helm-controller", "argocd-controller", "helm"}
