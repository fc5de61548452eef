package scheduler

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// job is one of our bindings in a pass.
type job struct {
	*Binding
	pass *pass
	// next is the Record to write. It starts as a copy of the binding's, or empty.
	next *Record
	// inputs is what a decision would be for now.
	inputs    Inputs
	placement *placement
	// settings is nil if Karmada's own strategy applies.
	settings *policysplit.Settings
	// problem says why nothing can be decided.
	problem string

	// current is spec.clusters without the clusters that are gone or being deleted.
	current counts
	// ready is how many of those replicas are ready. It is nil if the kind reports none.
	ready counts
	// isTakeover says that the clusters are not from a decision of ours.
	isTakeover bool
	// isDisturbed says that the last goal no longer holds, although the inputs may be the same.
	isDisturbed bool

	// joins says that it needs no decision, and is asked only whether it can give way.
	joins   bool
	decided bool
	// preempted is how many running replicas this pass may drop for a higher priority.
	preempted int64
	warnings  []string
}

// placement is a compiled spec.placement.
type placement struct {
	scheduler *karmada.Scheduler
	digest    string
	err       error
}

type parsedSettings struct {
	settings *policysplit.Settings
	err      error
}

// policyLag is how long a new binding's policy may be missing from the caller's cache.
const policyLag = 30 * time.Second

// observe starts a job. It returns nil if the binding is to be left alone.
func (p *pass) observe(b *Binding) *job {
	j := &job{Binding: b, pass: p, current: countsOf(b.Clusters)}
	maps.DeleteFunc(j.current, func(name string, _ int32) bool { return p.isGone(name) })
	j.startRecord()
	if !b.Policy.Found && j.isTakeover {
		end := b.Created.Add(policyLag)
		p.wakeAt(end)
		isWaiting := b.Policy.ID == "" || p.Now.Before(end)
		if isWaiting && len(j.current) == len(b.Clusters) {
			return nil
		}
	}
	j.readInputs()
	if j.problem == "" {
		j.readReports()
	}
	return j
}

// isGone reports whether a cluster is being deleted. One that is only missing may be missing from the caller's cache.
func (p *pass) isGone(name string) bool {
	c := p.snapshot.Find(name)
	return c != nil && c.Deleting
}

func (j *job) startRecord() {
	old := j.Record
	isEdited := old != nil && !maps.Equal(old.Clusters, countsOf(j.Clusters))
	// After a hand-back, the annotation stays on the binding while another scheduler changes the clusters.
	wasHandedBack := isEdited && j.Policy.Found && j.Policy.ID != old.Inputs.Policy
	if old == nil || wasHandedBack {
		j.isTakeover = true
		j.next = &Record{Version: recordVersion}
		j.next.Outcome.Term = j.Status.Term
		j.inheritPromise()
		// Only a request that is later than the other scheduler's last decision is still open.
		if j.Status.ScheduledAt.IsZero() || !j.TriggeredAt.After(j.Status.ScheduledAt) {
			j.next.Inputs.Trigger = j.TriggeredAt
		}
		return
	}
	j.next = old.clone()
	j.isDisturbed = isEdited || len(j.current) < len(j.Clusters)
}

func (j *job) readInputs() {
	last := j.next.Inputs
	j.placement = j.pass.compile(j.Placement)
	j.inputs = Inputs{
		Total: j.Replicas, Workload: j.Replicas > 0 || j.Requirements != nil,
		Policy: last.Policy, Split: last.Split, Placement: j.placement.digest, Trigger: j.TriggeredAt,
	}
	if j.Policy.Found {
		j.inputs.Policy, j.inputs.Split = j.Policy.ID, j.Policy.Split
	}
	if j.DispatchSuspended {
		j.inputs.Trigger = last.Trigger // a request to rebalance waits until it can be carried out
	}
	switch {
	case j.Record != nil && j.Record.Version > recordVersion:
		j.problem = fmt.Sprintf("The annotation %s has version %d, and this scheduler knows only %d. Upgrade it.",
			RecordKey, j.Record.Version, recordVersion)
	case j.Unsupported != "":
		j.problem = j.Unsupported
	case j.placement.err != nil:
		j.problem = fmt.Sprintf("Its placement cannot be used: %v.", j.placement.err)
	case !j.Policy.Found && j.isTakeover:
		j.problem = "Its policy is not found, so it is not known whether that has the annotation " + policysplit.Key + "."
	case j.inputs.Split != nil && j.Replicas > 0:
		parsed := j.pass.parse(*j.inputs.Split)
		j.settings = parsed.settings
		if parsed.err != nil {
			j.problem = badSettings(parsed.err)
		}
	}
}

