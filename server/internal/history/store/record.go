package store

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/umpire/umpire/internal/historyfilter"
)

// ID is the nanoseconds since 1970, and then a number that identifies a server.
// Both are big-endian, so ids sort by time.
type ID [12]byte

// NewID makes an id. With server 0, it is the smallest id of its time.
// A time before 1970 or after 2262 becomes the nearer of those limits.
func NewID(t time.Time, server uint32) (id ID) {
	nanos := max(0, t.Sub(time.Unix(0, 0)))
	binary.BigEndian.PutUint64(id[:], uint64(nanos))
	binary.BigEndian.PutUint32(id[8:], server)
	return id
}

// ParseID reads what String writes.
func ParseID(text string) (id ID, ok bool) {
	raw, err := hex.DecodeString(text)
	copy(id[:], raw)
	return id, err == nil && len(raw) == len(id)
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Time is when the id was made.
func (id ID) Time() time.Time { return time.Unix(0, int64(binary.BigEndian.Uint64(id[:]))).UTC() }

// Compare orders ids.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// Record is one decision as it is stored. Text from a caller has passed through historyfilter.CleanText.
type Record struct {
	ID                             ID
	Kind, Subject, Caller, Version string
	// Outcome is one of decision.Outcomes.
	Outcome  string
	Duration time.Duration
	// Code is the gRPC code.
	Code               int32
	Masked, Incomplete bool
	// Clusters and Warnings are in any order, and may repeat.
	Clusters, Warnings []string
	// Answer is a digest of what was decided, used to find flapping subjects. It is 0 if there is none.
	Answer int64
	// Request, Reply and Error are protobuf: the kind's two messages, and a umpire.v1.Refusal. Each may be empty.
	Request, Reply, Error []byte
	// RenderedDigest is set if the record is incomplete only because Reply lacks its rendered objects.
	RenderedDigest string
}

// MaxSmallBytes is the greatest Size of a small record. Larger ones have their own limits in memory and in queues.
const MaxSmallBytes = 8 << 10

// Size estimates the memory that the record uses.
func (r *Record) Size() int {
	const fixedBytes, bytesPerString = 256, 24
	size := fixedBytes + len(r.Subject) + len(r.Caller) + cap(r.Request) + cap(r.Reply) + cap(r.Error)
	size += bytesPerString * len(r.Warnings)
	for _, cluster := range r.Clusters {
		size += bytesPerString + len(cluster)
	}
	return size
}

// Keys returns what a Filter looks at.
func (r *Record) Keys() historyfilter.Keys {
	return historyfilter.Keys{
		Time:     r.ID.Time(),
		Subject:  r.Subject,
		Kind:     r.Kind,
		Caller:   r.Caller,
		Outcome:  r.Outcome,
		Clusters: r.Clusters,
		Warnings: r.Warnings,
	}
}
