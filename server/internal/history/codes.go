package history

import "github.com/umpire/umpire/internal/notes"

// History.
const (
	// historyOff means that the server keeps no history, because it was started with `--history off`.
	historyOff notes.Code = "HISTORY_OFF"
	// historyUnavailable means that the history store does not answer. The server's log has the cause.
	historyUnavailable notes.Code = "HISTORY_UNAVAILABLE"
	// watchTooSlow means that a watch was read so slowly that records may have expired before they were sent.
	watchTooSlow notes.Code = "WATCH_TOO_SLOW"
	// noSuchDecision means that the history store has no record with this id.
	noSuchDecision notes.Code = "NO_SUCH_DECISION"
	// notExplained means that a record has no explanation, because its request cannot be decided again.
	notExplained notes.Code = "NOT_EXPLAINED"
	// objectsLeftOut means that a record is shown without its rendered objects, because they are too large.
	objectsLeftOut notes.Code = "OBJECTS_LEFT_OUT"
	// answerDiffers means that this version of umpire would not give the recorded answer.
	// The explanation is of this version's answer.
	answerDiffers notes.Code = "ANSWER_DIFFERS"
)

// The current state.
const (
	// noSuchSubject means that the current state has no answer for the subject that was to be forgotten.
	noSuchSubject notes.Code = "NO_SUCH_SUBJECT"
	// filterHasSpace means that nothing matches, and that a filter starts or ends with a space. Names match exactly.
	filterHasSpace notes.Code = "FILTER_HAS_SPACE"
	// stateNotSetUp means that the server's role in PostgreSQL may not make or use the tables of the current state.
	// The server's log says what to grant. History still works.
	stateNotSetUp notes.Code = "STATE_NOT_SET_UP"
	// stateBehind means that some answers are still queued, or that the records of an older release are
	// still being read. It ends by itself once the store answers.
	stateBehind notes.Code = "STATE_BEHIND"
	// stateDropped means that this server lost answers on their way to the current state.
	// The rows of those subjects are out of date until they are decided again.
	stateDropped notes.Code = "STATE_DROPPED"
	// stateEvicted means that the subjects that were decided longest ago did not fit in `--state-memory-bytes`.
	stateEvicted notes.Code = "STATE_EVICTED"
	// stateRefusalsEvicted means that the oldest refusals did not fit in their part of `--state-memory-bytes`.
	// The summary may not list those subjects as refused.
	stateRefusalsEvicted notes.Code = "STATE_REFUSALS_EVICTED"
	// stateUnknown means that the latest answers of some subjects were too large to keep, so they have no rows.
	stateUnknown notes.Code = "STATE_UNKNOWN"
)
