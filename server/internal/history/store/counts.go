package store

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// MaxRanked is the maximum number of warnings, and of flapping subjects, in Counts.
const MaxRanked = 10

// Counts summarises the records of a time range. A store sets three of its fields:
//
//   - Buckets has one entry for each step that starts before Until, even if it is empty.
//   - Warnings is sorted by count, highest first, and then by code. A record counts once for each of its codes.
//   - Flapping is sorted by switches, highest first, and then by subject and kind. It has each subject and kind whose
//     answer has gone back to an earlier one at least twice, which means more switches than distinct answers.
//     Only the records that have both a subject and an Answer count.
type Counts = umpirev1.CountDecisionsResponse

// BucketCount is the number of buckets that Count returns.
func BucketCount(filter Filter, step time.Duration) int {
	return int((filter.Until.Sub(filter.Since)-1)/step) + 1
}

// NewBuckets returns the buckets of a time range, with nothing counted yet.
func NewBuckets(filter Filter, step time.Duration) (buckets []*umpirev1.Bucket) {
	for i := range BucketCount(filter, step) {
		start := filter.Since.Add(time.Duration(i) * step)
		buckets = append(buckets, &umpirev1.Bucket{Start: timestamppb.New(start)})
	}
	return buckets
}

// AddToBucket counts records that have this outcome.
func AddToBucket(b *umpirev1.Bucket, outcome string, count int64) {
	switch outcome {
	case decision.Changed:
		b.Changed += count
	case decision.Unchanged:
		b.Unchanged += count
	default:
		b.Refused += count
	}
}
