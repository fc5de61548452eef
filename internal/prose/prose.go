// Package prose words the parts that messages share.
package prose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	longestQuote = 80
	// LongestList is the most items that List names.
	LongestList = 8
)

// Count writes a number with its regular noun: "1 replica", "2 replicas".
func Count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List writes "a, b and c", and counts the rest of a long list.
func List(items []string) string {
	switch n := len(items); {
	case n == 0:
		return "none"
	case n == 1:
		return items[0]
	case n > LongestList:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:LongestList-1], ", "), n-LongestList+1)
	default:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
}

// Clip shortens a caller's text for a message.
func Clip(s string) string {
	if len(s) <= longestQuote {
		return s
	}
	end := longestQuote
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

// Quote quotes a caller's text, shortened.
func Quote(s string) string { return strconv.Quote(Clip(s)) }

// Suggest follows a complaint about a mistyped word: it names the nearest real
// one, or lists them if none is near.
func Suggest(word string, known []string) string {
	if len(known) == 0 {
		return "none is expected here"
	}
	word = strings.ToLower(Clip(word))
	best, least := "", max(2, len(word)/2)+1
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, lower)
		if len(word) > 2 && (strings.Contains(lower, word) || strings.HasPrefix(word, lower)) {
			distance = min(distance, max(2, len(word)/2)) // near enough, but behind any real slip
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return "expected one of " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// Slip returns the known word that word is a slip of the fingers for, or "" if it is known or far from all.
func Slip(word string, known []string) string {
	if slices.Contains(known, word) {
		return ""
	}
	for _, candidate := range known {
		if len(word) <= len(candidate)+2 && levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)) <= min(2, len(candidate)/4) {
			return candidate
		}
	}
	return ""
}
