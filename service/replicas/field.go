package replicas

import (
	"math/bits"

	"github.com/umpire/umpire/internal/fieldpath"
)

// field is a field of a target. Each is one bit, so that | makes a set of them.
type field uint

const (
	fieldCurrent field = 1 << iota
	fieldPin
	fieldMin
	fieldMax
	fieldWeight
	fieldCapacity
	fieldLimit
	fieldTier
	fieldReady
	fieldReserved
	fieldUnschedulable
	fieldRecovering
	fieldDomain
)

// fieldNames has the fields' names in the request, in the order of the constants.
var fieldNames = [...]string{
	"current", "replicas", "min", "max", "weight", "capacity", "limit", "tier",
	"ready", "reserved", "unschedulable", "recovering", "domain",
}

var (
	totalPath   = fieldpath.New("replicas")
	targetsPath = fieldpath.New("targets")
)

func (f field) String() string { return fieldNames[bits.TrailingZeros(uint(f))] }

// path is the path of this field in the target at the index.
func (f field) path(index int) fieldpath.Path { return targetsPath.Index(index).Field(f.String()) }
