package schedule

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/affinity"
)

var (
	clustersPath   = fieldpath.New("clusters")
	workloadsPath  = fieldpath.New("workloads")
	targetSetsPath = fieldpath.New("targetSets")
)

// cluster is one of the request's clusters.
type cluster struct {
	*umpirev1.FleetCluster
	// index is its place in the request.
	index int
	// capacity is empty if the cluster is unbounded.
	capacity []namedQuantity
}

// workload is one of the request's workloads.
type workload struct {
	*umpirev1.Workload
	path  fieldpath.Path
	scale bounds.Scale
	// request has only the resources of which a replica takes something.
	request []namedQuantity
	// clusters has the indexes of the clusters that it may use, in rising order. Workloads share it.
	clusters []int
	// defaults has a target for every cluster, with only a name and a domain. Workloads share it.
	defaults []split.Target
	// own and set are in the order of compareTargets. Workloads share a set.
	own, set []*target
	balanced split.Balanced
}

// reader holds what is needed only to read a request.
type reader struct {
	*job
	sets     map[string][]*target
	setNames bounds.Names
	// selected has the clusters of each affinity, and defaults the targets for each domainLabel.
	selected map[string][]int
	defaults map[string][]split.Target
	// reported has the conflicts within target sets that are already recorded. Many workloads may find the same one.
	reported map[setConflict]bool
}

type setConflict struct {
	target *target
	field  string
}

// read validates the request, and fills j.clusters and j.workloads.
func (j *job) read(ctx context.Context) error {
	r := reader{
		job: j, selected: map[string][]int{}, defaults: map[string][]split.Target{}, reported: map[setConflict]bool{},
	}
	r.readClusters()
	r.readTargetSets()
	refusal.UniqueNames(&j.bad, workloadsPath, "name", j.req.GetWorkloads(), (*umpirev1.Workload).GetName)
	j.workloads = make([]workload, len(j.req.GetWorkloads()))
	for i, source := range j.req.GetWorkloads() {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		j.workloads[i] = workload{Workload: cmp.Or(source, &umpirev1.Workload{}), path: workloadsPath.Index(i)}
		r.readWorkload(&j.workloads[i])
	}
	if j.req.GetMaxMoves() < 0 {
		j.bad.Addf(fieldpath.New("maxMoves"), bounds.IsNegative, j.req.GetMaxMoves())
	}
	return j.bad.Err()
}

func (r *reader) readClusters() {
	sources := r.req.GetClusters()
	refusal.UniqueNames(&r.bad, clustersPath, "name", sources, (*umpirev1.FleetCluster).GetName)
	r.clusters = make([]cluster, len(sources))
	for i, source := range sources {
		path := func() fieldpath.Path { return clustersPath.Index(i).Field("capacity") }
		r.clusters[i] = cluster{source, i, r.readQuantities(source.GetCapacity(), path)}
	}
	slices.SortStableFunc(r.clusters, func(a, b cluster) int { return cmp.Compare(a.GetName(), b.GetName()) })
	r.clusterNamed = make(map[string]int, len(sources))
	for c := range r.clusters {
		r.clusterNamed[r.clusters[c].GetName()] = c
	}
	r.scratch = make([]split.Target, len(sources))
}

// clusterIndex returns an index into j.clusters, or noCluster.
func (j *job) clusterIndex(name string) int {
	c, found := j.clusterNamed[name]
	if !found {
		return noCluster
	}
	return c
}

func (r *reader) readTargetSets() {
	sources := r.req.GetTargetSets()
	refusal.UniqueNames(&r.bad, targetSetsPath, "name", sources, (*umpirev1.TargetSet).GetName)
	r.sets = make(map[string][]*target, len(sources))
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source.GetName()
		r.sets[source.GetName()] = r.readTargets(targetSetsPath.Index(i), source.GetTargets(), nil)
	}
	r.setNames = bounds.NewNames(names)
}

