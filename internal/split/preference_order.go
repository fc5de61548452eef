package split

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// kubeAdmiralOrder lists the indexes of all targets: by falling weight, then by hash, then by name.
//
// Sorting integers is several times faster than sorting with a function. So each target becomes one integer:
// as many leading bits of its weight and hash as fit, and then its index.
func (j *job) kubeAdmiralOrder(weightOf func(index int) int64) []int {
	const keyBits = bits.UintSize - 1
	var maxWeight int64
	for i := range j.Targets {
		maxWeight = max(maxWeight, weightOf(i))
	}
	weightBits := bits.Len64(uint64(maxWeight))
	indexMask := 1<<bits.Len(uint(len(j.Targets))) - 1
	keys := make([]int, len(j.Targets))
	for i := range keys {
		weight := uint64(maxWeight-weightOf(i)) << (64 - weightBits)
		hash := uint64(kubeAdmiralHash(j.Targets[i].Name, j.Key)) << 32 >> weightBits
		keys[i] = int((weight|hash)>>(64-keyBits))&^indexMask | i
	}
	slices.Sort(keys)

	indexes := keys
	hasTie := false
	previous := -1
	for rank, key := range keys {
		hasTie = hasTie || key&^indexMask == previous
		previous = key &^ indexMask
		indexes[rank] = key & indexMask
	}
	if hasTie {
		slices.SortFunc(indexes, func(a, b int) int {
			if order := cmp.Compare(weightOf(b), weightOf(a)); order != 0 {
				return order
			}
			x, y := j.Targets[a].Name, j.Targets[b].Name
			return cmp.Or(cmp.Compare(kubeAdmiralHash(x, j.Key), kubeAdmiralHash(y, j.Key)), strings.Compare(x, y))
		})
	}
	return indexes
}
