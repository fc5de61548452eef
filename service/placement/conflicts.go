package placement

import (
	"slices"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// written is a tree of the paths that patches have written on one cluster.
type written struct {
	controller string         // who wrote this very path, if anyone
	value      *jsontree.Node // what it wrote, if known
	keys       []string       // those of below, in the order first written
	below      map[string]*written
}

// conflicts lists where one controller overwrites another on a cluster. It goes
// by the patches, and uses the template, if any, only to tell a numeric key from an index.
func conflicts(cluster string, steps []step, template *jsontree.Node, log *notes.Log) []*umpirev1.Conflict {
	if len(steps) < 2 {
		return nil
	}
	var root written
	var found []*umpirev1.Conflict
	byPath := map[string]*umpirev1.Conflict{}
	for _, s := range steps {
		overwrites := func(path jsontree.Pointer, earlier string) {
			if earlier == s.controller {
				return
			}
			c := byPath[path.String()]
			if c == nil {
				c = &umpirev1.Conflict{Cluster: cluster, Path: path.String()}
				byPath[c.GetPath()], found = c, append(found, c)
			}
			// Controllers apply one after another, so a repeat can only be at the end.
			if n := len(c.GetControllers()); n == 0 || c.GetControllers()[n-1] != s.controller {
				if n == 0 || c.GetControllers()[n-1] != earlier {
					c.Controllers = append(c.Controllers, earlier)
				}
				c.Controllers = append(c.Controllers, s.controller)
			}
		}
		for _, p := range s.patches {
			if p.flaw != nil || p.op == opTest {
				continue
			}
			if p.op == opMove {
				root.write(p.from, s.controller, nil, overwrites)
			}
			inserts := p.op != opReplace && p.op != opRemove && p.path.Inserts() && !template.Get(p.path[:len(p.path)-1]...).IsObject()
			if !inserts {
				root.write(p.path, s.controller, p.value, overwrites)
			}
		}
	}
	if log.Explaining {
		for _, c := range found {
			last := len(c.GetControllers()) - 1
			log.Explainf("OVERWRITTEN", cluster, "On %s, %s has the last word on %s: it applies after %s.",
				cluster, c.GetControllers()[last], c.GetPath(), prose.List(c.GetControllers()[:last]))
		}
	}
	return found
}

// write records a write, and reports each earlier one that it overwrites: at the
// same path, within a value written above it, or anywhere below it.
func (w *written) write(path jsontree.Pointer, controller string, value *jsontree.Node, overwrites func(jsontree.Pointer, string)) {
	above := ""
	for i, token := range path {
		if w.controller != "" {
			if above = ""; w.value.Get(path[i:]...) != nil {
				above = w.controller
			}
		}
		if w.below[token] == nil {
			if w.below == nil {
				w.below = map[string]*written{}
			}
			w.below[token], w.keys = &written{}, append(w.keys, token)
		}
		w = w.below[token]
	}
	if above != "" && w.controller == "" {
		overwrites(path, above)
	}
	w.each(slices.Clip(path), overwrites)
	*w = written{controller: controller, value: value}
}

func (w *written) each(path jsontree.Pointer, visit func(jsontree.Pointer, string)) {
	if w.controller != "" {
		visit(path, w.controller)
	}
	for _, key := range w.keys {
		w.below[key].each(append(path, key), visit)
	}
}
