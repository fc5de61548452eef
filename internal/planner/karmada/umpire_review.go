package karmada

import (
	"context"
	"fmt"

	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// review asks which bounds of their annotations the members do not meet, where they have ended up.
// The scheduler says that only when it decides, and a plan must also say it of a binding that is at rest.
// Without all, it asks only for the members that lack room.
func (h *hub) review(ctx context.Context, clusters []*cluster, members []*member, all bool) {
	planned := h.plannedClusters(clusters, members)
	r := reviewer{
		snapshot:   core.NewSnapshot(planned),
		schedulers: map[*core.Placement]*core.Scheduler{}, settings: map[string]*policysplit.Settings{},
	}
	var reviewed []*member
	var items []*policysplit.Item
	for _, m := range members {
		reason := m.next.decided.reason
		if reason != scheduler.Unschedulable && (reason != scheduler.Success || !all) {
			continue
		}
		item := r.itemOf(m)
		if item != nil {
			reviewed, items = append(reviewed, m), append(items, item)
		}
	}
	if len(items) == 0 {
		return
	}
	answers, err := policysplit.Schedule(ctx, askInProcess, planned, items, policysplit.Options{})
	if err != nil {
		giveUp(reviewed, fmt.Sprintf("Its bounds could not be checked: %v.", err))
		return
	}
	for i, m := range reviewed {
		m.next.decided.warnings = m.ownWarnings(answers[i])
	}
}

// reviewer shares what is compiled between the bindings of one policy.
type reviewer struct {
	snapshot   *core.Snapshot
	schedulers map[*core.Placement]*core.Scheduler
	settings   map[string]*policysplit.Settings
}

// itemOf returns nil if the member's replicas are not split by an annotation.
func (r reviewer) itemOf(m *member) *policysplit.Item {
	record, placement := m.next.decided.record, m.next.placement
	if record == nil || record.Inputs.Split == nil || m.request.Replicas == 0 {
		return nil
	}
	text := *record.Inputs.Split
	// Neither can fail, because the scheduler has decided with them.
	if r.settings[text] == nil {
		r.settings[text], _ = policysplit.Parse(text)
	}
	if r.schedulers[placement] == nil {
		r.schedulers[placement], _ = core.NewScheduler(r.snapshot, placement, nil)
	}
	if r.settings[text] == nil || r.schedulers[placement] == nil {
		return nil
	}
	b := *m.request
	b.State, b.Running = m.next.State, nil
	return &policysplit.Item{
		Name: m.seen.Key, Scheduler: r.schedulers[placement], Binding: &b, Settings: r.settings[text],
		Priority: m.seen.Priority, Choice: policysplit.Never,
	}
}

// ownWarnings leaves out the warnings about the annotation's names, if a policy has them already with their lines.
func (m *member) ownWarnings(answer policysplit.Answer) []*umpirev1.Note {
	var own []*umpirev1.Note
	for _, note := range answer.Warnings {
		isAboutNames := note.GetTarget() == ""
		if !isAboutNames || m.claimant() == nil {
			own = append(own, &umpirev1.Note{
				Code: note.GetCode(), Target: m.String(), Message: note.GetMessage(), Suggestion: note.Suggestion,
			})
		}
	}
	return own
}
