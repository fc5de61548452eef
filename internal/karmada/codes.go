package karmada

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// rejectedPresence means that a cluster is not a candidate, because it is being deleted or is removed.
	rejectedPresence notes.Code = "REJECTED_PRESENCE"
	// rejectedAffinity means that a cluster is not a candidate, because it does not match the policy's affinity.
	rejectedAffinity notes.Code = "REJECTED_AFFINITY"
	// rejectedTaint means that a cluster is not a candidate, because the policy does not tolerate one of its taints.
	rejectedTaint notes.Code = "REJECTED_TAINT"
	// rejectedAPI means that a cluster is not a candidate, because it does not serve the resource's API.
	rejectedAPI notes.Code = "REJECTED_API"
	// rejectedTopology means that a cluster is not a candidate, because it lacks a field that the policy spreads by.
	rejectedTopology notes.Code = "REJECTED_TOPOLOGY"
	// rejectedEviction means that a cluster is not a candidate, because the resource is being evicted from it.
	rejectedEviction notes.Code = "REJECTED_EVICTION"
	// termTried means that a term of `clusterAffinities` is tried. The steps that follow belong to it.
	termTried notes.Code = "TERM"
	// termFailed means that a term of `clusterAffinities` cannot place the resource.
	termFailed notes.Code = "TERM_FAILED"
	// clusterSelected means that a cluster receives a resource that has no replicas to split.
	clusterSelected notes.Code = "SELECTED"
	// clusterNotSelected means that a cluster is a candidate, but the spread constraints select others.
	clusterNotSelected notes.Code = "NOT_SELECTED"
	// fewerThanMinGroups means that fewer clusters or regions get replicas than `minGroups`, which counts those selected.
	fewerThanMinGroups notes.Code = "FEWER_THAN_MIN_GROUPS"
)
