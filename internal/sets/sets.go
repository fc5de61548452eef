// Package sets treats sorted slices as sets, which keeps answers free of map order.
package sets

import "slices"

// Of returns the distinct items, sorted, in a new slice.
func Of(items []string) []string {
	set := slices.Clone(items)
	slices.Sort(set)
	return slices.Compact(set)
}

// Has reports whether the set holds the item.
func Has(set []string, item string) bool {
	_, found := slices.BinarySearch(set, item)
	return found
}

// Minus returns the items of a that b lacks.
func Minus(a, b []string) []string {
	var rest []string
	for _, item := range a {
		if !Has(b, item) {
			rest = append(rest, item)
		}
	}
	return rest
}
