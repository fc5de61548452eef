package placement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	opAdd     = "add"
	opRemove  = "remove"
	opReplace = "replace"
	opMove    = "move"
	opCopy    = "copy"
	opTest    = "test"
)

// patch is a parsed RFC 6902 operation.
type patch struct {
	op         string
	pathText   string
	path, from jsontree.Pointer
	value      *jsontree.Node
	// malformed is the first bad field of the patch, or nil.
	malformed *refusal.Field
}

// pathFunc gives the path of a field of one message. It is a function so that a valid request builds no paths.
type pathFunc func(field string) fieldpath.Path

// parse fills in everything but the value. It returns the first bad field, or nil.
func (p *patch) parse(source *umpirev1.Patch, pathOf pathFunc) *refusal.Field {
	badField := func(field string, code notes.Code, cause string) *refusal.Field {
		return &refusal.Field{Path: pathOf(field), Code: code, Cause: cause}
	}
	p.op = cmp.Or(source.GetOp(), opReplace)
	p.pathText = source.GetPath()
	var err error
	p.path, err = jsontree.ParsePointer(p.pathText)
	if err != nil {
		return badField("path", refusal.InvalidField, err.Error())
	}
	switch p.op {
	case opRemove:
	case opAdd, opReplace, opTest:
		if source.GetValue() == nil && source.GetValueJson() == "" {
			return badField("value", refusal.MissingField, "is required when op is "+p.op)
		}
	case opMove, opCopy:
		if source.From == nil {
			return badField("from", refusal.MissingField, "is required when op is "+p.op)
		}
		p.from, err = jsontree.ParsePointer(*source.From)
		if err != nil {
			return badField("from", refusal.InvalidField, err.Error())
		}
	default:
		hint, suggestion := prose.Suggest(p.op, []string{opAdd, opRemove, opReplace, opMove, opCopy, opTest})
		bad := badField("op", refusal.UnknownValue, "has the unknown value "+prose.Quote(p.op)+" ("+hint+")")
		bad.Suggestion = suggestion
		return bad
	}
	return nil
}

// step is one controller's patches for one cluster.
type step struct {
	controller string
	patches    []patch
}

// describe names patch i for a message.
func (s step) describe(i int) string {
	p := s.patches[i]
	return fmt.Sprintf("%s's patch %d (%s %s)", s.controller, i, prose.Clip(p.op), prose.Clip(p.pathText))
}

// stepsByCluster lists the steps of each of the reply's clusters, in the order that they are applied.
func (in input) stepsByCluster(
	reply *umpirev1.MergePlacementResponse, controllerOrder []string, log *notes.Log,
) [][]step {
	steps := make([][]step, len(reply.Clusters))
	for _, o := range sortOverrides(reply.Overrides, controllerOrder) {
		for _, c := range o.Clusters {
			if i, isPlaced := slices.BinarySearch(reply.Clusters, c.Cluster); isPlaced {
				steps[i] = append(steps[i], step{o.Controller, in.patches[c]})
			} else {
				log.Warnf(codeOverrideNotPlaced, c.Cluster, "%s has overrides for %s, which is not placed.",
					o.Controller, c.Cluster)
			}
		}
	}
	return steps
}

// sortOverrides returns the overrides with the named controllers first, in that order. It does not modify them.
func sortOverrides(overrides []*umpirev1.ControllerOverrides, first []string) []*umpirev1.ControllerOverrides {
	if len(first) == 0 {
		return overrides
	}
	// A controller that is not named has priority 0. If one is named twice, the first place counts.
	priority := make(map[string]int, len(first))
	for i, controller := range slices.Backward(first) {
		priority[controller] = len(first) - i
	}
	sorted := slices.Clone(overrides)
	slices.SortStableFunc(sorted, func(a, b *umpirev1.ControllerOverrides) int {
		return cmp.Compare(priority[b.Controller], priority[a.Controller])
	})
	return sorted
}
