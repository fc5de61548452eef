package ownership

import "github.com/umpire/umpire/internal/notes"

// Ownership.
const (
	// codeAlreadyOwner means that the claim is granted, because it is the holder's and no other claim wins.
	codeAlreadyOwner notes.Code = "ALREADY_OWNER"
	// codeLowerTier means that the claim is granted, because its tier is lower than the holder's.
	codeLowerTier notes.Code = "LOWER_TIER"
	// codeStolen means that the claim is granted and replaces the holder, because it is the last under `POLICY_STEAL`.
	codeStolen notes.Code = "STOLEN"
	// codeShared means that the claim is granted, because it only asks to be a co-owner.
	codeShared notes.Code = "SHARED"

	// codeHigherTier means that the claim is refused, because its tier is higher than the winner's.
	codeHigherTier notes.Code = "HIGHER_TIER"
	// codeTie means that the claim is refused, because the holder or an earlier claim has the same tier.
	codeTie notes.Code = "TIE"
	// codeAlreadyOwned means that the claim is refused, because `POLICY_KEEP` keeps the first owner.
	codeAlreadyOwned notes.Code = "ALREADY_OWNED"
	// codeSuperseded means that the claim is refused, because a later claim wins under `POLICY_STEAL`.
	codeSuperseded notes.Code = "SUPERSEDED"
	// codeNotPersisted means that the claim is refused, because it has no uid and an owner reference needs one.
	codeNotPersisted notes.Code = "OWNER_NOT_PERSISTED"
	// codeOtherNamespace means that the claim is refused, because an owner reference cannot point to its namespace.
	codeOtherNamespace notes.Code = "OWNER_IN_OTHER_NAMESPACE"

	// codeNoOwner means that the resource has no holder and no valid exclusive claim.
	codeNoOwner notes.Code = "NO_OWNER"
	// codeHolderStays means that the holder keeps the resource without a claim of its own.
	codeHolderStays notes.Code = "HOLDER_STAYS"

	// codeOwnerDisplaced means that a claim took the resource from its holder under `POLICY_STEAL`.
	codeOwnerDisplaced notes.Code = "OWNER_DISPLACED"
	// codeUnusableTier means that the holder's recorded tier is missing, 0, or not a 32-bit integer.
	codeUnusableTier notes.Code = "UNUSABLE_TIER"
	// codeSeveralControllers means that the resource has more than one controller reference. The first one counts.
	codeSeveralControllers notes.Code = "SEVERAL_CONTROLLERS"
)
