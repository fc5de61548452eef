package shadow

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

// maxWrites is how far one decision raises a binding's generation: the edit that asks for it, and its answer.
// After more writes, there may have been a decision that was not seen.
const maxWrites = 2

// decision is one of Karmada's, made again by umpire.
type decision struct {
	// unseen says why it could not be made again. The other fields are then empty.
	unseen string
	// asked is the binding that it was made for.
	asked *scheduler.Binding
	// now, last and older are the answers under each of the views.
	now, last, older answer
	readsRoom        bool
	// running is the replicas that the binding had before.
	running map[string]int32
}

// replay makes the decision that took a binding from one state to the next.
func replay(before, after *scheduler.Binding, v views) *decision {
	s, err := v.now.compile(after)
	if err != nil {
		return &decision{unseen: "it cannot be scheduled"} // recompute gives the cause
	}
	request := requestOf(after, before)
	request.AppliedPlacement = appliedPlacement(before)
	isOneDecision := after.Generation-before.Generation <= maxWrites && s.Trigger(request) != nil
	// If it was waiting already, Karmada may have answered either the old question or the new.
	wasWaiting := before.Generation > 0 && !isScheduled(before)
	if !isOneDecision || wasWaiting && !sameQuestion(before, after) {
		return &decision{unseen: "The state that Karmada decided from was not seen"}
	}
	d := &decision{
		asked: after, now: decide(s, request), readsRoom: readsRoom(s.Placement(), request),
		running: karmada.ReplicasByCluster(before.Clusters),
	}
	under := func(other *view) answer {
		if other == nil || other == v.now {
			return d.now
		}
		s, _ := other.compile(after) // whether it compiles does not depend on the clusters
		return decide(s, request)
	}
	d.last, d.older = under(v.last), under(v.older)
	return d
}

// appliedPlacement returns nil if the binding records none that can be read.
func appliedPlacement(b *scheduler.Binding) *karmada.Placement {
	var applied karmada.Placement
	if json.Unmarshal([]byte(b.Applied), &applied) != nil {
		return nil
	}
	return applied.WithDefaults()
}

// judge compares the decision with the answer that the binding has.
func (d *decision) judge(b *scheduler.Binding, now *view) Report {
	if d.unseen != "" {
		return recompute(b, now, d.unseen)
	}
	if !sameQuestion(d.asked, b) {
		return recompute(b, now, "The binding changed while Karmada decided")
	}
	r := Report{Key: b.Key, Verdict: NotCompared, Karmada: answerOf(b), Umpire: d.now.text}
	const changed = "The clusters changed while Karmada decided, so it is not known what it read."
	switch {
	case d.now.text != d.last.text:
		r.Note = fmt.Sprintf("%s Before the change, umpire gives %s.", changed, d.last.text)
	case r.Umpire == r.Karmada:
		r.Verdict = Agrees
	case d.older.text == r.Karmada || d.readsRoom && !maps.Equal(d.now.room, d.last.room):
		r.Note = changed
	case hasFailed(b) && b.Status.Reason != scheduler.NoClusterFit && b.Status.Reason != scheduler.Unschedulable:
		r.Note = "Karmada's failure may have a cause other than its strategy: " + sentence(b.Status.Message)
	default:
		r.Verdict = Differs
	}
	return r
}

// sentence ends a text with one full stop.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }
