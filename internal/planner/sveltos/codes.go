package sveltos

import "github.com/umpire/umpire/internal/notes"

// Sveltos plans.
const (
	// assumedReady means that a cluster has no status, so the plan counts it as ready.
	// Other systems give CLUSTER_WITHOUT_STATUS or NO_STATUS for the same case.
	assumedReady notes.Code = "ASSUMED_READY"
	// blockedByConflict means that a profile wins the item but does not install it. The profile loses an earlier
	// item on that cluster, and stops there because continueOnConflict is not set.
	blockedByConflict notes.Code = "BLOCKED_BY_CONFLICT"
	// clusterPaused means that a cluster is paused. The plan shows what happens after it is resumed.
	clusterPaused notes.Code = "CLUSTER_PAUSED"
	// coversNoCluster means that a profile applies to none of the given clusters, so it deploys nothing.
	coversNoCluster notes.Code = "COVERS_NO_CLUSTER"
	// dependencyCycle means that profiles depend on each other in a cycle, so Sveltos deploys none of them.
	dependencyCycle notes.Code = "DEPENDENCY_CYCLE"
	// dryRun means that a profile with syncMode DryRun claims the item. The message says what it would change.
	dryRun notes.Code = "DRY_RUN"
	// holderAssumed means that some claims of the holder are unknown, so the plan assumes that it keeps the item.
	holderAssumed notes.Code = "HOLDER_ASSUMED"
	// holderLetsGo means that the holder is deleted or has stopped claiming the item, so it loses ownership.
	holderLetsGo notes.Code = "HOLDER_LETS_GO"
	// ignoredContent means that a ConfigMap or Secret has content that is not planned: a document that is not a
	// Kubernetes object, a repeated key, or an object with no name.
	ignoredContent notes.Code = "IGNORED_CONTENT"
	// missingDependency means that dependsOn names a profile that is not in the manifests or is not valid.
	missingDependency notes.Code = "MISSING_DEPENDENCY"
	// missingReference means that policyRefs names a ConfigMap or Secret that is not in the manifests.
	missingReference notes.Code = "MISSING_REFERENCE"
	// noOwner means that a ClusterSummary has no owner reference to a profile, so it is not used.
	noOwner notes.Code = "NO_OWNER"
	// notCovered means that a profile claims the item but does not apply to a cluster. The message says why.
	notCovered notes.Code = "NOT_COVERED"
	// otherNamespace means that a Profile refers to another namespace. Sveltos uses the Profile's namespace instead.
	otherNamespace notes.Code = "OTHER_NAMESPACE"
	// prerequisite means that a profile applies to a cluster only because another profile depends on it.
	prerequisite notes.Code = "PREREQUISITE"
	// severalHolders means that two ClusterSummaries manage the same release on a cluster. The first is its holder.
	severalHolders notes.Code = "SEVERAL_HOLDERS"
	// templated means that a field or an entry is a template or a script, which the plan does not run.
	templated notes.Code = "TEMPLATED"
	// tie means that several profiles claim the item at the lowest tier, and none of them is its holder.
	// The profile that reaches the cluster first wins, which may not be the one in the plan.
	tie notes.Code = "TIE"
	// wrongSecretType means that Sveltos does not read a Secret in policyRefs, because its type is not
	// addons.projectsveltos.io/cluster-profile.
	wrongSecretType notes.Code = "WRONG_SECRET_TYPE"
)
