package planner

import "github.com/umpire/umpire/internal/notes"

// Reading manifests.
const (
	// noInput means that the files hold no documents. A pipe gives that when the command before it fails.
	noInput notes.Code = "NO_INPUT"
	// notAnObject means that some documents have no apiVersion and kind, and were skipped.
	notAnObject notes.Code = "NOT_AN_OBJECT"
	// TemplateSkipped means that some files of a folder are templates of manifests, so they are not planned.
	TemplateSkipped notes.Code = "TEMPLATE_SKIPPED"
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
	// wouldNotFit means that after a loss a workload could not be placed, or would not fit alone or with the others.
	wouldNotFit notes.Code = "WOULD_NOT_FIT"
	// losesEveryReplica means that a workload runs on no ready cluster besides those that are lost.
	losesEveryReplica notes.Code = "LOSES_EVERY_REPLICA"
	// roomUnknown means that a loss moves replicas to a cluster that does not report its room.
	roomUnknown notes.Code = "ROOM_UNKNOWN"
	// notGrouped means that some clusters lack the field or label of `--survive-by`, so each is lost alone.
	notGrouped notes.Code = "NOT_GROUPED"
	// onClusterNotReady means that the plan has replicas on a cluster that reports that it is not ready.
	onClusterNotReady notes.Code = "ON_CLUSTER_NOT_READY"
	// DeletedEverywhere means that a running workload or a Namespace is removed from every cluster that it is on.
	DeletedEverywhere notes.Code = "DELETED_EVERYWHERE"
	// stopsEverywhere means that a change leaves a running workload with no replica on any cluster.
	stopsEverywhere notes.Code = "STOPS_EVERYWHERE"
	// ChangeNotPlanned means that a change adds, edits or deletes something that the plan does not read.
	ChangeNotPlanned notes.Code = "CHANGE_NOT_PLANNED"
	// systemNotPlanned means that the manifests have objects of a multi-cluster system that umpire cannot plan.
	systemNotPlanned notes.Code = "SYSTEM_NOT_PLANNED"
)
