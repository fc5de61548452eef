package override

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
)

// metadataOverrider edits labels or annotations.
type metadataOverrider struct {
	Operator string            `json:"operator"`
	Value    map[string]string `json:"value"`
}

func (c *compiler) labels(field fieldpath.Path, o *metadataOverrider) applyFunc {
	return c.metadata(field, o, "labels")
}

func (c *compiler) annotations(field fieldpath.Path, o *metadataOverrider) applyFunc {
	return c.metadata(field, o, "annotations")
}

func (c *compiler) metadata(field fieldpath.Path, o *metadataOverrider, mapName string) applyFunc {
	c.bad.CheckOneOf(field.Field("operator"), o.Operator, add, remove, replace)
	var patches []patch
	for _, key := range slices.Sorted(maps.Keys(o.Value)) {
		path := jsontree.Pointer{"metadata", mapName, key}
		c.edits.add(path)
		patches = append(patches, patch{operator: o.Operator, path: path, value: jsontree.String(o.Value[key]).String()})
	}
	return func(r *rendering) error {
		for _, p := range patches {
			if err := r.editEntry(p); err != nil {
				return err
			}
		}
		return nil
	}
}

// editEntry differs from a JSON patch: it creates the map, and it does not fail on a missing key.
func (r *rendering) editEntry(p patch) error {
	old := r.edited.Root.Get(p.path...)
	if old == nil && p.operator != add {
		return nil
	}
	if p.operator == remove {
		r.recordWrite(p.path, old, nil)
		_, err := r.edited.Remove(p.path)
		r.show(change{path: p.path})
		return err
	}
	value := r.valueOf(p)
	r.recordWrite(p.path, old, value)
	r.edited.Put(p.path, value)
	r.show(change{path: p.path, next: value})
	return nil
}
