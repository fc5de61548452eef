package scheduler

import (
	"encoding/json"
	"maps"
	"reflect"
	"time"
)

// RecordKey is the annotation in which a binding keeps its Record.
const RecordKey = "umpire/decided"

// recordVersion is the version of the Record's format. docs/scheduler-reference.md describes it.
const recordVersion = 1

// Record is what the scheduler last decided for a binding. It is written in one patch with spec.clusters,
// so a restart at any moment carries on from it.
type Record struct {
	Version int `json:"version"`
	// Inputs is what it was decided for.
	Inputs Inputs `json:"for"`
	// Clusters is spec.clusters as it was written. Goal is where they are going, if that differs.
	Clusters counts  `json:"clusters,omitempty"`
	Goal     *counts `json:"goal,omitempty"`
	// Keep is how many replicas to keep while the goal lacks some, if that is above the goal's sum.
	Keep    int64    `json:"keep,omitempty"`
	Outcome Outcome  `json:"outcome"`
	Growth  *Growth  `json:"growth,omitempty"`
	Promise *Promise `json:"promise,omitempty"`
	// Caps is by cluster.
	Caps map[string]Cap `json:"caps,omitempty"`
	// Lowered is by cluster.
	Lowered map[string]Lowered `json:"lowered,omitempty"`
	// GaveWayAt is the last time that it changed its clusters for another binding.
	GaveWayAt time.Time `json:"gaveWayAt,omitzero"`
}

// Inputs is what a new decision depends on, apart from the clusters.
type Inputs struct {
	Total int32 `json:"total"`
	// Workload says that it has replicas or requirements. Karmada sends anything else whole to each cluster.
	Workload bool `json:"workload,omitempty"`
	// Policy is the policy's id, and Split is its annotation.
	Policy string  `json:"policy,omitempty"`
	Split  *string `json:"split,omitempty"`
	// Placement is a digest.
	Placement string `json:"placement"`
	// Trigger is the last request to reschedule that has been answered.
	Trigger time.Time `json:"trigger,omitzero"`
}

// Outcome is how a decision ended. The status follows from it.
type Outcome struct {
	Reason  Reason    `json:"reason"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
	Term    string    `json:"term,omitempty"`
	// Cause is the part of the message that does not change with the clusters' free room.
	Cause string `json:"cause,omitempty"`
	// GivesWay says that the decision moves replicas aside, or preempts them, for another binding.
	GivesWay bool `json:"givesWay,omitempty"`
	// BelowFloor says that a pin, a min or survive is not met, and that room which appears later may meet it.
	BelowFloor bool `json:"belowFloor,omitempty"`
	// Rebalancing says that the decision has moved replicas by choice, and that the next may move more.
	Rebalancing bool `json:"rebalancing,omitempty"`
}

// Growth is new replicas that are not known to be ready yet.
type Growth struct {
	// From has each cluster that grows, and the replicas that it had before.
	From counts `json:"from"`
	// Deadline is when to give up on them. It is zero while dispatch is suspended.
	Deadline time.Time `json:"deadline,omitzero"`
	// Stale has the ready count of each cluster that still reported more than it had when it grew.
	Stale counts `json:"stale,omitempty"`
}

// Promise is replicas that the clusters' summaries may not count yet.
type Promise struct {
	Replicas counts `json:"replicas"`
	// ReportedAt is when the members had reported them all.
	ReportedAt time.Time `json:"reportedAt,omitzero"`
}

// Cap bounds a cluster on which new replicas did not become ready.
type Cap struct {
	Replicas int32     `json:"replicas"`
	Until    time.Time `json:"until"`
	// Failures counts how often that has happened in a row.
	Failures int `json:"failures"`
}

// Lowered is a count that a cluster was lowered to. For a while, a report of more may be from before that.
type Lowered struct {
	Replicas int32     `json:"replicas"`
	Until    time.Time `json:"until"`
	// WasAbove says that the member reported more replicas at that moment, with no earlier doubt open. A report of no
	// more than Replicas then shows that the member has seen the change. That sets Seen, which ends the doubt.
	WasAbove bool `json:"wasAbove,omitempty"`
	Seen     bool `json:"seen,omitempty"`
}

// ReadRecord reads the annotation RecordKey. It returns nil if there is none, or if it is damaged:
// the binding is then taken over as it stands.
func ReadRecord(text string) *Record {
	var header struct {
		Version int `json:"version"`
	}
	if json.Unmarshal([]byte(text), &header) != nil || header.Version < 1 {
		return nil
	}
	r := &Record{Version: header.Version}
	if header.Version == recordVersion && json.Unmarshal([]byte(text), r) != nil {
		return nil
	}
	return r
}

func (r *Record) String() string {
	text, _ := json.Marshal(r) // it has only plain values
	return string(text)
}

// isWrittenAs reports whether two records have the same text. A binding at rest passes the first, cheap test.
func (r *Record) isWrittenAs(other *Record) bool {
	return other != nil && (reflect.DeepEqual(r, other) || r.String() == other.String())
}

// goal returns where the replicas are going.
func (r *Record) goal() counts {
	if r.Goal != nil {
		return *r.Goal
	}
	return r.Clusters
}

// clone returns a copy whose fields can be set. Its counts are shared, because counts are never changed in place.
func (r *Record) clone() *Record {
	c := *r
	c.Caps, c.Lowered = maps.Clone(r.Caps), maps.Clone(r.Lowered)
	if r.Growth != nil {
		c.Growth = new(*r.Growth)
	}
	if r.Promise != nil {
		c.Promise = new(*r.Promise)
	}
	return &c
}
