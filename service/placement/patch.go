package placement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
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
	flaw       *refusal.Field // why it is malformed, if it is
}

func parsePatch(source *umpirev1.Patch, value *jsontree.Node) patch {
	p := patch{op: cmp.Or(source.GetOp(), opReplace), pathText: source.GetPath(), value: value}
	flawed := func(field, format string, args ...any) patch {
		p.flaw = &refusal.Field{Path: fieldpath.New(field), Cause: fmt.Sprintf(format, args...)}
		return p
	}
	var err error
	if p.path, err = jsontree.ParsePointer(source.GetPath()); err != nil {
		return flawed("path", "%v", err)
	}
	switch p.op {
	case opRemove:
	case opAdd, opReplace, opTest:
		if source.GetValue() == nil && source.GetValueJson() == "" {
			return flawed("value", "is required by %s", p.op)
		}
	case opMove, opCopy:
		if source.From == nil {
			return flawed("from", "is required by %s", p.op)
		}
		if p.from, err = jsontree.ParsePointer(source.GetFrom()); err != nil {
			return flawed("from", "%v", err)
		}
	default:
		return flawed("op", "%s is not an operation; %s", prose.Quote(p.op), legacy.Suggest(p.op, []string{opAdd, opRemove, opReplace, opMove, opCopy, opTest}))
	}
	return p
}

// step is one controller's patches for one cluster.
type step struct {
	controller string
	patches    []patch
}

func (s step) describe(i int) string {
	p := s.patches[i]
	return fmt.Sprintf("%s's patch %d (%s %s)", s.controller, i, prose.Clip(p.op), prose.Clip(p.pathText))
}

// stepsByCluster lists each placed cluster's steps in the order applied.
func stepsByCluster(reply *umpirev1.MergePlacementResponse, order []string, in input, log *notes.Log) map[string][]step {
	overrides := reply.GetOverrides()
	if len(order) > 0 {
		// Ranks are negative, so that a controller that is not named, at 0, comes last.
		rank := make(map[string]int, len(order))
		for i, controller := range slices.Backward(order) {
			rank[controller] = i - len(order)
		}
		overrides = slices.Clone(overrides)
		slices.SortStableFunc(overrides, func(a, b *umpirev1.ControllerOverrides) int {
			return cmp.Compare(rank[a.GetController()], rank[b.GetController()])
		})
	}
	steps := map[string][]step{}
	for _, o := range overrides {
		for _, c := range o.GetClusters() {
			name := c.GetCluster()
			if !sets.Has(reply.GetClusters(), name) {
				log.Warnf("OVERRIDE_NOT_PLACED", name, "%s has overrides for %s, which is not placed.", o.GetController(), name)
				continue
			}
			steps[name] = append(steps[name], step{o.GetController(), in.patches[c]})
		}
	}
	return steps
}
