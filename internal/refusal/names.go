package refusal

import "github.com/umpire/umpire/internal/prose"

// UniqueNames checks that every element of a list has a name of its own in the given field.
func UniqueNames[T any](bad *Fields, list, field string, items []T, name func(T) string) {
	first := make(map[string]int, len(items))
	for i, item := range items {
		n := name(item)
		if n == "" {
			bad.Addf(At(list, i, field), "is required")
		} else if earlier, seen := first[n]; seen {
			bad.Addf(At(list, i, field), "%s is already used by %s", prose.Quote(n), At(list, earlier, ""))
		} else {
			first[n] = i
		}
	}
}
