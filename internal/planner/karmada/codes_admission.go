package karmada

import "github.com/umpire/umpire/internal/notes"

// Karmada plans.
const (
	// policyFieldUnusable means that Karmada accepts a field of a policy or a Remedy, but cannot use it.
	// For example, an invalid label selector matches nothing.
	policyFieldUnusable notes.Code = "POLICY_FIELD_UNUSABLE"
)
