// Package prose writes the parts that many messages share: counts, lists, quotes and suggestions.
package prose

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxQuoteBytes = 80
	// MaxListItems is the most items that List names.
	MaxListItems = 8
)

// Count writes a number with its regular noun: "1 replica", "2 replicas".
func Count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List writes "a, b and c". For a long list it names the first items and counts the rest.
func List(items []string) string { return list(items, "and") }

// Choices writes "a, b or c", as List does.
func Choices(items []string) string { return list(items, "or") }

func list(items []string, conjunction string) string {
	switch n := len(items); {
	case n == 0:
		return "none"
	case n == 1:
		return items[0]
	case n > MaxListItems:
		return fmt.Sprintf("%s %s %d more", strings.Join(items[:MaxListItems-1], ", "), conjunction, n-MaxListItems+1)
	default:
		return fmt.Sprintf("%s %s %s", strings.Join(items[:n-1], ", "), conjunction, items[n-1])
	}
}

// Clip shortens a caller's text for a message.
func Clip(s string) string {
	if len(s) <= maxQuoteBytes {
		return s
	}
	end := maxQuoteBytes
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

// Quote quotes a caller's text, shortened.
func Quote(s string) string { return strconv.Quote(Clip(s)) }
