package policysplit

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxCached is how many settings, and how many requests, have their tables kept. Each has a row for every cluster.
const maxCached = 512

// fleet is the clusters of one call of Schedule, with the tables that its items share.
// An index of a cluster is into clusters, which is sorted by name.
type fleet struct {
	clusters []*karmada.Cluster
	index    map[string]int
	room     ledger
	// expected adds up what the jobs with spread constraints are likely to take.
	expected ledger

	fieldsByText  map[string][]fields
	fitsByRequest map[string][]fit
	sets          map[uint64][]*targetSet
	groups        map[string]*group
	seed          maphash.Seed

	// known and checked are set by writeAnswers. checked has the warnings about names, by annotation.
	known   knownNames
	checked map[string][]*umpirev1.Note
}

func newFleet(clusters []*karmada.Cluster) *fleet {
	f := &fleet{
		clusters: slices.Clone(clusters), index: map[string]int{}, seed: maphash.MakeSeed(),
		fieldsByText: map[string][]fields{}, fitsByRequest: map[string][]fit{},
		sets: map[uint64][]*targetSet{}, groups: map[string]*group{},
	}
	slices.SortFunc(f.clusters, func(a, b *karmada.Cluster) int { return strings.Compare(a.Name, b.Name) })
	for i, c := range f.clusters {
		f.index[c.Name] = i
		f.room = append(f.room, c.Room())
	}
	f.expected = f.newLedger()
	return f
}

// table returns a cached row for each cluster.
func table[Row any](f *fleet, cache map[string][]Row, key string, rowOf func(cluster int) Row) []Row {
	rows, found := cache[key]
	if found {
		return rows
	}
	rows = make([]Row, len(f.clusters))
	for i := range rows {
		rows[i] = rowOf(i)
	}
	if len(cache) == maxCached {
		clear(cache)
	}
	cache[key] = rows
	return rows
}

func (f *fleet) fieldsOf(s *Settings) []fields {
	return table(f, f.fieldsByText, s.text, func(i int) fields { return s.fieldsOf(f.clusters[i]) })
}

// fit is how many replicas of one size a cluster holds.
type fit struct {
	// whenEmpty is how many its allocatable could hold.
	whenEmpty int64
	// byModel is how many more fit by its resource model. It is set only if that is fewer than its free resources hold.
	byModel optional[int32]
}

func (f *fleet) fitsOf(b *karmada.Binding) []fit {
	needs := b.Needs()
	return table(f, f.fitsByRequest, fmt.Sprint(b.Requirements), func(i int) (result fit) {
		c := f.clusters[i]
		result.whenEmpty = replicasIn(c.Allocatable, needs)
		available := c.AvailableReplicas(b)
		if !c.UnlimitedRoom && available < replicasIn(f.room[i], needs) {
			result.byModel = some(int32(available))
		}
		return result
	})
}

func replicasIn(room capacity.Amounts, needs capacity.Needs) int64 {
	return replicasBeside(room, nil, needs)
}

// replicasBeside is how many replicas fit in the room after some of it is taken.
func replicasBeside(room, taken capacity.Amounts, needs capacity.Needs) int64 {
	pods := max(0, max(0, room[capacity.Pods])-taken[capacity.Pods])
	return needs.FitBeside(room, taken, min(pods, math.MaxInt32/2))
}

// group is the indexes of some clusters, in rising order. Items share it.
type group struct{ members []int }

func (g *group) has(cluster int) bool {
	_, found := slices.BinarySearch(g.members, cluster)
	return found
}

// targetSet is the fields that do not depend on where an item runs, in the order of the clusters. Items share it.
type targetSet struct{ targets []target }

// target is the fields for one cluster.
type target struct {
	cluster int
	fields
}

// choice is the clusters that one term gives an item, and its fields there.
type choice struct {
	term  *karmada.Term
	group *group
	// set is nil if it would be empty. The fields in own win over it.
	set *targetSet
	own map[int]fields
}

// all yields the merged fields for each cluster of the group.
func (c *choice) all(yield func(int, fields) bool) {
	var shared []target
	if c.set != nil {
		shared = c.set.targets
	}
	for _, i := range c.group.members {
		var f fields
		if len(shared) > 0 && shared[0].cluster == i {
			f, shared = shared[0].fields, shared[1:]
		}
		own, hasOwn := c.own[i]
		if hasOwn {
			f = f.with(own)
		}
		if !yield(i, f) {
			return
		}
	}
}

