package scheduler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
)

// counts is replicas by cluster. An entry of 0 is a cluster that gets the resource without replicas.
// No method changes its receiver.
type counts map[string]int32

func countsOf(clusters []karmada.TargetCluster) counts { return karmada.ReplicasByCluster(clusters) }

func (c counts) names() []string { return slices.Sorted(maps.Keys(c)) }

func (c counts) list() []karmada.TargetCluster {
	list := make([]karmada.TargetCluster, 0, len(c))
	for _, name := range c.names() {
		list = append(list, karmada.TargetCluster{Name: name, Replicas: c[name]})
	}
	return list
}

func (c counts) sum() (sum int64) {
	for _, n := range c {
		sum += int64(n)
	}
	return sum
}

// mapped returns the result of change for each entry, without those that are not above 0.
func (c counts) mapped(change func(name string, n int32) int32) counts {
	result := counts{}
	for name, n := range c {
		n = change(name, n)
		if n > 0 {
			result[name] = n
		}
	}
	return result
}

// above returns by how much each count is above the other's.
func (c counts) above(other counts) counts {
	return c.mapped(func(name string, n int32) int32 { return n - other[name] })
}

// atMost lowers each count to the other's.
func (c counts) atMost(other counts) counts {
	return c.mapped(func(name string, n int32) int32 { return min(n, other[name]) })
}

// atLeast raises each count to the other's. It keeps entries of 0.
func (c counts) atLeast(other counts) counts {
	result := make(counts, len(c))
	maps.Copy(result, c)
	for name, n := range other {
		result[name] = max(result[name], n)
	}
	return result
}

// zeroed has the same clusters, with no replicas.
func (c counts) zeroed() counts {
	result := make(counts, len(c))
	for name := range c {
		result[name] = 0
	}
	return result
}

// plus adds other counts. The sums are those of one binding, so they fit.
func (c counts) plus(other counts) counts {
	result := make(counts, len(c))
	maps.Copy(result, c)
	for name, n := range other {
		result[name] += n
	}
	return result
}

// first returns n of the replicas, spread in proportion. It returns all if there are no more than that.
func (c counts) first(n int64) counts {
	result := counts{}
	left := c.sum()
	for _, name := range c.names() {
		if n <= 0 || c[name] == 0 {
			continue
		}
		taken := min(int64(c[name]), (min(n, left)*int64(c[name])+left-1)/left)
		result[name] = int32(taken)
		n -= taken
		left -= int64(c[name])
	}
	return result
}

// String writes "east=2 and west=1".
func (c counts) String() string {
	var parts []string
	for _, name := range c.names() {
		parts = append(parts, fmt.Sprintf("%s=%d", name, c[name]))
	}
	return prose.List(parts)
}
