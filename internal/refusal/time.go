package refusal

import "google.golang.org/protobuf/types/known/timestamppb"

// BadTime is the cause given for a timestamp that fails ValidTime.
const BadTime = "must be a time between the years 1 and 9999"

// ValidTime reports whether a timestamp is absent, or one that JSON can carry.
func ValidTime(t *timestamppb.Timestamp) bool { return t == nil || t.IsValid() }
