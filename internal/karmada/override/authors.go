package override

import (
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/jsontree"
)

// authors remembers which policy last set each part of an object. It is a tree of the same shape.
type authors struct {
	policy *policy
	parts  map[string]*authors
}

// write credits path to a policy, and returns the others whose values it changes, sorted.
func (a *authors) write(path jsontree.Pointer, old, next *jsontree.Node, by *policy) []*policy {
	var inherited *policy
	for _, token := range path {
		if a.policy != nil {
			inherited = a.policy
		}
		a = a.part(token)
	}
	var losers []*policy
	if old != nil {
		if a.policy == nil {
			a.policy = inherited
		}
		losers = slices.DeleteFunc(a.changed(old, next, nil), func(p *policy) bool { return p == by })
		slices.SortFunc(losers, func(p, q *policy) int { return p.Compare(q.Key) })
	}
	*a = authors{policy: by}
	return slices.Compact(losers)
}

func (a *authors) part(token string) *authors {
	if a.parts == nil {
		a.parts = map[string]*authors{}
	}
	if a.parts[token] == nil {
		a.parts[token] = &authors{}
	}
	return a.parts[token]
}

// changed adds the authors of whatever differs between old and next, in no order.
func (a *authors) changed(old, next *jsontree.Node, found []*policy) []*policy {
	if jsontree.Equal(old, next) {
		return found
	}
	if a.policy != nil {
		found = append(found, a.policy)
	}
	for token, part := range a.parts {
		if was, is := old.Get(token), next.Get(token); was != nil || is != nil || old.IsObject() {
			found = part.changed(was, is, found)
		} else { // a part of an image or of an embedded document, or a word of a command
			found = part.changed(old, next, found)
		}
	}
	return found
}

// shift follows the elements of a list when one is inserted (by is 1) or removed (-1) at path.
func (a *authors) shift(path jsontree.Pointer, by int) {
	for _, token := range path[:len(path)-1] {
		if a = a.parts[token]; a == nil {
			return
		}
	}
	at, _ := strconv.Atoi(path[len(path)-1]) // a resolved index
	moved := make(map[string]*authors, len(a.parts))
	for token, part := range a.parts {
		if i, err := strconv.Atoi(token); err != nil || i < at {
			moved[token] = part
		} else if i+by >= at {
			moved[strconv.Itoa(i+by)] = part
		}
	}
	a.parts = moved
}