func (r *reader) readWorkload(w *workload) {
	path := w.path
	w.scale = bounds.NewScale(w.Replicas, w.GetBalanced().GetElastic())
	if w.Replicas == nil {
		r.bad.Missing(path.Field("replicas"), "")
	} else if w.GetReplicas() < 0 {
		r.bad.Addf(path.Field("replicas"), bounds.IsNegative, w.GetReplicas())
	}
	w.request = r.readQuantities(w.GetRequest(), func() fieldpath.Path { return path.Field("request") })
	w.request = slices.DeleteFunc(w.request, namedQuantity.isZero)
	w.clusters = r.selectClusters(w.GetClusterAffinity(), path)
	w.defaults = r.defaultTargets(w.GetDomainLabel())
	if w.GetTargetSet() != "" {
		w.set = r.findSet(w.GetTargetSet(), path)
	}
	w.own = r.readTargets(path, w.GetTargets(), w.set)
	for _, t := range w.own {
		t.isOwn = true
	}
	for t := range w.allTargets {
		if t.amounts != (bounds.Target{}) {
			r.checkConflicts(w, t)
		}
	}
	options := bounds.Reader{Scale: w.scale, Bad: &r.bad, Parent: path, Domains: w.knownDomains}
	// A domain that comes from a label is gone with its last cluster, and an outage must not make the request invalid.
	options.AllowsAnyDomain = w.GetDomainLabel() != ""
	w.balanced = options.Read(w.GetBalanced(), r.targetsOf(w))
}

func (r *reader) findSet(name string, workloadPath fieldpath.Path) []*target {
	set, found := r.sets[name]
	if !found {
		r.setNames.Refuse(&r.bad, workloadPath.Field("targetSet"), name, "no target set is named "+prose.Quote(name))
	}
	return set
}

// selectClusters returns the indexes of the clusters that an affinity selects.
func (r *reader) selectClusters(source *umpirev1.ClusterAffinity, workloadPath fieldpath.Path) []int {
	key := affinityKey(source)
	clusters, found := r.selected[key]
	if found {
		return clusters
	}
	a, err := affinity.Read(source)
	if err != nil {
		r.bad.Addf(workloadPath.Field("clusterAffinity", "labelSelector"), "%v", err)
		return nil
	}
	for i, c := range r.clusters {
		if a.Test(c.GetName(), c.GetLabels()) == affinity.Selected {
			clusters = append(clusters, i)
		}
	}
	r.selected[key] = clusters
	r.selectorKeys[source.GetLabelSelector()] = a.LabelKeys()
	return clusters
}

// affinityKey is equal only for equal affinities.
func affinityKey(source *umpirev1.ClusterAffinity) string {
	if source == nil {
		return ""
	}
	var key strings.Builder
	key.WriteString(strconv.Quote(source.GetLabelSelector()))
	for _, name := range source.GetClusterNames() {
		key.WriteString(strconv.Quote(name))
	}
	return key.String()
}

// defaultTargets returns a target for every cluster, in the domain that a label gives.
func (r *reader) defaultTargets(domainLabel string) []split.Target {
	targets, found := r.defaults[domainLabel]
	if found {
		return targets
	}
	targets = make([]split.Target, len(r.clusters))
	for i, c := range r.clusters {
		targets[i] = split.NewTarget(c.GetName())
		if domainLabel != "" {
			targets[i].Domain = c.GetLabels()[domainLabel]
		}
	}
	r.defaults[domainLabel] = targets
	return targets
}

// checkConflicts compares a target's pin, min and max. It blames the workload's own field, if one is involved.
func (r *reader) checkConflicts(w *workload, t *target) {
	var resolved split.Target
	w.resolve(t, &resolved)
	conflicts := [...]*bounds.Conflict{bounds.MinConflict(resolved.Min, resolved.Max), bounds.PinConflict(&resolved)}
	for _, c := range conflicts {
		switch {
		case c == nil:
		case t.isOwn && t.sets(c.Field):
			r.bad.Addf(t.path(c.Field), "%v", c)
		case t.isOwn && t.sets(c.Other):
			r.bad.Addf(t.path(c.Other), "%v", c.Reversed())
		default:
			shared := setConflict{cmp.Or(t.inherited, t), c.Field}
			if !r.reported[shared] {
				r.bad.Addf(shared.target.path(c.Field), "%v, for %s", c, w.path)
			}
			r.reported[shared] = true
		}
	}
}

// knownDomains lists the domain of every cluster and of every target, whether or not the workload may use it.
func (w *workload) knownDomains() []string {
	var names []string
	for c := range w.defaults {
		names = append(names, bounds.DomainOf(&w.defaults[c]))
	}
	var resolved split.Target
	for t := range w.allTargets {
		w.resolve(t, &resolved)
		names = append(names, bounds.DomainOf(&resolved))
	}
	return names
}
