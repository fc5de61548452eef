package policysplit

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// This file names the likely cause of the mistakes that people make when they write an annotation.

// hasNoValue is often a template's missing value. It must not silently remove a bound.
const hasNoValue = "has no value; give it one, or leave it out"

func (p *parser) notAllowed(path fieldpath.Path, advice, suggestion string) {
	p.bad.Add(refusal.Field{
		Path: path, Code: refusal.UnknownField, Cause: "is not allowed here; " + advice, Suggestion: suggestion,
	})
}

func (p *parser) misplaced(path fieldpath.Path, place string) {
	p.notAllowed(path, "put it "+place, "")
}

// withoutMisplaced reports the fields of balanced that belong elsewhere or are empty, and returns the others.
func (p *parser) withoutMisplaced(balanced *jsontree.Node) *jsontree.Node {
	draft := jsontree.Draft{Root: balanced}
	for name, value := range balanced.All() {
		path := fieldpath.New("balanced", name)
		switch {
		case slices.Contains(topFields, name):
			p.misplaced(path, "at the top of the annotation")
		case name == "minAvailable":
			p.misplaced(path, "inside survive")
		case name == "survive" && value.IsNull():
			p.bad.Addf(path, hasNoValue)
		default:
			continue
		}
		_, _ = draft.Remove(jsontree.Pointer{name}) // it exists
	}
	return draft.Root
}

// unknownInEntry reports a field that an entry of targets does not have.
func (p *parser) unknownInEntry(parent fieldpath.Path, name string, entry *jsontree.Node) {
	path := parent.Field(prose.Clip(name))
	switch {
	case name == "name":
		p.notAllowed(path, "list the clusters in clusterNames", "clusterNames")
	case name == "current":
		p.notAllowed(path, "it comes from the binding", "")
	case strings.Contains(name, "=") && entry.Get("labelSelector") != nil:
		p.notAllowed(path, "inside {}, a labelSelector with a comma needs quotes", "")
	default:
		p.bad.Unknown(parent, name, entryFields)
	}
}
