package policysplit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// A request takes no more workloads once it reaches one of these. They are below the default limits of a server.
const (
	maxRequestBytes = 3 << 20
	maxValues       = 400_000
	maxWorkloads    = 10_000
	maxPairs        = 1_900_000
)

// maxListedNames is the most clusters that an affinity names. A larger group gets a label.
const maxListedNames = 8

// request is a ScheduleFleetRequest that is being written. It has only the labels that its workloads use.
type request struct {
	*umpirev1.ScheduleFleetRequest
	fleet         *fleet
	setNames      map[*targetSet]string
	affinities    map[*group]*umpirev1.ClusterAffinity
	domainLabels  map[string]bool
	resources     map[string]bool
	bytes, values int
}

func (f *fleet) newRequest(options Options) *request {
	r := &request{
		// It has no subject. It is a proposal for some bindings, and a server's current state would show it as all of them.
		ScheduleFleetRequest: &umpirev1.ScheduleFleetRequest{
			Explain: true, Preempt: options.Preempt, MaxMoves: &options.MaxMoves, DryRun: options.DryRun,
		},
		fleet: f, setNames: map[*targetSet]string{}, affinities: map[*group]*umpirev1.ClusterAffinity{},
		domainLabels: map[string]bool{}, resources: map[string]bool{capacity.Pods: true},
	}
	for _, c := range f.clusters {
		r.Clusters = append(r.Clusters, &umpirev1.FleetCluster{Name: c.Name, Labels: map[string]string{}})
		r.count(len(c.Name), 2)
	}
	return r
}

// count adds to the request's size, with some bytes for the tags and lengths of each value.
func (r *request) count(bytes, values int) {
	r.bytes += bytes + 8*values
	r.values += values
}

func (r *request) isFull() bool {
	pairs := len(r.Workloads) * max(len(r.Clusters), len(r.resources))
	return r.bytes >= maxRequestBytes || r.values >= maxValues || len(r.Workloads) >= maxWorkloads || pairs >= maxPairs
}

func (r *request) add(j *job) {
	w := &umpirev1.Workload{
		Name: j.Name, Key: j.Binding.UID, Replicas: new(j.Binding.Replicas), Priority: j.Priority,
		Immovable: j.Settings.immovable || j.Choice == Never, Balanced: r.balanced(j),
		Request: r.quantities(j.request()), DomainLabel: r.domainLabel(j.Settings.domainLabel),
		ClusterAffinity: r.affinity(j.choice.group), TargetSet: r.setName(j.choice.set), Targets: r.ownTargets(j),
	}
	r.Workloads = append(r.Workloads, w)
	listed := len(w.Request) + len(w.Targets) + len(w.Balanced.Domains) + len(w.ClusterAffinity.GetClusterNames())
	r.count(proto.Size(w), 1+listed)
}

func (r *request) balanced(j *job) *umpirev1.Balanced {
	given := j.Settings.balanced
	b := &umpirev1.Balanced{Domains: given.GetDomains(), Survive: given.GetSurvive(), Elastic: true}
	switch j.Choice {
	case AsSet:
		b.MaxMoves = new(given.GetMaxMoves())
	case Never, OnlyAside:
		b.MaxMoves = new(int32(0))
	case Rebalance:
	}
	if len(b.Domains) == 0 || j.Settings.domainLabel != "" {
		return b
	}
	// Without a domainLabel, ScheduleFleet refuses a domain that has no cluster. An outage must not cause that.
	used := map[string]bool{}
	for i, f := range j.choice.all {
		used[j.Settings.domainOf(r.fleet.clusters[i], f)] = true
	}
	b.Domains = slices.DeleteFunc(slices.Clone(b.Domains), func(d *umpirev1.Domain) bool { return !used[d.GetName()] })
	return b
}

func (r *request) ownTargets(j *job) []*umpirev1.WorkloadTarget {
	names := slices.Collect(maps.Keys(j.current))
	for i := range j.choice.own {
		names = append(names, r.fleet.clusters[i].Name)
	}
	var targets []*umpirev1.WorkloadTarget
	for _, name := range sets.Of(names) {
		var own fields
		i, exists := r.fleet.index[name]
		if exists {
			own = j.choice.own[i]
		}
		t := own.message(name)
		t.Current = new(j.current[name])
		targets = append(targets, t)
	}
	return targets
}

func (r *request) quantities(request capacity.Amounts) map[string]*structpb.Value {
	const bytesPerQuantity = 24
	values := make(map[string]*structpb.Value, len(request))
	for resource, amount := range request {
		if amount <= 0 {
			continue
		}
		values[resource] = quantity(resource, amount)
		if !r.resources[resource] {
			r.resources[resource] = true
			r.count(len(r.Clusters)*(len(resource)+bytesPerQuantity), len(r.Clusters))
		}
	}
	return values
}

func quantity(resource string, amount int64) *structpb.Value {
	text := strconv.FormatInt(min(amount, capacity.MaxAmount), 10)
	if resource == capacity.CPU {
		text += "m"
	}
	return structpb.NewStringValue(text)
}

// setCapacity lists a cluster's room for the resources that the workloads request.
func (r *request) setCapacity(cluster int, room capacity.Amounts) {
	if r.fleet.clusters[cluster].UnlimitedRoom {
		return
	}
	listed := map[string]*structpb.Value{}
	for resource := range r.resources {
		listed[resource] = quantity(resource, room[resource])
	}
	r.Clusters[cluster].Capacity = listed
}

func (r *request) label(cluster int, key, value string) {
	r.Clusters[cluster].Labels[key] = value
	r.count(len(key)+len(value), 1)
}

func (r *request) domainLabel(key string) string {
	if key == "" || r.domainLabels[key] {
		return key
	}
	r.domainLabels[key] = true
	for i, c := range r.fleet.clusters {
		domain := labelDomain(c, key)
		if domain != "" {
			r.label(i, key, domain)
		}
	}
	return key
}

func (r *request) affinity(g *group) *umpirev1.ClusterAffinity {
	affinity := r.affinities[g]
	if affinity != nil || len(g.members) == len(r.Clusters) {
		return affinity
	}
	affinity = &umpirev1.ClusterAffinity{}
	r.affinities[g] = affinity
	if len(g.members) <= maxListedNames {
		for _, i := range g.members {
			affinity.ClusterNames = append(affinity.ClusterNames, r.Clusters[i].Name)
		}
		return affinity
	}
	// The label goes on the members or on the others, whichever are fewer.
	key := fmt.Sprint("group.umpire/", len(r.affinities))
	labelsMembers := 2*len(g.members) <= len(r.Clusters)
	for i := range r.Clusters {
		if g.has(i) == labelsMembers {
			r.label(i, key, "")
		}
	}
	affinity.LabelSelector = key
	if !labelsMembers {
		affinity.LabelSelector = "!" + key
	}
	return affinity
}

func (r *request) setName(set *targetSet) string {
	if set == nil || r.setNames[set] != "" {
		return r.setNames[set]
	}
	message := &umpirev1.TargetSet{Name: fmt.Sprint("set-", len(r.TargetSets)+1)}
	for _, t := range set.targets {
		message.Targets = append(message.Targets, t.message(r.Clusters[t.cluster].Name))
	}
	r.TargetSets = append(r.TargetSets, message)
	r.setNames[set] = message.Name
	r.count(proto.Size(message), 1+len(message.Targets))
	return message.Name
}
