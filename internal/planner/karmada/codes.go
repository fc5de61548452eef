package karmada

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// unschedulable means that Karmada cannot place a resource. The message gives the cause for each affinity term.
	unschedulable notes.Code = "UNSCHEDULABLE"
	// policyRefused means that Karmada would refuse a policy or a Remedy. The field is the first invalid one.
	policyRefused notes.Code = "POLICY_REFUSED"
	// policyUnused means that a policy selects none of the resources in the manifests.
	policyUnused notes.Code = "POLICY_UNUSED"
	// policyDeleting means that a policy is being deleted, so it places nothing. Other systems say BEING_DELETED.
	policyDeleting notes.Code = "POLICY_DELETING"
	// policyWon means that this policy places the resource.
	policyWon notes.Code = "POLICY_WON"
	// policyLost means that this policy selects the resource, but another one places it.
	policyLost notes.Code = "POLICY_LOST"
	// claimKept means that a resource stays with the policy that has claimed it, although a better policy selects it.
	claimKept notes.Code = "CLAIM_KEPT"
	// bindingUnused means that the resource of a binding is not in the manifests, so it is not planned.
	bindingUnused notes.Code = "BINDING_UNUSED"
	// clusterWithoutStatus means that a Cluster has no status. The plan assumes that it is ready, serves every API
	// and has unlimited room. Other systems say NO_STATUS or ASSUMED_READY.
	clusterWithoutStatus notes.Code = "CLUSTER_WITHOUT_STATUS"
	// noMaxGroups means that a spread constraint has no `maxGroups`. Karmada reads that as 0, and not as unlimited.
	noMaxGroups notes.Code = "NO_MAX_GROUPS"
	// spreadIgnored means that a policy has static weights, so its spread constraints select nothing.
	spreadIgnored notes.Code = "SPREAD_IGNORED"
	// reservedNamespace means that by default Karmada propagates nothing from the resource's namespace.
	reservedNamespace notes.Code = "RESERVED_NAMESPACE"
	// noUID means that a tie in the split depends on the resource's UID, which its manifest lacks.
	noUID notes.Code = "NO_UID"
	// rescheduled means that Karmada schedules a placed resource again. The message says why.
	rescheduled notes.Code = "RESCHEDULED"
	// leftAlone means that Karmada does not reschedule a workload, because its placement and total are unchanged.
	leftAlone notes.Code = "LEFT_ALONE"
	// wouldDiffer means that Karmada does not reschedule a workload, but a reschedule would move it or would fail.
	wouldDiffer notes.Code = "WOULD_DIFFER"
)
