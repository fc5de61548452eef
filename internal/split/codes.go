package split

import "github.com/umpire/umpire/internal/notes"

// Splitting replicas.
const (
	// FieldIgnored means that a target sets a field that the strategy does not read.
	// The note's target is the field's name, and its field is the first place that sets it.
	FieldIgnored notes.Code = "FIELD_IGNORED"
	// Unplaced means that the targets get fewer replicas than the total.
	Unplaced notes.Code = "UNPLACED"

	// codeShare means that the target gets its share by weight or by capacity.
	codeShare notes.Code = "SHARE"
	// codePinned means that the target gets the number of replicas that it is pinned to.
	codePinned notes.Code = "PINNED"
	// codeAtFloor means that the target gets exactly its floor.
	codeAtFloor notes.Code = "AT_FLOOR"
	// codeAtCeiling means that the target's max, capacity or limit lets it take no more.
	codeAtCeiling notes.Code = "AT_CEILING"
	// codeDraining means that the target has weight 0, so `balanced` moves replicas away from it.
	codeDraining notes.Code = "DRAINING"
	// codeTierNotReached means that the target gets nothing, because lower tiers take every replica.
	codeTierNotReached notes.Code = "TIER_NOT_REACHED"
	// codeMoveBudget means that `maxMoves` keeps the target from reaching its best count in this step.
	codeMoveBudget notes.Code = "MOVE_BUDGET"

	// codeDomainShare means that the target gets its share of what its domain gets by weight.
	codeDomainShare notes.Code = "DOMAIN_SHARE"
	// codeDomainAtFloor means that the target gets its share of its domain's floor.
	codeDomainAtFloor notes.Code = "DOMAIN_AT_FLOOR"
	// codeDomainAtCeiling means that the target gets its share of its domain's ceiling.
	codeDomainAtCeiling notes.Code = "DOMAIN_AT_CEILING"
	// codeSurvivalLimit means that the target gets its share of the most that `survive` lets one domain have.
	codeSurvivalLimit notes.Code = "SURVIVAL_LIMIT"
	// codeWorstLoss means that no loss leaves fewer replicas than that of the domain that is the note's target.
	codeWorstLoss notes.Code = "WORST_LOSS"
	// codeSurplusNeeded means that `survive` needs more replicas than the total. The note says why fewer would not do.
	codeSurplusNeeded notes.Code = "SURPLUS_NEEDED"
	// codeFloorsAboveTotal means that the floors add up to more than the total, so `elastic` makes them ceilings.
	codeFloorsAboveTotal notes.Code = "FLOORS_ABOVE_TOTAL"

	// codeEqualShare means that `even` gives the target an equal share.
	codeEqualShare notes.Code = "EQUAL_SHARE"
	// codeOddReplica means that `even` gives the target an equal share and one replica of the remainder.
	codeOddReplica notes.Code = "ODD_REPLICA"
	// codeAtMin means that the target gets its min or keeps its ready pods, and no replicas are left to add.
	codeAtMin notes.Code = "AT_MIN"
	// codeAtMax means that the target is filled to its max.
	codeAtMax notes.Code = "AT_MAX"
	// codeTakesRest means that the target is the first with room, so it gets all remaining replicas.
	codeTakesRest notes.Code = "TAKES_REST"
	// codeRanOut means that other targets take the replicas first, so the target gets none, or less than its floor.
	codeRanOut notes.Code = "RAN_OUT"
	// codeUnschedulable means that the target cannot schedule pods, so `adaptive` sends it no new ones.
	codeUnschedulable notes.Code = "UNSCHEDULABLE"
	// codeReserved means that the target keeps pods that cannot run, and later targets may run replacements.
	codeReserved notes.Code = "RESERVED"

	// codeDuplicated means that `duplicate` gives the target the whole total.
	codeDuplicated notes.Code = "DUPLICATED"
	// codeNoWeight means that `staticWeight` gives the target nothing, because its weight is 0.
	codeNoWeight notes.Code = "NO_WEIGHT"
	// codeNoRoom means that the target gains nothing, because it has no room or, when scaling down, no replicas.
	codeNoRoom notes.Code = "NO_ROOM"
	// codeNotNeeded means that `aggregated` can place every replica without adding any to this target.
	codeNotNeeded notes.Code = "NOT_NEEDED"
	// codeUnchanged means that the current replicas already add up to the total, so the target keeps its count.
	codeUnchanged notes.Code = "UNCHANGED"

	// codeDisruptionAvoided means that `avoidDisruption` keeps the target from reaching its share.
	codeDisruptionAvoided notes.Code = "DISRUPTION_AVOIDED"
	// codeOverflow means that `preference` gives the target replicas above its capacity, in case room appears.
	codeOverflow notes.Code = "OVERFLOW"
)
