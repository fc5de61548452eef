package policysplit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// report writes the answer of one job.
// It does not use the reply's warnings, because a reply has only the first 50 of each code.
type report struct {
	*job
	fleet  *fleet
	placed map[string]int32
	log    notes.Log
}

func (f *fleet) writeAnswers(jobs []*job) {
	if f.checked == nil {
		f.known, f.checked = newKnownNames(f.clusters), map[string][]*umpirev1.Note{}
	}
	known, checked := f.known, f.checked
	for _, j := range jobs {
		aboutNames, found := checked[j.Settings.text]
		if !found {
			aboutNames = known.check(j.Settings)
			checked[j.Settings.text] = aboutNames
		}
		r := report{job: j, fleet: f, placed: placedOf(j), log: notes.Log{Explaining: true}}
		r.warnAboutCounts()
		r.warnAboutBounds()
		r.warnAboutSpread()
		if known.keys.Has(j.Settings.domainLabel) {
			r.warnAboutDomainLabel()
		}
		r.log.Warn(aboutNames...)
		r.explain()
		r.write()
	}
}

func (r *report) write() {
	*r.answer = Answer{
		Term: r.choice.term.Name, Unplaced: r.result.GetUnplaced(), Surplus: r.result.GetSurplus(),
		MovedAside: r.result.GetMovedAside(), Preempted: r.result.GetPreempted(), WaitsFor: r.result.GetWaitsFor(),
		Warnings: r.log.Warnings, Explanation: r.log.Explanation, DecisionID: r.result.decisionID,
		HasHiddenBounds: len(r.log.Warnings) > 0 && r.hiddenBounds() != "",
	}
	for _, t := range r.result.GetTargets() {
		if t.GetReplicas() > 0 {
			r.answer.Clusters = append(r.answer.Clusters, karmada.TargetCluster{Name: t.GetName(), Replicas: t.GetReplicas()})
		}
	}
}

// cause is the end of a sentence about missing replicas.
func (r *report) cause() string {
	if len(r.result.GetWaitsFor()) == 0 {
		return "its bounds and clusters allow no more" + r.hiddenBounds()
	}
	return prose.List(r.result.GetWaitsFor()) + " ran out" + r.hiddenBounds()
}

// hiddenBounds names the clusters that are held to a capacity which the annotation does not set.
func (r *report) hiddenBounds() string {
	fits := r.fleet.fitsOf(r.Binding)
	var text strings.Builder
	var closed, modelled []string
	for _, i := range r.choice.group.members {
		name := r.fleet.clusters[i].Name
		switch {
		case r.closed[name] != nil:
			closed = append(closed, fmt.Sprintf("%s (%s)", name, r.closed[name]))
		case fits[i].byModel.isSet && r.placed[name] >= r.capacityWith(name, fits[i].byModel).value:
			modelled = append(modelled, name)
		}
	}
	if len(closed) > 0 {
		text.WriteString(". It cannot grow on " + prose.List(closed))
	}
	if len(modelled) > 0 {
		text.WriteString(". By the resource models, no node has room on " + prose.List(modelled))
	}
	return text.String()
}

func (r *report) warnAboutCounts() {
	if r.result.GetUnplaced() > 0 {
		r.log.Warnf(split.Unplaced, r.Name, "It leaves %d of %s unplaced: %s.",
			r.result.GetUnplaced(), prose.Count(r.Binding.Replicas, "replica"), r.cause())
	}
	if r.result.GetPreempted() > 0 {
		r.log.Warnf(bounds.Preempted, r.Name, "It loses %s to a higher priority.",
			prose.Count(r.result.GetPreempted(), "running replica"))
	}
}

func (r *report) warnAboutBounds() {
	given := r.Settings.balanced
	if r.Binding.Replicas == 0 || len(r.Settings.entries)+len(given.GetDomains()) == 0 && given.GetSurvive() == nil {
		return
	}
	targets := make([]split.Target, 0, len(r.choice.group.members))
	for i, f := range r.choice.all {
		targets = append(targets, r.resolve(r.fleet.clusters[i], f))
	}
	sums := map[string]int64{}
	for _, t := range targets {
		if r.placed[t.Name] > 0 {
			sums[t.Domain] += int64(r.placed[t.Name])
		}
	}
	balanced := r.balanced(targets)
	minAvailable := balanced.MinAvailable
	balanced.MinAvailable = nil // survive would lower the ceilings that the floors are judged by
	limits := balanced.Limits(split.Request{Total: int64(r.Binding.Replicas), Targets: targets})
	r.warnAboutFloors(targets, balanced, limits, sums)
	if minAvailable != nil && int64(r.result.GetSurvivors()) < *minAvailable {
		worst := "a domain"
		for _, name := range slices.Sorted(maps.Keys(sums)) {
			if sums[name] > sums[worst] {
				worst = name
			}
		}
		cause := r.cause()
		floors := limits.ExcessFloors
		if floors > 0 && len(r.result.GetWaitsFor()) == 0 {
			cause = fmt.Sprintf("its mins add up to %d, which is more than its total, so each min is also a max", floors)
		}
		r.log.Warnf(bounds.CannotSurvive, r.Name, "Its minAvailable is %d, but it keeps only %d if %s is lost: %s.",
			*minAvailable, r.result.GetSurvivors(), worst, cause)
	}
}