func (f *fleet) newChoice(s *subject, term *karmada.Term, selected []karmada.Candidate) *choice {
	c := &choice{term: term, own: map[int]fields{}}
	candidates := make([]*karmada.Candidate, len(f.clusters))
	for k := range selected {
		candidates[f.index[selected[k].Name]] = &selected[k]
	}
	c.group = f.groupOf(candidates)
	fromPolicy, fromSettings, fits := s.policyFields(selected), f.fieldsOf(s.Settings), f.fitsOf(s.Binding)
	weightOf := f.dynamicWeights(s, c.group, fits)
	modelsCount := slices.ContainsFunc(c.group.members, func(i int) bool {
		return fits[i].byModel.or(math.MaxInt32) < int64(s.Binding.Replicas)
	})
	shared := make([]target, 0, len(selected))
	for _, i := range c.group.members {
		name := f.clusters[i].Name
		var byModel optional[int32]
		if modelsCount {
			byModel = fits[i].byModel
		}
		common := fromPolicy(*candidates[i])
		common.weight = weightOf(i, common.weight)
		common = common.with(fromSettings[i])
		own := fields{capacity: common.capacity.atMost(s.capOn(name)).atMost(s.capacityWith(name, byModel))}
		common.capacity = common.capacity.atMost(byModel)
		if own.capacity == common.capacity {
			own.capacity = optional[int32]{}
		}
		// These differ from item to item. In a set they would keep it from being shared.
		if s.closed[name] != nil || fits[i].whenEmpty == 0 && s.current[name] > 0 {
			common, own = fields{}, common.with(own)
		}
		if own != (fields{}) {
			c.own[i] = own
		}
		if common != (fields{}) {
			shared = append(shared, target{i, common})
		}
	}
	c.set = f.setOf(shared)
	return c
}

// capacityWith adds what the item holds on a cluster to what more fits there. Its current replicas always fit.
func (s *subject) capacityWith(cluster string, more optional[int32]) optional[int32] {
	if !more.isSet {
		return more
	}
	bound := min(int64(more.value)+int64(s.running[cluster]), math.MaxInt32)
	return some(max(int32(bound), s.current[cluster]))
}

// dynamicWeights returns a function that gives a cluster its weight under AvailableReplicas, and otherwise its static
// one. A dynamic weight is never 0, because that would drain a cluster only for having no status.
func (f *fleet) dynamicWeights(s *subject, g *group, fits []fit) func(int, optional[int64]) optional[int64] {
	if s.Scheduler.Placement().Strategy() != karmada.DynamicWeight {
		return func(_ int, static optional[int64]) optional[int64] { return static }
	}
	// Webster's method gives a cluster its nth replica by weight/(2n-1). strongest is the best claim to one more.
	largest, strongest := int64(1), int64(0)
	for _, i := range g.members {
		largest = max(largest, fits[i].whenEmpty)
		strongest = max(strongest, fits[i].whenEmpty/(2*int64(s.current[f.clusters[i].Name])+1))
	}
	return func(i int, _ optional[int64]) optional[int64] {
		switch {
		case fits[i].whenEmpty > 0:
			return some(fits[i].whenEmpty)
		case f.clusters[i].UnlimitedRoom:
			return some(largest)
		default:
			// Its last replica has a better claim than any other cluster's next one, so none moves by weight.
			return some(max(1, (2*int64(s.current[f.clusters[i].Name])-1)*(strongest+1)))
		}
	}
}

func (f *fleet) groupOf(candidates []*karmada.Candidate) *group {
	key := make([]byte, len(candidates))
	for i, c := range candidates {
		if c != nil {
			key[i] = 1
		}
	}
	g := f.groups[string(key)]
	if g != nil {
		return g
	}
	g = &group{}
	for i, c := range candidates {
		if c != nil {
			g.members = append(g.members, i)
		}
	}
	f.groups[string(key)] = g
	return g
}

func (f *fleet) setOf(targets []target) *targetSet {
	if len(targets) == 0 {
		return nil
	}
	var hash uint64
	for _, t := range targets {
		hash = 31*hash + maphash.Comparable(f.seed, t)
	}
	for _, set := range f.sets[hash] {
		if slices.Equal(set.targets, targets) {
			return set
		}
	}
	set := &targetSet{slices.Clone(targets)}
	f.sets[hash] = append(f.sets[hash], set)
	return set
}
