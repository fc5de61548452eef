package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Count implements Store.
func (m *Memory) Count(_ context.Context, filter Filter, step time.Duration) (*Counts, error) {
	m.mu.RLock()
	since := NewID(filter.Since, 0)
	// The copies keep counting from blocking the writer.
	small, large := slices.Clone(m.small.from(since)), slices.Clone(m.large.from(since))
	m.mu.RUnlock()

	records := slices.Collect(oldestFirst(small, large))
	records = slices.DeleteFunc(records, func(r *Record) bool { return !filter.Matches(r.Keys()) })
	buckets := NewBuckets(filter, step)
	for _, r := range records {
		AddToBucket(buckets[r.ID.Time().Sub(filter.Since)/step], r.Outcome, 1)
	}
	return &Counts{Buckets: buckets, Warnings: rankWarnings(records), Flapping: rankFlapping(records)}, nil
}

func rankWarnings(records []*Record) (ranked []*umpirev1.WarningCount) {
	counts := map[string]int64{}
	for _, r := range records {
		for _, code := range sets.Of(r.Warnings) {
			counts[code]++
		}
	}
	for code, count := range counts {
		ranked = append(ranked, &umpirev1.WarningCount{Code: code, Count: count})
	}
	slices.SortFunc(ranked, func(a, b *umpirev1.WarningCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Code, b.Code))
	})
	return ranked[:min(len(ranked), MaxRanked)]
}

func rankFlapping(records []*Record) (ranked []*umpirev1.Flapping) {
	type key struct{ subject, kind string }
	answersOf := map[key][]int64{}
	for _, r := range records {
		if r.Subject != "" && r.Answer != 0 {
			k := key{r.Subject, r.Kind}
			answersOf[k] = append(answersOf[k], r.Answer)
		}
	}
	for k, answers := range answersOf {
		answers = slices.Compact(answers)
		switches := len(answers) - 1
		slices.Sort(answers)
		if distinct := len(slices.Compact(answers)); switches > distinct {
			ranked = append(ranked,
				&umpirev1.Flapping{Subject: k.subject, Kind: k.kind, Switches: int64(switches), Answers: int64(distinct)})
		}
	}
	slices.SortFunc(ranked, func(a, b *umpirev1.Flapping) int {
		return cmp.Or(cmp.Compare(b.Switches, a.Switches), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Kind, b.Kind))
	})
	return ranked[:min(len(ranked), MaxRanked)]
}
