package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
)

// clusterGroup is clusters or subsets that are lost together.
type clusterGroup struct {
	name string
	// members is sorted.
	members []string
}

func (g clusterGroup) has(cluster string) bool { return sets.Has(g.members, cluster) }

// attributesOf gives a cluster's values for each key that can group clusters: its labels, and three of its fields.
func attributesOf(c fleet.Cluster) map[string][]string {
	attributes := map[string][]string{}
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" {
				attributes[key] = append(attributes[key], value)
			}
		}
	}
	add("region", c.Region, c.Labels["topology.kubernetes.io/region"])
	add("zone", c.Labels["topology.kubernetes.io/zone"])
	add("zone", c.Zones...)
	add("provider", c.Provider)
	for key, value := range c.Labels {
		attributes[key] = append(attributes[key], value)
	}
	return attributes
}

// clustersByValue gives the sorted names of the clusters that have each value of a key.
func clustersByValue(clusters []fleet.Cluster, key string) map[string][]string {
	byValue := map[string][]string{}
	for _, c := range clusters {
		for _, value := range attributesOf(c)[key] {
			byValue[value] = append(byValue[value], c.Name)
		}
	}
	for value, names := range byValue {
		byValue[value] = sets.Of(names)
	}
	return byValue
}

// checkGroupKey refuses a key that no cluster has.
func checkGroupKey(bad *refusal.Fields, path fieldpath.Path, key string, clusters []fleet.Cluster) bool {
	var keys []string
	for _, c := range clusters {
		keys = slices.AppendSeq(keys, maps.Keys(attributesOf(c)))
	}
	if slices.Contains(keys, key) {
		return true
	}
	bad.Add(unknownName(path, "no cluster has a field or label "+prose.Quote(key), key, sets.Of(keys)))
	return false
}

// findTargets returns the clusters or subsets that a name or KEY=VALUE stands for.
func findTargets(bad *refusal.Fields, path fieldpath.Path, text string, f *fleet.Fleet, targets []string) []string {
	key, value, isGroup := strings.Cut(text, "=")
	if !isGroup {
		return []string{findTarget(bad, path, text, targets)}
	}
	if !checkGroupKey(bad, path, key, f.Clusters) {
		return nil
	}
	byValue := clustersByValue(f.Clusters, key)
	if byValue[value] == nil {
		bad.Add(unknownName(path, "no cluster has "+prose.Quote(text), value, slices.Sorted(maps.Keys(byValue))))
	}
	return byValue[value]
}

// groupsToLose has a group for each value of the key, if there is a key. Any other of the names is lost alone.
func (j *job) groupsToLose(key string, clusters []fleet.Cluster, names []string) []clusterGroup {
	var groups []clusterGroup
	grouped := map[string]bool{}
	for value, members := range clustersByValue(clusters, key) {
		members = slices.DeleteFunc(members, func(name string) bool { return !sets.Has(names, name) })
		for _, name := range members {
			grouped[name] = true
		}
		if len(members) > 0 {
			groups = append(groups, clusterGroup{key + "=" + value, members})
		}
	}
	var alone []string
	for _, name := range names {
		if !grouped[name] {
			alone = append(alone, name)
			groups = append(groups, clusterGroup{name, []string{name}})
		}
	}
	if key != "" && len(alone) > 0 {
		j.warn(notes.Newf(notGrouped, key, "There is no %s for %s. Each is tried alone, but may fail with a group.",
			prose.Clip(key), prose.List(alone)))
	}
	slices.SortFunc(groups, func(a, b clusterGroup) int { return strings.Compare(a.name, b.name) })
	return groups
}
