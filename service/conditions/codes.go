package conditions

import "github.com/umpire/umpire/internal/notes"

// Conditions.
const (
	// codeAdded means that the condition's type is new, so it is added at the end.
	codeAdded notes.Code = "ADDED"
	// codeTransition means that the condition's status changes, so it gets a new transition time.
	codeTransition notes.Code = "TRANSITION"
	// codeNewReason means that the condition's reason changes, but its status and transition time do not.
	codeNewReason notes.Code = "NEW_REASON"
	// codeNewGeneration means that the condition is updated in place, because its `observedGeneration` is newer.
	codeNewGeneration notes.Code = "NEW_GENERATION"
	// codeNewMessage means that the condition is updated in place, because its message is new and `updateMessage` is set.
	codeNewMessage notes.Code = "NEW_MESSAGE"
	// codeUnchanged means that the condition already has this status and reason, so it is not changed.
	codeUnchanged notes.Code = "UNCHANGED"
	// codeRemoved means that the condition is removed.
	codeRemoved notes.Code = "REMOVED"
	// codeAbsent means that the condition to remove is not in the list.
	codeAbsent notes.Code = "ABSENT"

	// codeUnusualStatus means that a status is set to something other than `True`, `False` or `Unknown`.
	codeUnusualStatus notes.Code = "UNUSUAL_STATUS"
	// codeDuplicateCondition means that the list has one condition type more than once. The first one counts.
	codeDuplicateCondition notes.Code = "DUPLICATE_CONDITION"
)
