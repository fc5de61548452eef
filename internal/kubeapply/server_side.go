package kubeapply

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
)

// merge is server-side apply, with conflicts forced. It needs no schema, because managedFields shows
// which values are atomic and which fields identify the elements of a list. Live may be nil.
func (o owners) merge(file, live *jsontree.Node) *jsontree.Node {
	switch {
	case file.IsNull():
		return o.prune(live)
	case o.isAtomic():
		return file
	case file.IsObject() && live.IsObject():
		return mapFields(func(key string) *jsontree.Node {
			return o.field(key).merge(file.Get(key), live.Get(key))
		}, live, file)
	case file.IsArray() && live.IsArray():
		if list := o.list(); len(list.byID) > 0 {
			return list.merge(elementsOf(file), elementsOf(live))
		}
	}
	return file
}

// prune gives what stays of a value that the file leaves out, or nil.
func (o owners) prune(live *jsontree.Node) *jsontree.Node {
	switch {
	case o.mine == nil:
		return live
	case len(o.others) == 0:
		return nil
	case o.isAtomic():
		return live
	case live.IsObject():
		return o.merge(jsontree.EmptyObject(), live)
	case live.IsArray():
		return o.merge(listOf(nil), live)
	}
	return live
}

// pruneElement differs from prune: a manager that owns only some fields of an element does not keep the element.
func (o owners) pruneElement(live *jsontree.Node) *jsontree.Node {
	ownsElement := func(set *jsontree.Node) bool { return ownsWhole(set) || set.Get(".") != nil }
	if o.mine != nil && !slices.ContainsFunc(o.others, ownsElement) {
		return nil
	}
	return o.prune(live)
}

// merge puts the file's elements in the file's order. As on the server, the other live elements
// come as early as they can without passing the next element that the file and the live list share.
func (l listOwners) merge(file, live []*jsontree.Node) *jsontree.Node {
	counterparts := l.pair(file, live)
	inFile := make([]bool, len(live))
	var shared []int
	for _, i := range slices.Sorted(maps.Keys(counterparts)) {
		inFile[counterparts[i]] = true
		shared = append(shared, counterparts[i])
	}
	var merged []*jsontree.Node
	next := 0
	addOthers := func() {
		for ; next < len(live) && (len(shared) == 0 || next != shared[0]); next++ {
			if !inFile[next] {
				merged = append(merged, l.of(live[next]).pruneElement(live[next]))
			}
		}
	}
	for i, element := range file {
		addOthers()
		if position, found := counterparts[i]; found {
			element = l.of(live[position]).mergeElement(element, live[position])
			shared = shared[1:]
		}
		merged = append(merged, element)
	}
	addOthers()
	return listOf(merged)
}

// mergeElement is merge for an element, which is never atomic.
func (o owners) mergeElement(file, live *jsontree.Node) *jsontree.Node {
	if o.isAtomic() {
		o = owners{}
	}
	return o.merge(file, live)
}

// pair maps the position of each element of the file to that of the same live element, if there is one.
func (l listOwners) pair(file, live []*jsontree.Node) map[int]int {
	// A key field that the file leaves out has a default, which is not known here.
	keys := slices.DeleteFunc(slices.Clone(l.keys), func(key string) bool {
		return slices.ContainsFunc(file, func(element *jsontree.Node) bool { return keyField(element, key) == nil })
	})
	inLive := positionsOf(live, func(element *jsontree.Node) string { return identify(element, keys) })
	counterparts := map[int]int{}
	for i, element := range file {
		if position, found := inLive.take(identify(element, keys)); found {
			counterparts[i] = position
		}
	}
	return counterparts
}
