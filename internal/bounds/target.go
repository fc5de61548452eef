package bounds

import (
	"fmt"

	"github.com/umpire/umpire/internal/split"
)

// The names of the fields that hold an Amount.
const (
	FieldPin = "replicas"
	FieldMin = "min"
	FieldMax = "max"
)

// Target is the fields of a target that may be percentages.
type Target struct{ Pin, Min, Max Amount }

// Resolve sets the Pin, Min and Max of t. If the scale is elastic, they never conflict.
func (s Scale) Resolve(amounts Target, t *split.Target) {
	t.Pin = s.count(amounts.Pin, roundHalfUp, split.NoPin)
	if s.Elastic && t.Pin != split.NoPin {
		amounts = Target{} // the pin overrides them
	}
	t.Min, t.Max = s.minAndMax(amounts.Min, amounts.Max)
}

func (s Scale) minAndMax(least, most Amount) (floor, ceiling int64) {
	if !s.Elastic {
		return s.count(least, roundHalfUp, 0), s.count(most, roundHalfUp, split.Unbounded)
	}
	floor = s.count(least, roundDown, 0)
	return floor, max(floor, s.count(most, roundUp, split.Unbounded))
}

// Conflict is two fields that cannot both hold. Its text is the cause for Field.
type Conflict struct {
	Field, Other      string
	Value, OtherValue int64
}

// MinConflict returns the conflict between a min and a max, or nil.
func MinConflict(floor, ceiling int64) *Conflict {
	if floor > ceiling {
		return &Conflict{FieldMin, FieldMax, floor, ceiling}
	}
	return nil
}

// PinConflict returns the conflict between a target's pin and its min or max, or nil.
func PinConflict(t *split.Target) *Conflict {
	switch {
	case t.Pin != split.NoPin && t.Pin < t.Min:
		return &Conflict{FieldPin, FieldMin, t.Pin, t.Min}
	case t.Pin > t.Max:
		return &Conflict{FieldPin, FieldMax, t.Pin, t.Max}
	default:
		return nil
	}
}

// Reversed is the same conflict, as a fault of the other field.
func (c *Conflict) Reversed() *Conflict { return &Conflict{c.Other, c.Field, c.OtherValue, c.Value} }

func (c *Conflict) String() string {
	side := "above"
	if c.Value < c.OtherValue {
		side = "below"
	}
	other := c.Other
	if other == FieldPin {
		other = "pin"
	}
	return fmt.Sprintf("is %d, %s the %s of %d", c.Value, side, other, c.OtherValue)
}
