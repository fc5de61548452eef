package kruise

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	subsetsField  = "spec.topology.subsets"
	scheduleField = "spec.topology.scheduleStrategy"
)

// admit gives the reason why OpenKruise would refuse the topology, or nil. Split checks the amounts.
func (q *question) admit() *umpirev1.Note {
	refuse := func(field, format string, args ...any) *umpirev1.Note {
		return q.object.Notef("INVALID_FIELD", fieldpath.Parse(field), format, args...)
	}
	types := []string{"Adaptive", "Fixed"}
	pin, bound := slices.IndexFunc(q.subsets, pinned), slices.IndexFunc(q.subsets, bounded)
	switch t := q.schedule.Type; {
	case t != "" && !slices.Contains(types, t):
		return refuse(scheduleField+".type", "%s is not a schedule strategy; %s", prose.Quote(t), legacy.Suggest(t, types))
	case len(q.spec.Topology.Subsets) == 0:
		return refuse(subsetsField, "needs at least one subset.")
	case len(q.subsets) == 0:
		return q.object.Notef("NO_SUBSET", fieldpath.Parse(subsetsField), "every subset is removed, so there is nowhere to run %s.", prose.Count(q.total, "replica"))
	case pin >= 0 && bound >= 0:
		return refuse(q.at(pin, "replicas"), "OpenKruise refuses a pin together with minReplicas or maxReplicas, which subset %s has.", prose.Quote(q.subsets[bound].Name))
	case pin >= 0 && q.schedule.adaptive():
		return refuse(q.at(pin, "replicas"), "OpenKruise refuses a pin under the Adaptive strategy; use minReplicas and maxReplicas.")
	case !slices.ContainsFunc(q.subsets, func(s subset) bool { return s.MaxReplicas == nil }):
		return refuse(q.at(len(q.subsets)-1, "maxReplicas"), "OpenKruise refuses maxReplicas on every subset; one must be left without it.")
	case q.schedule.reserves() && (q.spec.Template.StatefulSet != nil || q.spec.Template.AdvancedStatefulSet != nil):
		return refuse(scheduleField+".adaptive.reserveUnschedulablePods", "OpenKruise refuses this with a StatefulSet template.")
	}
	return nil
}

// at is the manifest's path of a field of the request's target i.
func (q *question) at(i int, field string) string {
	return legacy.At(subsetsField, q.places[i], field)
}

var targetPath = regexp.MustCompile(`targets\[(\d+)\]`)

// blame restates a bad field of the request as the manifest's own.
func (q *question) blame(bad refusal.Field) *umpirev1.Note {
	own := func(text string) string {
		return targetPath.ReplaceAllStringFunc(text, func(path string) string {
			i, err := strconv.Atoi(targetPath.FindStringSubmatch(path)[1])
			if err != nil || i >= len(q.places) {
				return path
			}
			return q.at(i, "")
		})
	}
	field := own(bad.Path.String())
	switch {
	case field == "replicas":
		field = "spec.replicas"
	case strings.HasSuffix(field, ".min"), strings.HasSuffix(field, ".max"):
		field += "Replicas"
	}
	return q.object.Notef("INVALID_FIELD", fieldpath.Parse(field), "%s.", own(bad.Cause))
}
