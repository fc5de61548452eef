package bounds

import (
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
)

// maxSearches bounds the time for suggestions. Each search reads every name, and a request may have many wrong ones.
const maxSearches = 10

// Names is the names that a request defines, such as those of its domains.
type Names struct {
	sorted  []string
	nearest map[string]string
}

// NewNames makes the set of these names.
func NewNames(names []string) *Names {
	return &Names{sorted: sets.Of(names), nearest: map[string]string{}}
}

// Has reports whether the name is one of them.
func (n *Names) Has(name string) bool { return sets.Has(n.sorted, name) }

// Nearest returns the name that a wrong one probably means, or "". It searches only for the first few wrong names.
func (n *Names) Nearest(wrong string) string {
	nearest, searched := n.nearest[wrong]
	if !searched && len(n.nearest) < maxSearches {
		_, nearest = prose.Suggest(wrong, n.sorted)
		n.nearest[wrong] = nearest
	}
	return nearest
}

// Unknown describes a field whose value is not one of the names.
func (n *Names) Unknown(path fieldpath.Path, wrong, cause string) refusal.Field {
	nearest := n.Nearest(wrong)
	if nearest != "" {
		cause += "; " + prose.DidYouMean(nearest)
	}
	return refusal.Field{Path: path, Code: refusal.UnknownValue, Cause: cause, Suggestion: nearest}
}
