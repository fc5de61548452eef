// Package conditions updates a list of status conditions under OpenKruise's
// rules, so that a controller writes status only when something has changed.
package conditions

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Update applies the request's set and remove lists. The caller supplies now.
// The reply shares unchanged conditions with the request.
func Update(req *umpirev1.UpdateConditionsRequest) (*umpirev1.UpdateConditionsResponse, error) {
	if err := validate(req); err != nil {
		return nil, err
	}
	l := list{log: notes.Log{Explaining: req.GetExplain()}, places: map[string][]int{}}
	for _, c := range req.GetConditions() {
		if len(l.places[c.GetType()]) == 1 {
			l.log.Warnf("DUPLICATE_CONDITION", c.GetType(), "%s is listed more than once; the first counts.", c.GetType())
		}
		l.push(c)
	}
	for _, c := range req.GetSet() {
		l.set(c, req)
	}
	for _, kind := range req.GetRemove() {
		if l.drop(kind) {
			l.log.Explainf("REMOVED", kind, "%s is removed.", kind)
		} else {
			l.log.Explainf("ABSENT", kind, "%s is not there to remove.", kind)
		}
	}
	result := slices.DeleteFunc(l.slots, func(c *umpirev1.Condition) bool { return c == nil })
	same := func(a, b *umpirev1.Condition) bool { return a == b || proto.Equal(a, b) }
	return &umpirev1.UpdateConditionsResponse{
		Conditions: result, Changed: !slices.EqualFunc(result, req.GetConditions(), same),
		Warnings: l.log.Warnings, Explanation: l.log.Explanation,
	}, nil
}

// list leaves a hole where a condition is dropped, so that no edit shifts the rest.
type list struct {
	slots  []*umpirev1.Condition
	places map[string][]int
	log    notes.Log
}

func (l *list) push(c *umpirev1.Condition) {
	l.places[c.GetType()] = append(l.places[c.GetType()], len(l.slots))
	l.slots = append(l.slots, c)
}

func (l *list) drop(kind string) bool {
	places := l.places[kind]
	for _, i := range places {
		l.slots[i] = nil
	}
	delete(l.places, kind)
	return len(places) > 0
}

func (l *list) set(c *umpirev1.Condition, req *umpirev1.UpdateConditionsRequest) {
	kind, status := c.GetType(), c.GetStatus()
	if status != "True" && status != "False" && status != "Unknown" {
		l.log.Warnf("UNUSUAL_STATUS", kind, "%s is set to %s, but Kubernetes expects True, False or Unknown.", kind, prose.Quote(status))
	}
	next := &umpirev1.Condition{
		Type: kind, Status: status, Reason: c.GetReason(), Message: c.GetMessage(),
		ObservedGeneration: c.GetObservedGeneration(), LastTransitionTime: req.GetNow(),
	}
	places := l.places[kind]
	if len(places) == 0 {
		l.log.Explainf("ADDED", kind, "%s is new, and starts as %s.", kind, status)
		l.push(next)
		return
	}
	old := l.slots[places[0]]
	if old.GetStatus() == status {
		next.LastTransitionTime = old.GetLastTransitionTime()
	}
	switch {
	case old.GetStatus() != status:
		l.log.Explainf("TRANSITION", kind, "%s goes from %s to %s at %s.", kind, old.GetStatus(), status, req.GetNow().AsTime().Format(time.RFC3339))
	case old.GetReason() != next.GetReason():
		l.log.Explainf("NEW_REASON", kind, "%s stays %s and keeps its transition time, but its reason goes from %q to %q.", kind, status, old.GetReason(), next.GetReason())
	case next.GetObservedGeneration() > old.GetObservedGeneration():
		l.log.Explainf("NEW_GENERATION", kind, "%s is updated where it stands: generation %d is newer than %d.", kind, next.GetObservedGeneration(), old.GetObservedGeneration())
		l.slots[places[0]] = next
		return
	default:
		l.log.Explainf("UNCHANGED", kind, "%s is left alone: it is already %s for the same reason.", kind, status)
		return
	}
	l.drop(kind)
	l.push(next)
}

func validate(req *umpirev1.UpdateConditionsRequest) error {
	var bad refusal.Fields
	for i, c := range req.GetConditions() {
		if c.GetType() == "" {
			bad.Addf(fieldpath.Parse(legacy.At("conditions", i, "type")), "is required")
		}
		if !refusal.ValidTime(c.GetLastTransitionTime()) {
			bad.Addf(fieldpath.Parse(legacy.At("conditions", i, "lastTransitionTime")), refusal.BadTime)
		}
	}
	for i, c := range req.GetSet() {
		if c.GetType() == "" {
			bad.Addf(fieldpath.Parse(legacy.At("set", i, "type")), "is required")
		}
		if c.GetStatus() == "" {
			bad.Addf(fieldpath.Parse(legacy.At("set", i, "status")), "is required")
		}
	}
	for i, kind := range req.GetRemove() {
		if kind == "" {
			bad.Addf(fieldpath.Parse(legacy.At("remove", i, "")), "must name a condition type")
		}
	}
	if !refusal.ValidTime(req.GetNow()) {
		bad.Addf(fieldpath.New("now"), refusal.BadTime)
	} else if req.GetNow() == nil && len(req.GetSet()) > 0 {
		bad.Addf(fieldpath.New("now"), "is required to set a condition")
	}
	return bad.Err()
}
