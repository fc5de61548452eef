package secrets

import umpirev1 "github.com/umpire/umpire/proto/umpire/v1"

// These functions name the fields that they keep, so that a field that is added later is masked too.

// maskNotes removes whatever may quote a value from each note that is not nil.
func maskNotes(notes ...*umpirev1.Note) {
	for _, note := range notes {
		if note != nil {
			*note = umpirev1.Note{Code: note.GetCode(), Target: note.GetTarget(), Source: note.GetSource(), Message: Mask}
		}
	}
}

// MaskRefusal removes the cause and the suggestion of each bad field, because they may quote a value.
func MaskRefusal(refused *umpirev1.Refusal) {
	for _, bad := range refused.GetFields() {
		*bad = umpirev1.BadField{Field: bad.GetField(), Code: bad.GetCode(), Description: Mask}
		refused.Message = "the request is invalid" // the message repeats the causes
	}
}
