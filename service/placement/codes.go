package placement

import "github.com/umpire/umpire/internal/notes"

// Placement.
const (
	// codePlaced means that at least one controller places the object on the cluster.
	codePlaced notes.Code = "PLACED"
	// codeRemoved means that the object leaves the cluster, because the last controller that placed it there stops.
	codeRemoved notes.Code = "REMOVED"
	// codeUnknownCluster means that a controller chose a cluster that is not in `knownClusters`, so it is left out.
	codeUnknownCluster notes.Code = "UNKNOWN_CLUSTER"
	// codePatched means that a controller's patches are applied for the cluster.
	codePatched notes.Code = "PATCHED"
	// codeOverwritten means that one controller's patch overwrites another's on the cluster.
	codeOverwritten notes.Code = "OVERWRITTEN"

	// codePatchFailed means that a patch is malformed or cannot be applied, so the cluster gets no object.
	codePatchFailed notes.Code = "PATCH_FAILED"

	// codeReplaceAddsKey means that a `replace` found nothing to replace and added the key. This is often a typo.
	codeReplaceAddsKey notes.Code = "REPLACE_ADDS_KEY"
	// codeAddErasesKeys means that an `add` replaced a whole map and erased other keys.
	// The suggestion is the path that adds one key.
	codeAddErasesKeys notes.Code = "ADD_ERASES_KEYS"
	// codeOverrideNotPlaced means that a controller has overrides for a cluster that is not placed.
	codeOverrideNotPlaced notes.Code = "OVERRIDE_NOT_PLACED"
	// codeLeaderMissing means that `spec.follows` names a leader that is not in `follow.leaders`.
	codeLeaderMissing notes.Code = "LEADER_MISSING"
	// codeMetadataNotText means that the value of a label or an annotation in the template is not a string.
	codeMetadataNotText notes.Code = "METADATA_NOT_TEXT"
)
