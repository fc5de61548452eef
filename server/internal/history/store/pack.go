package store

import (
	"slices"
	"strings"
)

// packedRecords is the most records that share their memory. That memory is freed when the last of them is evicted,
// so the store holds at most this many small records beyond its limit.
const packedRecords = 64

// pack returns the records, with the small ones replaced by copies that share a few allocations.
//
// A new record is about ten small objects, which lie among the garbage of its call. The garbage collector visits each
// of them in every cycle, and for a full store that was a fifth of the cost of a decision in a batch.
func pack(records []*Record) []*Record {
	packed := slices.Clone(records)
	for chunk := range slices.Chunk(packed, packedRecords) {
		a := newArena(chunk)
		for i, r := range chunk {
			if r.Size() <= MaxSmallBytes {
				chunk[i] = a.copyRecord(r)
			}
		}
	}
	return packed
}

// arena has room for the copies of some records.
type arena struct {
	records []Record
	names   []string
	text    strings.Builder
	data    []byte
}

func newArena(records []*Record) *arena {
	var count, names, textBytes, dataBytes int
	for _, r := range records {
		if r.Size() > MaxSmallBytes {
			continue
		}
		count++
		names += len(r.Clusters)
		textBytes += len(r.Subject)
		for _, cluster := range r.Clusters {
			textBytes += len(cluster)
		}
		dataBytes += len(r.Request) + len(r.Reply)
	}
	a := &arena{records: make([]Record, 0, count), names: make([]string, 0, names), data: make([]byte, 0, dataBytes)}
	a.text.Grow(textBytes)
	return a
}

// copyRecord leaves the fields that are rare or already shared where they are.
func (a *arena) copyRecord(r *Record) *Record {
	c := &appendPart(&a.records, *r)[0]
	c.Subject = a.copyText(r.Subject)
	c.Request = appendPart(&a.data, r.Request...)
	c.Reply = appendPart(&a.data, r.Reply...)
	c.Clusters = appendPart(&a.names, r.Clusters...)
	for i, cluster := range c.Clusters {
		c.Clusters[i] = a.copyText(cluster)
	}
	return c
}

func (a *arena) copyText(text string) string {
	start := a.text.Len()
	a.text.WriteString(text)
	return a.text.String()[start:]
}

// appendPart appends items to all, and returns the new part. It has no spare capacity to grow into the next part.
func appendPart[T any](all *[]T, items ...T) []T {
	if len(items) == 0 {
		return items
	}
	start := len(*all)
	*all = append(*all, items...)
	return slices.Clip((*all)[start:])
}