// warnAboutFloors names the pins and mins that are not met. A total too small for all the floors is no fault.
func (r *report) warnAboutFloors(
	targets []split.Target, balanced split.Balanced, limits split.Limits, sums map[string]int64,
) {
	// Floors above the total become ceilings. An answer is above those only if the floors have no room.
	isElsewhere := slices.ContainsFunc(limits.Domains, func(d split.DomainRange) bool { return sums[d.Name] > d.Ceiling })
	for i, t := range targets {
		isElsewhere = isElsewhere || int64(r.placed[t.Name]) > limits.Targets[i].Ceiling
	}
	var short []string
	add := func(has, wanted int64, place, name string) {
		short = append(short, fmt.Sprintf("%d of %d %s %s", has, wanted, place, name))
	}
	for i, t := range targets {
		has, wanted := int64(r.placed[t.Name]), max(t.Min, t.Pin)
		floor, _ := t.Bounds()
		if has < limits.Targets[i].Floor || has < wanted && (floor < wanted || isElsewhere) {
			add(has, wanted, "on", t.Name)
		}
	}
	floors := map[string]int64{}
	for _, d := range limits.Domains {
		floors[d.Name] = d.Floor
	}
	for _, d := range bounds.LoweredDomains(balanced.Domains, targets) {
		floors[d.Name] = d.Min
	}
	for _, d := range balanced.Domains {
		if sums[d.Name] < d.Min && (sums[d.Name] < floors[d.Name] || isElsewhere) {
			add(sums[d.Name], d.Min, "in", d.Name)
		}
	}
	short = append(short, r.unusableFloors()...)
	if len(short) > 0 {
		r.log.Warnf(bounds.FloorLowered, r.Name, "It gets less than a pin or min asks for: %s.", prose.List(short))
	}
}

// unusableFloors describes the floors of the clusters that an entry names, but that the item may not use.
func (r *report) unusableFloors() []string {
	var names, short []string
	for _, e := range r.Settings.entries {
		if e.fields.amounts != (bounds.Target{}) {
			names = append(names, e.clusterNames...)
		}
	}
	for _, name := range sets.Of(names) {
		i, exists := r.fleet.index[name]
		if !exists || r.choice.group.has(i) {
			continue
		}
		t := r.resolve(r.fleet.clusters[i], r.fleet.fieldsOf(r.Settings)[i])
		wanted := max(t.Min, t.Pin)
		if wanted > 0 {
			short = append(short, fmt.Sprintf("0 of %d on %s (which it may not use)", wanted, name))
		}
	}
	return short
}

// warnAboutSpread names a minGroups that the replicas do not reach.
// Spread constraints only select clusters, and the split may give one of those no replica.
func (r *report) warnAboutSpread() {
	if !r.hasSpread() || r.result.GetUnplaced() > 0 {
		return
	}
	for _, constraint := range r.Scheduler.Placement().Spread {
		var groups []string
		for _, t := range r.result.GetTargets() {
			i, exists := r.fleet.index[t.GetName()]
			switch {
			case !exists || t.GetReplicas() == 0:
			case constraint.Field == karmada.SpreadByCluster:
				groups = append(groups, t.GetName())
			default:
				groups = append(groups, fieldValues(r.fleet.clusters[i], constraint.Field)...)
			}
		}
		used := len(sets.Of(groups))
		if used > 0 && used < min(constraint.MinGroups, int(r.Binding.Replicas)) {
			r.log.Warnf(spreadUnmet, r.Name, "Its spread constraints ask for %s, but its replicas are in %d.",
				prose.Count(constraint.MinGroups, constraint.Field), used)
		}
	}
}

func (r *report) warnAboutDomainLabel() {
	key := r.Settings.domainLabel
	fromSettings := r.fleet.fieldsOf(r.Settings)
	var missing []string
	for _, i := range r.choice.group.members {
		c := r.fleet.clusters[i]
		if fromSettings[i].domain == "" && c.Labels[key] == "" && len(fieldValues(c, key)) == 0 {
			missing = append(missing, c.Name)
		}
	}
	if len(missing) > 0 {
		note := notes.Newf(bounds.DomainLabelMissing, r.Name,
			"The domainLabel %s is missing on %s. A cluster without it counts as a domain of its own.",
			key, prose.List(missing))
		r.log.Warn(notes.WithField(note, fieldpath.New("domainLabel")))
	}
}

func (r *report) explain() {
	for _, note := range r.result.explanation {
		if bounds.MustLeave.Is(note) {
			r.explainLeaving()
		} else {
			r.log.Explanation = append(r.log.Explanation, note)
		}
	}
}

// explainLeaving gives Karmada's reasons. ScheduleFleet knows only that the item may not use the clusters.
func (r *report) explainLeaving() {
	rejections := r.Scheduler.Rejections(r.Binding, r.choice.term)
	var places []string
	for _, name := range slices.Sorted(maps.Keys(r.current)) {
		i, exists := r.fleet.index[name]
		if r.current[name] == 0 || exists && r.choice.group.has(i) {
			continue
		}
		cause := "the spread constraints do not select it"
		if !exists {
			cause = "it does not exist"
		} else if rejections[name] != nil {
			cause = rejections[name].String()
		}
		places = append(places, fmt.Sprintf("%s (%s)", name, cause))
	}
	r.log.Explainf(bounds.MustLeave, r.Name, "It must leave %s.", prose.List(places))
}
