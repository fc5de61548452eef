package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/replay"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// switched is what another strategy does to one subject. Replicas are not summed
// over its splits: each starts from the recorded state, so all repeat the same move.
type switched struct {
	splits, differ, refused int64
	// The rest is of the latest split, unless it is refused under both strategies.
	at   time.Time
	id   string
	last shift
}

// shift is how one answer differs from the recorded one.
type shift struct {
	starts, stops int64
	targets       []cell
}

// addSwitch compares counts, since the replies always differ in their strategy.
func (r *Replay) addSwitch(d *umpirev1.Decision, result *replay.Result) (differs bool) {
	s := r.subjects[d.GetSubject()]
	if s == nil {
		s = &switched{}
		r.subjects[d.GetSubject()] = s
	}
	s.splits++
	if result.Recorded == nil && result.Reply == nil {
		return false
	}
	moved := shiftOf(result)
	if differs = len(moved.targets) > 0 || result.Recorded == nil; differs {
		s.differ++
	}
	if result.Reply == nil {
		s.refused++
	}
	if at := d.GetTime().AsTime(); cmp.Or(at.Compare(s.at), cmp.Compare(d.GetId(), s.id)) >= 0 {
		s.at, s.id, s.last = at, d.GetId(), moved
	}
	return differs
}

func shiftOf(result *replay.Result) (s shift) {
	if result.Reply == nil {
		return shift{targets: []cell{styled(red, "refused: "+refusalOf(result))}}
	}
	before, _ := result.Recorded.(*umpirev1.SplitReplicasResponse)
	after, _ := result.Reply.(*umpirev1.SplitReplicasResponse)
	for i, a := range after.GetTargets() {
		was := a.GetReplicas() - a.GetDelta() // a refused workload stayed as it was
		if i < len(before.GetTargets()) {
			was = before.GetTargets()[i].GetReplicas()
		}
		if delta := int64(a.GetReplicas()) - int64(was); delta != 0 {
			s.starts, s.stops = s.starts+max(delta, 0), s.stops+max(-delta, 0)
			s.targets = append(s.targets, text(fmt.Sprintf("%s %d→%d", a.GetName(), was, a.GetReplicas())))
		}
	}
	return s
}

func (r *Replay) switches() {
	if len(r.subjects) == 0 {
		return
	}
	t := newTable("SUBJECT", "SPLITS", "DIFFER", "REFUSED", "STARTS", "STOPS")
	details := newListing("SUBJECT", "AT THE LATEST SPLIT")
	var starts, stops, moving int64
	for _, subject := range slices.Sorted(maps.Keys(r.subjects)) {
		s := r.subjects[subject]
		row := []cell{text(cmp.Or(subject, "(no subject)"))}
		for _, n := range []int64{s.splits, s.differ, s.refused, s.last.starts, s.last.stops} {
			row = append(row, cell{text: fmt.Sprint(n), right: true})
		}
		if t.add(row...); len(s.last.targets) > 0 {
			details.add(func() []cell { return s.last.targets }, row[0])
		}
		if starts, stops = starts+s.last.starts, stops+s.last.stops; s.last.starts+s.last.stops > 0 {
			moving++
		}
	}
	r.p.table(t)
	r.p.listing(details, true)
	r.p.gap()
	r.p.paragraph(plain, "", fmt.Sprintf("At each subject's latest split, %s would have started %s and stopped %d, in %d of %s.",
		r.strategy, prose.Count(starts, "replica"), stops, moving, prose.Count(len(r.subjects), "subject")))
}
