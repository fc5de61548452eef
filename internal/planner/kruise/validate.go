package kruise

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var (
	replicasPath = fieldpath.New("spec", "replicas")
	subsetsPath  = fieldpath.New("spec", "topology", "subsets")
	schedulePath = fieldpath.New("spec", "topology", "scheduleStrategy")

	scheduleTypes = []string{"Adaptive", "Fixed"}

	// subsetFields maps each field of a split's target to the field of a subset, where their names differ.
	subsetFields = map[string]fieldpath.Path{"min": fieldpath.New("minReplicas"), "max": fieldpath.New("maxReplicas")}
)

// validate returns the reason why OpenKruise would refuse the topology, or nil. The split checks the amounts.
func (t *topology) validate() *umpirev1.Note {
	if t.schedule.Type != "" && !slices.Contains(scheduleTypes, t.schedule.Type) {
		hint, suggestion := prose.Suggest(t.schedule.Type, scheduleTypes)
		note := t.object.Invalidf(schedulePath.Field("type"),
			"%s is not a schedule strategy; %s", prose.Quote(t.schedule.Type), hint)
		return notes.WithSuggestion(note, suggestion)
	}
	pinned := slices.IndexFunc(t.subsets, subset.isPinned)
	bounded := slices.IndexFunc(t.subsets, subset.hasMinOrMax)
	isStateful := t.spec.Template.StatefulSet != nil || t.spec.Template.AdvancedStatefulSet != nil
	switch {
	case len(t.spec.Topology.Subsets) == 0:
		return t.object.Invalidf(subsetsPath, "needs at least one subset; with none, OpenKruise deletes every workload.")
	case len(t.subsets) == 0:
		return t.object.Notef(noSubset, subsetsPath,
			"every subset is removed, so there is nowhere to run %s.", prose.Count(t.total, "replica"))
	case pinned >= 0 && bounded >= 0:
		return t.object.Invalidf(t.subsets[pinned].path.Field("replicas"),
			"OpenKruise refuses a pin together with minReplicas or maxReplicas, which subset %s has.",
			prose.Quote(t.subsets[bounded].Name))
	case pinned >= 0 && t.schedule.isAdaptive():
		return t.object.Invalidf(t.subsets[pinned].path.Field("replicas"),
			"OpenKruise refuses a pin under the Adaptive strategy; use minReplicas and maxReplicas.")
	case !slices.ContainsFunc(t.subsets, subset.hasNoMax):
		return t.object.Invalidf(t.subsets[len(t.subsets)-1].path.Field("maxReplicas"),
			"OpenKruise refuses maxReplicas on every subset; leave one subset without it.")
	case t.schedule.reservesPods() && isStateful:
		return t.object.Invalidf(schedulePath.Field("adaptive", "reserveUnschedulablePods"),
			"OpenKruise refuses this with a StatefulSet template.")
	}
	return t.validateMinimums()
}

// implicitMax is the maximum that the webhook assumes for a subset that has none.
const implicitMax = 1_000_000

func (t *topology) validateMinimums() *umpirev1.Note {
	for _, sub := range t.subsets {
		minimum := sub.MinReplicas.GetNumberValue()
		if percent, isPercent := percentOf(sub.MinReplicas); isPercent {
			minimum = math.Round(float64(t.total) * float64(percent) / 100)
		}
		if sub.hasNoMax() && minimum > implicitMax {
			return t.object.Invalidf(sub.path.Field("minReplicas"),
				"OpenKruise refuses a minimum above %d in a subset with no maxReplicas.", implicitMax)
		}
	}
	return nil
}

// percentOf reads a percentage as OpenKruise does, which allows a sign.
func percentOf(amount *structpb.Value) (percent int, ok bool) {
	text, hasSuffix := strings.CutSuffix(amount.GetStringValue(), "%")
	percent, err := strconv.Atoi(text)
	return percent, hasSuffix && err == nil
}

// toManifestError turns a bad field of the split's request into an error about the manifest.
func (t *topology) toManifestError(bad refusal.Field) *umpirev1.Note {
	path := replicasPath // the total is the only field outside the targets that can be bad
	if i, field, inTarget := bad.Path.CutElement(fieldpath.New("targets")); inTarget {
		if renamed, ok := subsetFields[field.String()]; ok {
			field = renamed
		}
		path = t.subsets[i].path.Join(field)
		if bad.Code == refusal.DuplicateValue {
			// The split's own cause names a target of the request.
			name := t.subsets[i].Name
			first := slices.IndexFunc(t.subsets, func(s subset) bool { return s.Name == name })
			bad.Cause = fmt.Sprintf("%s is already used by %s", prose.Quote(name), t.subsets[first].path)
		}
	}
	return notes.WithSuggestion(t.object.Invalidf(path, "%s.", bad.Cause), bad.Suggestion)
}
