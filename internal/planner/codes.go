package planner

import "github.com/umpire/umpire/internal/notes"

// Reading manifests.
const (
	// noInput means that the files hold no documents. A pipe gives that when the command before it fails.
	noInput notes.Code = "NO_INPUT"
	// notAnObject means that some documents have no apiVersion and kind, and were skipped.
	notAnObject notes.Code = "NOT_AN_OBJECT"
	// unknownKind means that an object's kind or API group looks like a typo, so the object is not used.
	unknownKind notes.Code = "UNKNOWN_KIND"
	// unrenderedTemplate means that a value holds a Helm template action. Give the output of `helm template`.
	unrenderedTemplate notes.Code = "UNRENDERED_TEMPLATE"
)

// Plans of any system.
const (
	// nothingToPlan means that no system places any object of the manifests.
	nothingToPlan notes.Code = "NOTHING_TO_PLAN"
	// maybeUnreadable means that an item is missing after the change, but some input could not be read.
	// The item is shown as it was.
	maybeUnreadable notes.Code = "MAYBE_UNREADABLE"
	// leftBehind means that an item stays on a cluster with no owner.
	leftBehind notes.Code = "LEFT_BEHIND"
	// doNotFitTogether means that a cluster has too little room for all the workloads that start replicas there.
	doNotFitTogether notes.Code = "DO_NOT_FIT_TOGETHER"
	// shrinks means that, in a sweep, a target loses replicas when the total grows.
	shrinks notes.Code = "SHRINKS"
	// wouldNotFit means that a workload could not be placed after the loss of a cluster.
	wouldNotFit notes.Code = "WOULD_NOT_FIT"
	// losesEveryReplica means that a workload runs on one cluster only, so the loss of that cluster stops it.
	losesEveryReplica notes.Code = "LOSES_EVERY_REPLICA"
)
