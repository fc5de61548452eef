package schedule

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/solver"
)

// namedQuantity is one entry of a capacity or a request.
type namedQuantity struct {
	name string
	quantity
}

// readQuantities reads a capacity or a request, in the order of its names.
func (j *job) readQuantities(values map[string]*structpb.Value, path func() fieldpath.Path) []namedQuantity {
	list := make([]namedQuantity, 0, len(values))
	for name := range values {
		list = append(list, namedQuantity{name: name})
	}
	slices.SortFunc(list, func(a, b namedQuantity) int { return cmp.Compare(a.name, b.name) })
	for i := range list {
		entry := &list[i]
		var err error
		entry.quantity, err = j.readQuantity(values[entry.name])
		if entry.name == "" {
			j.bad.Addf(path().Key(""), "the name of a resource must not be empty")
		} else if err != nil {
			j.bad.Addf(path().Key(prose.Clip(entry.name)), "%v", err)
		}
	}
	return list
}

func (j *job) readQuantity(value *structpb.Value) (quantity, error) {
	text, err := quantityText(value)
	if err != nil {
		return quantity{}, err
	}
	q, parsed := j.quantities[text]
	if parsed {
		return q, nil
	}
	q, err = parseQuantity(text)
	if err == nil {
		j.quantities[text] = q
	}
	return q, err
}

// fleetResource is a resource that replicas take.
type fleetResource struct {
	name string
	// index is its place in a solver.Amounts.
	index int
	// decimals gives its unit: with 3, an amount counts thousandths.
	decimals int
	// largest is the largest quantity that an amount must hold, and demand is more than all replicas can take.
	// Both count whole units, rounded up.
	largest int64
	demand  wideSum
	// format is binary if any request is.
	format resource.Format
}

// addRequest makes the unit suit what up to this many replicas take.
func (r *fleetResource) addRequest(q quantity, replicas int64) {
	r.demand.add(replicas, q.unitsUp(0))
	r.fitUnit(q.decimals(), q.unitsUp(0))
	if q.format == resource.BinarySI {
		r.format = q.format
	}
}

// addCapacity makes the unit suit a capacity. Call it after every addRequest.
// Room that nothing can fill does not count, so a very large cluster does not cause rounding on the others.
func (r *fleetResource) addCapacity(q quantity) {
	needed := q.unitsUp(0)
	if !r.demand.isAbove(needed) {
		needed = int64(r.demand.low)
	}
	r.fitUnit(q.decimals(), needed)
}

// fitUnit gives the unit this many decimals, as far as the largest quantity still fits in an amount.
func (r *fleetResource) fitUnit(decimals int, whole int64) {
	r.largest = max(r.largest, whole)
	r.decimals = max(r.decimals, decimals)
	for r.largest > solver.MaxAmount/powersOfTen[r.decimals] {
		r.decimals--
	}
}

// describe writes an amount of the resource as a quantity.
func (r *fleetResource) describe(amount wideSum) string {
	return formatBillionths(amount.billionths(r.decimals), r.format)
}

// chooseResources finds the resources that replicas take, and the unit of each.
func (j *job) chooseResources() {
	j.resourceNamed = map[string]*fleetResource{}
	named := func(name string) *fleetResource {
		if j.resourceNamed[name] == nil {
			j.resourceNamed[name] = &fleetResource{name: name, format: resource.DecimalSI}
		}
		return j.resourceNamed[name]
	}
	listsPods := slices.ContainsFunc(j.clusters, func(c cluster) bool { return c.GetCapacity()[capacity.Pods] != nil })
	for i := range j.workloads {
		w := &j.workloads[i]
		replicas := w.mostReplicas()
		for _, q := range w.request {
			named(q.name).addRequest(q.quantity, replicas)
		}
		if listsPods {
			named(capacity.Pods).addRequest(quantity{whole: 1}, replicas)
		}
	}
	for i := range j.clusters {
		for _, q := range j.clusters[i].capacity {
			r := j.resourceNamed[q.name]
			if r != nil {
				r.addCapacity(q.quantity)
			}
		}
	}
	for i, name := range slices.Sorted(maps.Keys(j.resourceNamed)) {
		j.resourceNamed[name].index = i
		j.resources = append(j.resources, j.resourceNamed[name])
	}
}

// mostReplicas is at least what a workload runs now, and what it can get. A surplus is never above the total.
func (w *workload) mostReplicas() int64 {
	replicas := 2 * w.scale.Total
	for t := range w.allTargets {
		replicas += t.fields.Current
	}
	return replicas
}

// room converts a cluster's capacity. It rounds down, so that the cluster is never overfilled.
func (j *job) room(c *cluster) solver.Amounts {
	room := make(solver.Amounts, len(j.resources))
	for i, r := range j.resources {
		if len(c.capacity) == 0 || r.name == capacity.Pods {
			room[i] = solver.Unlimited
		}
	}
	for _, q := range c.capacity {
		r := j.resourceNamed[q.name]
		if r != nil {
			room[r.index] = q.unitsDown(r.decimals)
		}
	}
	return room
}

// need converts what one replica takes. It rounds up, and takes at least one pod.
func (j *job) need(w *workload) solver.Amounts {
	need := make(solver.Amounts, len(j.resources))
	for _, q := range w.request {
		r := j.resourceNamed[q.name]
		need[r.index] = q.unitsUp(r.decimals)
	}
	pods := j.resourceNamed[capacity.Pods]
	if pods != nil {
		need[pods.index] = max(need[pods.index], powersOfTen[pods.decimals])
	}
	return need
}
