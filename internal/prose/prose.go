// Package prose writes the parts that many messages share: counts, lists, quotes and suggestions.
package prose

import (
	"fmt"
	"strconv"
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

// ListOf is List for count items that are costly to write. It calls appendItem only for those that it names.
func ListOf(count int, appendItem func(out []byte, i int) []byte) string {
	return listOf(count, appendItem, "and")
}

// Choices writes "a, b or c", as List does.
func Choices(items []string) string { return list(items, "or") }

func list(items []string, conjunction string) string {
	return listOf(len(items), func(out []byte, i int) []byte { return append(out, items[i]...) }, conjunction)
}

func listOf(count int, appendItem func(out []byte, i int) []byte, conjunction string) string {
	if count == 0 {
		return "none"
	}
	const usualItemBytes = 16
	shown := min(count, MaxListItems)
	out := make([]byte, 0, shown*usualItemBytes)
	for i := range shown - 1 {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = appendItem(out, i)
	}
	if count > 1 {
		out = append(out, " "+conjunction+" "...)
	}
	if count > shown {
		out = strconv.AppendInt(out, int64(count-shown+1), 10)
		return string(append(out, " more"...))
	}
	return string(appendItem(out, count-1))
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
