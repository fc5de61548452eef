package override

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// overrideApplied means that a rule of an override policy applies to a cluster.
	overrideApplied notes.Code = "OVERRIDE_APPLIED"
	// overrideSkipped means that a cluster does not match the `targetCluster` of a rule of an override policy.
	overrideSkipped notes.Code = "OVERRIDE_SKIPPED"
	// overrideFailed means that an overrider cannot be applied, so a cluster gets no object.
	overrideFailed notes.Code = "OVERRIDE_FAILED"
	// overrideNoEffect means that an overrider changes nothing: because of the resource's kind or an invalid image tag,
	// or because Karmada does not send the field that it sets.
	overrideNoEffect notes.Code = "OVERRIDE_NO_EFFECT"
	// overrideBreaksType means that an overrider gives a field of a built-in kind a value of the wrong type.
	overrideBreaksType notes.Code = "OVERRIDE_BREAKS_TYPE"
	// overrideUnknownField means that an overrider sets a field that the built-in kind does not have.
	overrideUnknownField notes.Code = "OVERRIDE_UNKNOWN_FIELD"
	// overwritten means that an override policy changes a value that an earlier one has set.
	overwritten notes.Code = "OVERWRITTEN"
	// addErasesKeys means that an overrider's `add` replaces a whole map, so the keys that it had are lost.
	addErasesKeys notes.Code = "ADD_ERASES_KEYS"
	// digestDropped means that an image has both a tag and a digest, and Karmada drops the digest when it edits it.
	digestDropped notes.Code = "DIGEST_DROPPED"
	// fieldEmptied means that a `fieldOverrider` has neither `json` nor `yaml`, so Karmada empties the field.
	fieldEmptied notes.Code = "FIELD_EMPTIED"
	// documentsDropped means that a `fieldOverrider` edits several YAML documents, and Karmada keeps only the first.
	documentsDropped notes.Code = "DOCUMENTS_DROPPED"
	// pathNotRooted means that an overrider's path does not start with `/`, so Karmada drops its first part.
	pathNotRooted notes.Code = "PATH_NOT_ROOTED"
)
