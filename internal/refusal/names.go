package refusal

import (
	"hash/maphash"
	"math/bits"

	"github.com/umpire/umpire/internal/prose"
)

// seed only spreads names over a table, and no result depends on it.
var seed = maphash.MakeSeed()

// UniqueNames checks that every element of a list has a name of its own in the given field.
//
// A Go map would cost as much as the rest of a split, so it keeps a table of
// indexes, at most half full, that stays on the stack for all but long lists.
func UniqueNames[T any](bad *Fields, list, field string, items []T, name func(T) string) {
	size := 2 << bits.Len(uint(len(items)))
	table := make([]int32, 0, 256)
	if size > cap(table) {
		table = make([]int32, size)
	}
	table = table[:size] // an element's index plus 1, or 0
	for i, item := range items {
		n := name(item)
		if n == "" {
			bad.Addf(At(list, i, field), "is required")
			continue
		}
		slot := int(maphash.String(seed, n) & uint64(size-1))
		for table[slot] != 0 && name(items[table[slot]-1]) != n {
			slot = (slot + 1) & (size - 1)
		}
		if earlier := int(table[slot]); earlier != 0 {
			bad.Addf(At(list, i, field), "%s is already used by %s", prose.Quote(n), At(list, earlier-1, ""))
		} else {
			table[slot] = int32(i + 1)
		}
	}
}
