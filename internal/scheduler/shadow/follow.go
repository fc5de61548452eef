package shadow

import (
	"bytes"
	"maps"
	"reflect"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

// followed is what is remembered of one binding.
type followed struct {
	// seen is the binding at the last call.
	seen *scheduler.Binding
	// open is a decision that Karmada has begun to write. It writes the spec first, and then the status.
	open *decision
	// report is about the last complete decision, which was seen at the generation judgedAt.
	report   Report
	judgedAt int64
	// isNews says that the report has not been returned yet.
	isNews bool
	// running is the replicas that the summaries counted when the report was made. If nil, they are the binding's.
	running map[string]int32
}

func firstSeen(b *scheduler.Binding) *followed {
	f := &followed{seen: b}
	if len(b.Clusters) > 0 || b.Status.Reason != "" {
		f.open = &decision{unseen: "Karmada decided before the binding was first seen"}
	}
	return f
}

// see takes in the binding's present state.
func (f *followed) see(b *scheduler.Binding, v views) {
	before := f.seen
	f.seen = b
	if !sameClusters(before, b) || before.Applied != b.Applied || !sameStatus(before, b) && f.open == nil {
		f.open = replay(before, b, v)
	}
	// A failure does not say which generation it is about, so only a new one is known to be an answer.
	isFirst := before == b && f.report.Verdict == ""
	isAnswered := isScheduled(b) || hasFailed(b) && (!sameOutcome(before, b) || isFirst)
	if f.open == nil || !isAnswered {
		return
	}
	report := f.open.judge(b, v.now)
	f.isNews = f.isNews || report.Verdict != f.report.Verdict || report.Karmada != f.report.Karmada ||
		report.Umpire != f.report.Umpire
	f.report, f.judgedAt, f.running, f.open = report, b.Generation, f.open.running, nil
}

// verdict is that of the binding's last answer, unless Karmada has yet to answer a later change.
func (f *followed) verdict() Verdict {
	stands := isScheduled(f.seen) || f.seen.Generation == f.judgedAt
	if f.report.Verdict == "" || f.open != nil || !stands {
		return NotCompared
	}
	return f.report.Verdict
}

// isScheduled reports whether Karmada has answered the binding as it is now, with success.
func isScheduled(b *scheduler.Binding) bool {
	isRequested := !b.Status.ScheduledAt.IsZero() && b.TriggeredAt.After(b.Status.ScheduledAt)
	return b.Status.Reason == scheduler.Success && b.Status.ObservedGeneration == b.Generation && !isRequested
}

func hasFailed(b *scheduler.Binding) bool {
	return b.Status.Reason != "" && b.Status.Reason != scheduler.Success
}

func sameOutcome(a, b *scheduler.Binding) bool {
	return a.Status.Reason == b.Status.Reason && a.Status.Message == b.Status.Message
}

// sameStatus leaves out the observed generation, which Karmada also raises when it decides nothing.
func sameStatus(a, b *scheduler.Binding) bool {
	return sameOutcome(a, b) && a.Status.Term == b.Status.Term && a.Status.ScheduledAt.Equal(b.Status.ScheduledAt)
}

func sameClusters(a, b *scheduler.Binding) bool {
	return a == b || maps.Equal(karmada.ReplicasByCluster(a.Clusters), karmada.ReplicasByCluster(b.Clusters))
}

// sameQuestion reports whether two states of a binding ask for the same thing.
func sameQuestion(a, b *scheduler.Binding) bool {
	return a.Replicas == b.Replicas && bytes.Equal(a.Placement, b.Placement) && a.TriggeredAt.Equal(b.TriggeredAt) &&
		reflect.DeepEqual(a.Requirements, b.Requirements)
}