func badSettings(err error) string {
	return fmt.Sprintf("The policy's annotation %s is invalid, so nothing is changed: %v.", policysplit.Key, err)
}

func (p *pass) compile(text json.RawMessage) *placement {
	compiled := p.placements[string(text)]
	if compiled != nil {
		return compiled
	}
	compiled = &placement{}
	p.placements[string(text)] = compiled
	var spec karmada.Placement
	compiled.err = json.Unmarshal(text, &spec)
	if compiled.err != nil {
		return compiled
	}
	if len(spec.WorkloadAffinity) > 0 {
		compiled.err = errWorkloadAffinity
		return compiled
	}
	canonical, _ := json.Marshal(spec.WithDefaults()) // every field came from JSON
	compiled.digest = digestOf(string(canonical))
	compiled.scheduler, compiled.err = karmada.NewScheduler(p.snapshot, &spec, nil)
	return compiled
}

func digestOf(text string) string {
	digest := sha256.Sum256([]byte(text))
	return hex.EncodeToString(digest[:8])
}

func (p *pass) parse(text string) parsedSettings {
	parsed, known := p.settings[text]
	if !known {
		parsed.settings, parsed.err = policysplit.Parse(text)
		p.settings[text] = parsed
	}
	return parsed
}

// isFresh reports whether a request to reschedule is open.
func (j *job) isFresh() bool { return j.inputs.Trigger.After(j.next.Inputs.Trigger) }

// isRuleChanged reports whether the policy asks for something else than at the last decision.
func (j *job) isRuleChanged() bool {
	last := j.next.Inputs
	sameSplit := (last.Split == nil) == (j.inputs.Split == nil) && (last.Split == nil || *last.Split == *j.inputs.Split)
	return !sameSplit || last.Placement != j.inputs.Placement
}

// isAtRest reports whether its last decision is carried out, and all its replicas are ready.
func (j *job) isAtRest() bool {
	return j.next.Goal == nil && j.next.Growth == nil && j.ready.sum() == j.current.sum()
}

func (j *job) needsDecision() bool {
	switch {
	case j.problem != "":
		return false
	case j.isNews():
		return true
	case j.next.Outcome.Reason != Success:
		return !j.isStillWithoutRoom()
	case j.next.Outcome.Rebalancing && j.isAtRest() && j.mayMoveByChoice():
		return true
	case !j.needsCheck():
		return false
	case j.settings != nil:
		_, keeps := j.item(j.next.goal()).Keeps()
		return !keeps
	}
	// Karmada decides again for what it does not divide. What it divides stays, unless one of its clusters is gone.
	isMissing := func(name string) bool { return j.pass.snapshot.Find(name) == nil }
	return !j.isDivided() || slices.ContainsFunc(j.next.goal().names(), isMissing)
}

// isStillWithoutRoom reports whether another try would surely fail as the last one did.
// On a full hub thousands of bindings wait, and every event would decide them all again.
func (j *job) isStillWithoutRoom() bool {
	r := j.next
	waits := r.Outcome.Reason == Unschedulable && j.Status.Reason == Unschedulable && r.Outcome.Cause != causeRelease
	hasOtherWork := r.Goal != nil || len(j.Record.Caps) > 0 || r.Outcome.Rebalancing || j.pass.Recheck
	needsFreeRoom := j.canBeCapped() && j.pass.MaxMoves == 0
	return waits && !hasOtherWork && needsFreeRoom && j.pass.isFullFor(j.Binding)
}

// needsCheck reports whether the clusters, or what it may use of them, may have changed since its last decision.
// A binding whose status is behind may have missed a change, while it could not be decided.
func (j *job) needsCheck() bool {
	isBehind := j.Status.Reason != Success || j.Status.ObservedGeneration != j.Generation
	hasEndedCap := len(j.caps()) < len(j.Record.Caps)
	return j.pass.Recheck || isBehind || hasEndedCap || j.next.Outcome.BelowFloor
}

func (j *job) isDivided() bool {
	return j.Replicas > 0 && j.placement.scheduler.Placement().Strategy() != karmada.Duplicated
}

func (j *job) mayMoveByChoice() bool { return j.ready != nil && !j.DispatchSuspended }
