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
	// claimFrozen means that the policy that has claimed a resource no longer selects it, because the resource has
	// changed. The resource gets no more edits, and no other policy takes it, until that policy's spec changes.
	claimFrozen notes.Code = "CLAIM_FROZEN"
	// policyRace means that a worse policy can claim a resource, because both arrive before the best policy.
	policyRace notes.Code = "POLICY_RACE"
	// policyWaiting means that a policy does not take effect yet. It is lazy, or it waits for an override policy or a
	// PriorityClass.
	policyWaiting notes.Code = "POLICY_WAITING"
	// policyMissed means that a policy comes near to selecting a resource. The message gives each test that fails.
	policyMissed notes.Code = "POLICY_MISSED"
	// neverPropagated means that no policy can place a resource, because of its kind or a MultiClusterService.
	neverPropagated notes.Code = "NEVER_PROPAGATED"
	// notScheduled means that a binding is due for a reschedule that does not happen. Its scheduling is suspended, or
	// no policy claims it.
	notScheduled notes.Code = "NOT_SCHEDULED"
	// dispatchingSuspended means that Karmada plans a resource for a cluster, but does not send it there yet.
	dispatchingSuspended notes.Code = "DISPATCHING_SUSPENDED"
	// overridesDelayed means that a change of a cluster makes other overrides apply, but Karmada applies them only when
	// the resource, its binding or an override next changes.
	overridesDelayed notes.Code = "OVERRIDES_DELAYED"
	// rebalanced means that a WorkloadRebalancer asks for a fresh schedule of a resource.
	rebalanced notes.Code = "REBALANCED"
	// scheduledTwice means that Karmada may handle one request for a fresh schedule twice, with another result.
	scheduledTwice notes.Code = "SCHEDULED_TWICE"
	// rebalancerUnused means that a workload of a WorkloadRebalancer is not in the manifests, so it is not planned.
	rebalancerUnused notes.Code = "REBALANCER_UNUSED"
	// bindingUnused means that the resource of a binding is not in the manifests, so it is not planned.
	bindingUnused notes.Code = "BINDING_UNUSED"
	// clusterWithoutStatus means that a Cluster has no status. The plan assumes that it is ready, serves every API
	// and has unlimited room. Other systems say NO_STATUS or ASSUMED_READY.
	clusterWithoutStatus notes.Code = "CLUSTER_WITHOUT_STATUS"
	// noMaxGroups means that a spread constraint has no `maxGroups`. Karmada reads that as 0, and not as unlimited.
	noMaxGroups notes.Code = "NO_MAX_GROUPS"
	// spreadIgnored means that a policy has static weights, so its spread constraints select nothing.
	spreadIgnored notes.Code = "SPREAD_IGNORED"
	// reservedNamespace means that a resource is placed nowhere, because its namespace is reserved or skipped by default.
	reservedNamespace notes.Code = "RESERVED_NAMESPACE"
	// noUID means that a tie in the split depends on the resource's UID, which its manifest lacks.
	noUID notes.Code = "NO_UID"
	// rescheduled means that Karmada schedules a placed resource again. The message says why.
	rescheduled notes.Code = "RESCHEDULED"
	// leftAlone means that Karmada does not reschedule a resource. The message says why.
	leftAlone notes.Code = "LEFT_ALONE"
	// wouldDiffer means that Karmada does not reschedule a workload, but a reschedule would move it or would fail.
	wouldDiffer notes.Code = "WOULD_DIFFER"
)
