package prose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest helps with a word that is known to be wrong. The hint is the end of a message: it names
// the closest known word, or lists them all if none is close. The suggestion is that closest word, or "".
func Suggest(word string, known []string) (hint, suggestion string) {
	if len(known) == 0 {
		return "none is expected here", ""
	}
	suggestion = closestMatch(word, known)
	if suggestion == "" {
		return "expected one of " + strings.Join(known, ", "), ""
	}
	return DidYouMean(suggestion), suggestion
}

// DidYouMean is the end of a message that has a suggestion.
func DidYouMean(suggestion string) string { return fmt.Sprintf("did you mean %q?", suggestion) }

// closestMatch returns the known word that is most like a wrong word, or "" if none is close.
func closestMatch(word string, known []string) string {
	word = strings.ToLower(Clip(word))
	maxDistance := max(2, len(word)/2)
	best, bestDistance := "", maxDistance+1
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		if len(word) > 2 && (strings.Contains(lower, word) || strings.HasPrefix(word, lower)) {
			distance = min(distance, maxDistance) // a partial name counts, but a real typo is closer
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// TypoOf returns the known word that word is probably a typo of, or "". It is stricter
// than closestMatch, so use it where a word that is not known may still be right.
func TypoOf(word string, known []string) string {
	if slices.Contains(known, word) {
		return ""
	}
	for _, candidate := range known {
		if len(word) > len(candidate)+2 {
			continue
		}
		if levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)) <= min(2, len(candidate)/4) {
			return candidate
		}
	}
	return ""
}
