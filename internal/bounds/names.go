package bounds

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
)

// These bound the time for suggestions. Each search reads every name, and a request may have many wrong ones.
const (
	maxSearchedBytes = 32 << 10
	// maxSuggestions is how many of a refusal's first fields may get a suggestion.
	maxSuggestions = 50
)

// Names is the names that a request defines, such as those of its domains.
type Names struct {
	sorted []string
	bytes  int
}

// NewNames makes the set of these names.
func NewNames(names []string) Names {
	n := Names{sorted: sets.Of(names)}
	for _, name := range n.sorted {
		n.bytes += len(name)
	}
	return n
}

// Has reports whether the name is one of them.
func (n Names) Has(name string) bool { return sets.Has(n.sorted, name) }

// Nearest returns the name that a wrong one probably means, or "".
func (n Names) Nearest(wrong string) string {
	if n.bytes > maxSearchedBytes {
		return ""
	}
	swapped := slices.IndexFunc(n.sorted, func(name string) bool { return isSwap(wrong, name) })
	if swapped >= 0 {
		return n.sorted[swapped]
	}
	_, nearest := prose.Suggest(wrong, n.sorted)
	// Any two short names are two edits apart, even if they have nothing in common.
	a, b := strings.ToLower(prose.Clip(wrong)), strings.ToLower(nearest)
	if levenshtein.ComputeDistance(a, b) >= max(2, len(a), len(b)) {
		return ""
	}
	return nearest
}

// Refuse records a field whose value is not one of the names.
func (n Names) Refuse(bad *refusal.Fields, path fieldpath.Path, wrong, cause string) {
	field := refusal.Field{Path: path, Code: refusal.UnknownValue, Cause: cause}
	if len(bad.List()) < maxSuggestions {
		field.Suggestion = n.Nearest(wrong)
	}
	if field.Suggestion != "" {
		field.Cause += "; " + prose.DidYouMean(field.Suggestion)
	}
	bad.Add(field)
}
