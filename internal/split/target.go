package split

import "fmt"

const (
	// Unbounded is a Max, Capacity or Limit that restricts nothing.
	// It is above every count, but small enough to add up over all targets.
	Unbounded = 1 << 32
	// NoPin is the Pin of a target that is not pinned.
	NoPin = -1
)

// Target is a place that can run replicas. Each Strategy says which fields it reads.
// A count is from 0 to math.MaxInt32. Zero is a real bound and a real pin, so start from NewTarget.
type Target struct {
	Name string
	// Domain names what fails together with it. If it is empty, the domain has the target's name.
	Domain string
	// Current is how many replicas it has now.
	Current int64
	// Pin is the exact number of replicas that it should get.
	Pin int64
	// Min is not above Max.
	Min, Max int64
	// Capacity is how many replicas fit there, including Current.
	Capacity int64
	// Limit is an upper bound. Unlike with Capacity, the replicas that it cuts off never become overflow.
	Limit int64
	// Weight is its relative share, from 0 to math.MaxInt64.
	Weight int64
	// Tier orders the targets: a lower tier fills first.
	Tier int32
	// Ready counts its ready pods, and Reserved counts the pods that are stuck there and kept.
	Ready, Reserved int32
	// Unschedulable says that it cannot schedule pods now, and Recovering that it is starting to again.
	Unschedulable, Recovering bool
}

// NewTarget returns a target with weight 1, no pin and no bounds.
func NewTarget(name string) Target {
	return Target{Name: name, Pin: NoPin, Max: Unbounded, Capacity: Unbounded, Limit: Unbounded, Weight: 1}
}

// Bounds returns the fewest and the most replicas that the target should get.
// The floor is lowered to the ceiling if it is above it.
func (t *Target) Bounds() (floor, ceiling int64) {
	floor = t.Min
	ceiling = min(t.Max, t.Capacity, t.Limit)
	if t.Pin != NoPin {
		floor = t.Pin
		ceiling = min(t.Pin, ceiling)
	}
	return min(floor, ceiling), ceiling
}

// DescribeCeiling names the field that sets the target's ceiling, as in "its capacity is 4".
func (t *Target) DescribeCeiling() string {
	switch _, ceiling := t.Bounds(); ceiling {
	case t.Capacity:
		return fmt.Sprintf("its capacity is %d", ceiling)
	case t.Limit:
		return fmt.Sprintf("its limit is %d", ceiling)
	case t.Pin:
		return fmt.Sprintf("it is pinned to %d", ceiling)
	default:
		return fmt.Sprintf("its max is %d", ceiling)
	}
}
