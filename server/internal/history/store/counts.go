package store

import (
	"time"

	"github.com/umpire/umpire/internal/decision"
)

// MaxRanked is the maximum number of warnings, and of flapping subjects, in Counts.
const MaxRanked = 10

// Counts summarises the records of a time range.
type Counts struct {
	// Buckets has one entry for each step that starts before Until, even if it is empty.
	Buckets []Bucket
	// Warnings is sorted by count, highest first, and then by code. A record counts once for each of its codes.
	Warnings []WarningCount
	// Flapping is sorted by switches, highest first, and then by subject and kind.
	Flapping []Flapping
}

// BucketCount is the number of buckets that Count returns.
func BucketCount(filter Filter, step time.Duration) int {
	return int((filter.Until.Sub(filter.Since)-1)/step) + 1
}

// Bucket counts records by outcome.
type Bucket struct{ Changed, Unchanged, Refused int64 }

// Add counts records that have this outcome.
func (b *Bucket) Add(outcome string, count int64) {
	switch outcome {
	case decision.Changed:
		b.Changed += count
	case decision.Unchanged:
		b.Unchanged += count
	default:
		b.Refused += count
	}
}

// WarningCount is the number of records that have a warning.
type WarningCount struct {
	Code  string
	Count int64
}

// Flapping is a subject and kind whose answer has gone back to an earlier one at least twice: Switches > Answers.
// Only the records that have both a subject and an Answer count.
type Flapping struct {
	Subject, Kind string
	// Switches counts the records whose Answer differs from the one before. Answers counts the distinct answers.
	Switches, Answers int64
}
