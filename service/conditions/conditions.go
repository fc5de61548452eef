// Package conditions updates a list of status conditions under OpenKruise's
// rules, so that a controller writes status only when something has changed.
package conditions

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Update applies the request's set and remove lists. The caller must set now.
// The reply shares unchanged conditions with the request.
func Update(req *umpirev1.UpdateConditionsRequest) (*umpirev1.UpdateConditionsResponse, error) {
	if err := validate(req); err != nil {
		return nil, err
	}
	l := list{
		indexes:       map[string][]int{},
		updateMessage: req.GetUpdateMessage(),
		log:           notes.Log{Explaining: req.GetExplain()},
	}
	for _, c := range req.GetConditions() {
		if len(l.indexes[c.Type]) == 1 {
			l.log.Warnf(codeDuplicateCondition, c.Type, "%s is listed more than once. Only the first counts.", c.Type)
		}
		l.add(c)
	}
	for _, c := range req.GetSet() {
		l.set(c, req.GetNow())
	}
	for _, conditionType := range req.GetRemove() {
		if l.remove(conditionType) {
			l.log.Explainf(codeRemoved, conditionType, "%s is removed.", conditionType)
		} else {
			l.log.Explainf(codeAbsent, conditionType, "%s is not in the list, so there is nothing to remove.", conditionType)
		}
	}
	result := slices.DeleteFunc(l.conditions, func(c *umpirev1.Condition) bool { return c == nil })
	equal := func(a, b *umpirev1.Condition) bool { return proto.Equal(a, b) }
	return &umpirev1.UpdateConditionsResponse{
		Conditions:  result,
		Changed:     !slices.EqualFunc(result, req.GetConditions(), equal),
		Warnings:    l.log.Warnings,
		Explanation: l.log.Explanation,
	}, nil
}

// list is the conditions while they are edited.
type list struct {
	// conditions has nil in place of a removed condition, so that the indexes stay valid.
	conditions []*umpirev1.Condition
	// indexes says where the conditions of each type are.
	indexes map[string][]int
	// updateMessage makes a new message a change.
	updateMessage bool
	log           notes.Log
}

func (l *list) add(c *umpirev1.Condition) {
	l.indexes[c.Type] = append(l.indexes[c.Type], len(l.conditions))
	l.conditions = append(l.conditions, c)
}

// remove removes every condition of a type, and reports whether there was one.
func (l *list) remove(conditionType string) bool {
	indexes := l.indexes[conditionType]
	for _, i := range indexes {
		l.conditions[i] = nil
	}
	delete(l.indexes, conditionType)
	return len(indexes) > 0
}

func (l *list) set(c *umpirev1.Condition, now *timestamppb.Timestamp) {
	if c.Status != "True" && c.Status != "False" && c.Status != "Unknown" {
		l.log.Warnf(codeUnusualStatus, c.Type, "%s is set to %s, but Kubernetes expects True, False or Unknown.",
			c.Type, prose.Quote(c.Status))
	}
	next := &umpirev1.Condition{
		Type: c.Type, Status: c.Status, Reason: c.Reason, Message: c.Message,
		ObservedGeneration: c.ObservedGeneration, LastTransitionTime: now,
	}
	indexes := l.indexes[c.Type]
	if len(indexes) == 0 {
		l.log.Explainf(codeAdded, c.Type, "%s is new, and starts as %s.", c.Type, c.Status)
		l.add(next)
		return
	}
	old := l.conditions[indexes[0]]
	if old.Status == c.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	switch {
	case old.Status != c.Status:
		l.log.Explainf(codeTransition, c.Type, "%s changes from %s to %s at %s.",
			c.Type, old.Status, c.Status, now.AsTime().Format(time.RFC3339))
		l.moveToEnd(next)
	case old.Reason != c.Reason:
		l.log.Explainf(codeNewReason, c.Type,
			"%s stays %s and keeps its transition time, but its reason changes from %q to %q.",
			c.Type, c.Status, old.Reason, c.Reason)
		l.moveToEnd(next)
	case c.ObservedGeneration > old.ObservedGeneration:
		l.log.Explainf(codeNewGeneration, c.Type, "%s is updated in place: generation %d is newer than %d.",
			c.Type, c.ObservedGeneration, old.ObservedGeneration)
		l.conditions[indexes[0]] = next
	case l.updateMessage && old.Message != c.Message:
		l.log.Explainf(codeNewMessage, c.Type, "%s is updated in place: its message is new.", c.Type)
		l.conditions[indexes[0]] = next
	default:
		l.log.Explainf(codeUnchanged, c.Type, "%s does not change: it is already %s for the same reason.", c.Type, c.Status)
	}
}

// moveToEnd replaces every condition of c's type with c, at the end of the list.
func (l *list) moveToEnd(c *umpirev1.Condition) {
	l.remove(c.Type)
	l.add(c)
}
