package override

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
)

// mapOverrider edits labels or annotations.
type mapOverrider struct {
	Operator operator          `json:"operator"`
	Value    map[string]string `json:"value"`
}

func (c *compiler) metadata(name string) func(string, *mapOverrider) func(*rendering) error {
	return func(field string, o *mapOverrider) func(*rendering) error {
		oneOf(c, field+".operator", o.Operator, add, remove, replace)
		var patches []patch
		for _, key := range slices.Sorted(maps.Keys(o.Value)) {
			if c.vetted {
				c.vetEntry(field+".value", name, key, o.Value[key])
			}
			path := jsontree.Pointer{"metadata", name, key}
			c.reach.edits(path)
			patches = append(patches, patch{o.Operator, path.String(), path, jsontree.String(o.Value[key])})
		}
		return func(r *rendering) error {
			for _, p := range patches {
				old, next := r.Root.Get(p.path...), p.value
				switch {
				case old == nil && p.operator != add:
					continue
				case p.operator == remove:
					if _, err := r.Remove(p.path); err != nil {
						return err
					}
					next = nil
				default:
					r.Put(p.path, next)
				}
				r.wrote(p.path, old, next)
			}
			return nil
		}
	}
}

func (c *compiler) vetEntry(field, name, key, value string) {
	checked := key
	if name == "annotations" {
		checked = strings.ToLower(key)
	} else if len(validation.IsValidLabelValue(value)) > 0 {
		c.bad.Addf(fieldpath.Parse(field), "the value of %s is not a valid label value", prose.Quote(key))
	}
	if len(validation.IsQualifiedName(checked)) > 0 {
		c.bad.Addf(fieldpath.Parse(field), "%s is not a valid key for %s", prose.Quote(key), name)
	}
}
