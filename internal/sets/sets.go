// Package sets uses sorted slices as sets, so that no answer depends on the order of a map.
package sets

import "slices"

// Of returns the distinct items, sorted, in a new slice.
func Of(items []string) []string {
	set := slices.Clone(items)
	slices.Sort(set)
	return slices.Compact(set)
}

// Has reports whether the set has the item. The set must be sorted.
func Has(set []string, item string) bool {
	_, found := slices.BinarySearch(set, item)
	return found
}

// Minus returns the items of a that are not in b, in their order. The set b must be sorted.
func Minus(a, b []string) []string {
	var rest []string
	for _, item := range a {
		if !Has(b, item) {
			rest = append(rest, item)
		}
	}
	return rest
}
