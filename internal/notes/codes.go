package notes

// This file has the codes that history reads in a decision's reply.

// Ownership.
const (
	// Unowned means that the claim is granted, because the resource has no holder.
	Unowned Code = "UNOWNED"
)
