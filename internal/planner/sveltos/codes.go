package sveltos

import "github.com/umpire/umpire/internal/notes"

// Sveltos plans.
const (
	// assumedReady means that a cluster has no status, so the plan counts it as ready.
	// Other systems give CLUSTER_WITHOUT_STATUS or NO_STATUS for the same case.
	assumedReady notes.Code = "ASSUMED_READY"
	// blockedByConflict means that a profile wins the item but does not install it, because it stops at an earlier
	// conflict on that cluster.
	blockedByConflict notes.Code = "BLOCKED_BY_CONFLICT"
	// blockedByError means that a profile wins the item but does not install it. Sveltos fails at or before it, on a
	// source, values or a patch that it cannot use.
	blockedByError notes.Code = "BLOCKED_BY_ERROR"
	// claimedTwice means that one profile claims the item twice. The message says which version is deployed.
	claimedTwice notes.Code = "CLAIMED_TWICE"
	// clusterNotReady means that a profile names a cluster that is not ready or is being deleted. The plan shows what
	// the cluster gets once Sveltos can use it.
	clusterNotReady notes.Code = "CLUSTER_UNUSABLE"
	// clusterPaused means that a cluster is paused, so nothing on it changes. The message says what would change
	// otherwise.
	clusterPaused notes.Code = "CLUSTER_PAUSED"
	// coversNoCluster means that a profile applies to none of the given clusters, so it deploys nothing.
	coversNoCluster notes.Code = "COVERS_NO_CLUSTER"
	// dependencyCycle means that profiles depend on each other in a cycle, so Sveltos deploys none of them.
	dependencyCycle notes.Code = "DEPENDENCY_CYCLE"
	// deployedOnce means that a profile with syncMode OneTime is already deployed, so an edit does not reach the
	// cluster.
	deployedOnce notes.Code = "DEPLOYED_ONCE"
	// dryRun means that a profile with syncMode DryRun claims the item. The message says what it would change.
	dryRun notes.Code = "DRY_RUN"
	// editNotPlanned means that a field of a profile is edited, and targets and diffs do not show all that this does.
	editNotPlanned notes.Code = "EDIT_NOT_PLANNED"
	// holderAssumed means that some claims of the holder are unknown, so the plan assumes that it keeps the item.
	holderAssumed notes.Code = "HOLDER_ASSUMED"
	// holderLetsGo means that the holder is deleted or has stopped claiming the item, so it loses ownership.
	holderLetsGo notes.Code = "HOLDER_LETS_GO"
	// ignoredContent means that a ConfigMap or Secret has content that is not planned: a document that is not a
	// Kubernetes object, a repeated key, or an object with no name.
	ignoredContent notes.Code = "IGNORED_CONTENT"
	// missingDependency means that dependsOn names a profile that is not in the manifests or is not valid.
	missingDependency notes.Code = "MISSING_DEPENDENCY"
	// missingReference means that policyRefs, valuesFrom or patchesFrom names a ConfigMap or Secret that is not in the
	// manifests.
	missingReference notes.Code = "MISSING_REFERENCE"
	// noChart means that an element of helmCharts names a release but no chart. It is planned, but an API server
	// refuses it.
	noChart notes.Code = "NO_CHART"
	// noOwner means that a ClusterSummary has no owner reference to a profile, so it is not used.
	noOwner notes.Code = "NO_OWNER"
	// notCovered means that a profile claims the item but does not apply to a cluster. The message says why.
	notCovered notes.Code = "NOT_COVERED"
	// notRemoved means that a profile no longer claims an object, but the object stays. Sveltos removes objects only
	// after it has deployed all the others.
	notRemoved notes.Code = "NOT_REMOVED"
	// otherNamespace means that a Profile refers to another namespace. Sveltos uses the Profile's namespace instead.
	otherNamespace notes.Code = "OTHER_NAMESPACE"
	// prerequisite means that a profile applies to a cluster only because another profile depends on it.
	prerequisite notes.Code = "PREREQUISITE"
	// profilePaused means that a paused profile takes nothing and removes nothing. The message says what it would
	// change.
	profilePaused notes.Code = "PROFILE_PAUSED"
	// scopeGuessed means that a kind with no CRD has one name in several namespaces. They may be one cluster-scoped
	// object.
	scopeGuessed notes.Code = "SCOPE_GUESSED"
	// severalHolders means that two ClusterSummaries manage the same release on a cluster. The first is its holder.
	severalHolders notes.Code = "SEVERAL_HOLDERS"
	// stillNeeded means that a profile is deleted or stops covering a cluster, but its items stay, because another
	// profile there depends on it.
	stillNeeded notes.Code = "STILL_NEEDED"
	// templated means that a field or an entry is a template or a script, which the plan does not run.
	templated notes.Code = "TEMPLATED"
	// tie means that several profiles claim the item at the lowest tier, and none of them is its holder.
	// The profile that reaches the cluster first wins, which may not be the one in the plan.
	tie notes.Code = "TIE"
	// waitsForPrerequisite means that a profile changes nothing on a cluster, because a profile in its dependsOn is
	// not fully deployed there. The message says why.
	waitsForPrerequisite notes.Code = "WAITS_FOR_PREREQUISITE"
	// wrongSecretType means that Sveltos does not read a Secret that a profile refers to, because its type is not
	// addons.projectsveltos.io/cluster-profile.
	wrongSecretType notes.Code = "WRONG_SECRET_TYPE"
)
