package scheduler

import (
	"fmt"
	"maps"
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
	// isHeld says that the step keeps ready replicas only because some of the goal's are not ready.
	isHeld   bool
	warnings []string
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
	j.readPolicy()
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
		j.problem = sentence("Its placement cannot be used", j.placement.err)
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

// readPolicy takes the policy's annotation, unless that was written for a placement which the binding lacks so far.
// Karmada gives a binding the placement of a lazy policy only when the resource is next edited.
func (j *job) readPolicy() {
	if !j.Policy.Found {
		return
	}
	j.inputs.Policy = j.Policy.ID
	lazy := j.Policy.LazyPlacement
	if lazy == nil || j.isTakeover || j.placement.follows(j.pass.compile(lazy)) {
		j.inputs.Split = j.Policy.Split
	}
}

func badSettings(err error) string {
	return sentence("The policy's annotation "+policysplit.Key+" is invalid, so nothing is changed", err)
}

func (j *job) isDivided() bool {
	return j.Replicas > 0 && j.placement.scheduler.Placement().Strategy() != karmada.Duplicated
}

func (j *job) mayMoveByChoice() bool { return j.ready != nil && !j.DispatchSuspended }
