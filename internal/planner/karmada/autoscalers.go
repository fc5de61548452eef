package karmada

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var (
	federatedHPAKind = fleet.Kind{Group: "autoscaling.karmada.io", Kind: "FederatedHPA", Unmodelled: true}
	cronHPAKind      = fleet.Kind{Group: "autoscaling.karmada.io", Kind: "CronFederatedHPA", Unmodelled: true}
)

// autoscaler is a FederatedHPA, a CronFederatedHPA or a HorizontalPodAutoscaler.
type autoscaler struct {
	*manifest.Object
	spec struct {
		Target objectReference `json:"scaleTargetRef"`
		Min    int32           `json:"minReplicas"`
		Max    int32           `json:"maxReplicas"`
		Rules  []cronRule      `json:"rules"`
	}
}

type cronRule struct {
	Suspend bool `json:"suspend"`
}

func readAutoscaler(o *manifest.Object) (*autoscaler, *umpirev1.Note) {
	a := &autoscaler{Object: o}
	a.spec.Min = 1
	return a, o.Decode(&a.spec, "spec")
}

func (a *autoscaler) target() manifest.Key {
	return manifest.KeyOf(a.spec.Target.APIVersion, a.spec.Target.Kind, a.Namespace, a.spec.Target.Name)
}

// bound leaves 0 as it is, because an autoscaler does not start a workload that runs nowhere.
func (a *autoscaler) bound(replicas int32) int32 {
	if replicas == 0 {
		return 0
	}
	return min(max(replicas, a.spec.Min), a.spec.Max)
}

func (a *autoscaler) refusal() *umpirev1.Note {
	var bad refusal.Fields
	spec := fieldpath.New("spec")
	if a.spec.Min < 1 {
		bad.Addf(spec.Field("minReplicas"), "must be at least 1")
	}
	if a.spec.Max < a.spec.Min {
		bad.Addf(spec.Field("maxReplicas"), "must be at least minReplicas, which is %d", a.spec.Min)
	}
	if a.spec.Target.Kind == "" || a.spec.Target.Name == "" {
		bad.Addf(spec.Field("scaleTargetRef"), "needs a kind and a name")
	}
	return refusalNote(a.Object, bad.List())
}

// autoscalers is Karmada's own autoscalers, by the key of the workload that they scale.
type autoscalers struct {
	federated, cron map[manifest.Key][]*autoscaler
}

func loadAutoscalers(f *fleet.Fleet) *autoscalers {
	as := &autoscalers{map[manifest.Key][]*autoscaler{}, map[manifest.Key][]*autoscaler{}}
	targetOf := map[manifest.Key]manifest.Key{}
	for _, o := range manifest.OfKinds(f.Objects, federatedHPAKind) {
		a, err := readAutoscaler(o)
		err = cmp.Or(err, a.refusal())
		switch {
		case err != nil:
			f.Units = append(f.Units, refusedObject{o, err})
		case !o.Deleting():
			targetOf[o.Key] = a.target()
			as.federated[a.target()] = append(as.federated[a.target()], a)
		}
	}
	for _, o := range manifest.OfKinds(f.Objects, cronHPAKind) {
		a, err := readAutoscaler(o)
		switch {
		case err != nil:
			f.Units = append(f.Units, refusedObject{o, err})
		case !o.Deleting() && slices.Contains(a.spec.Rules, cronRule{Suspend: false}):
			// It may set the limits of a FederatedHPA, and not the replicas of a workload.
			target := cmp.Or(targetOf[a.target()], a.target())
			as.cron[target] = append(as.cron[target], a)
		}
	}
	return as
}

// of returns the FederatedHPA that sets a workload's total, or nil.
// It works through the scale subresource, and only for the API version that the binding has.
func (as *autoscalers) of(o *manifest.Object) *autoscaler {
	list := as.federated[o.Key]
	if len(list) == 0 || interpreterOf(o).CountField != "replicas" || list[0].spec.Target.APIVersion != o.APIVersion {
		return nil
	}
	return list[0]
}

// reportUnused warns of the autoscalers whose target has no item to say so.
func (as *autoscalers) reportUnused(f *fleet.Fleet, resources []*resource) {
	placed := map[manifest.Key]bool{}
	for _, r := range resources {
		placed[r.Key] = r.isPlaced()
	}
	for _, byTarget := range []map[manifest.Key][]*autoscaler{as.federated, as.cron} {
		for _, target := range slices.SortedFunc(maps.Keys(byTarget), manifest.Key.Compare) {
			if placed[target] {
				continue
			}
			for _, a := range byTarget[target] {
				f.Warn(a.Notef(policyUnused, fieldpath.New("spec", "scaleTargetRef"),
					"%s is not among the resources that Karmada places, so the plan does not scale it.", target))
			}
		}
	}
}

// report says what the autoscalers of a resource do to it.
func (as *autoscalers) report(tm *template, saved *savedState, s *fleet.Scenario, log *notes.Log) {
	for _, a := range as.cron[tm.Key] {
		log.Warnf(autoscaled, tm.String(), "%s changes its replicas on a schedule. The plan shows none of those totals; "+
			"try them with --scale.", a.Key)
	}
	var applied *autoscaler
	if tm.workload != nil {
		applied = tm.workload.autoscaler
	}
	for _, a := range as.federated[tm.Key] {
		if a != applied {
			log.Warnf(fleet.NotModelled, tm.String(), "The plan does not apply %s to it, because %s.",
				a.Key, whyNotApplied(a, applied, tm))
		}
	}
	// A binding that no policy updates keeps its own total.
	if applied != nil && saved.replicas == tm.workload.replicasIn(s, tm.Key) {
		applied.reportTotal(tm, s, log)
	}
}

func whyNotApplied(a, applied *autoscaler, tm *template) string {
	switch {
	case applied != nil:
		return fmt.Sprintf("%s scales it too, and the two would undo each other's changes", applied.Key)
	case a.spec.Target.APIVersion != tm.APIVersion:
		return fmt.Sprintf("its scaleTargetRef must have the apiVersion %s", tm.APIVersion)
	}
	return fmt.Sprintf("it knows of no count that an autoscaler can set in a %s", tm.Kind)
}

func (a *autoscaler) reportTotal(tm *template, s *fleet.Scenario, log *notes.Log) {
	count := tm.workload.Count
	_, isScaled := s.Scale[tm.Key]
	switch total := a.bound(count); {
	case count == 0 && !isScaled:
		log.Explainf(autoscaled, a.String(), "%s does not scale it, because it has 0 replicas.", a.Key)
	case isScaled:
		log.Explainf(autoscaled, a.String(), "The total that is asked for wins over %s, which allows %d to %d replicas.",
			a.Key, a.spec.Min, a.spec.Max)
	default:
		log.Explainf(autoscaled, a.String(), "%s keeps it at %d to %d replicas, by load. The plan takes %d.",
			a.Key, a.spec.Min, a.spec.Max, total)
		if total != count {
			log.Warnf(autoscaled, tm.String(), "It asks for %s, but %s allows %d to %d, so the plan takes %d.",
				prose.Count(count, "replica"), a.Key, a.spec.Min, a.spec.Max, total)
		}
	}
}
