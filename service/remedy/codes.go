package remedy

import "github.com/umpire/umpire/internal/notes"

// Remedies.
const (
	// codeMatched means that the remedy applies to the cluster.
	codeMatched notes.Code = "MATCHED"
	// codePending means that the remedy will apply when its `heldFor` has passed, if the conditions stay as they are.
	codePending notes.Code = "PENDING"
	// codeNotMatched means that the cluster's conditions do not match the remedy's `decisionMatches`.
	codeNotMatched notes.Code = "NOT_MATCHED"
	// codeNotCovered means that the remedy's `clusterAffinity` does not select the cluster.
	codeNotCovered notes.Code = "NOT_COVERED"
	// codeLifted means that a current action of the cluster ends, because no matching remedy asks for it.
	codeLifted notes.Code = "LIFTED"

	// codeStatusCase means that a condition's status differs from a remedy's only in letter case, so they are not equal.
	codeStatusCase notes.Code = "STATUS_CASE"
	// codeNoTransitionTime means that a condition has no `lastTransitionTime`, so a match with `heldFor` never holds.
	codeNoTransitionTime notes.Code = "NO_TRANSITION_TIME"
	// codeDuplicateCondition means that a cluster reports one condition type with two statuses. The first one counts.
	codeDuplicateCondition notes.Code = "DUPLICATE_CONDITION"
)
