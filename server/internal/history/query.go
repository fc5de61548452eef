package history

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/history/store"
)

// filtered is a request with filters.
type filtered interface {
	proto.Message
	GetSubject() string
	GetSubjectPrefix() string
	GetKind() string
	GetCluster() string
	GetCaller() string
	GetOutcome() string
	GetWarning() string
}

var bounds = wire.Bounds{Items: 1, TextBytes: longestName}

// filterOf refuses a mistyped word, which would otherwise match nothing and look like an answer.
func filterOf(req filtered, bad *refusal.Fields) store.Filter {
	f := store.Filter{
		Subject: storable(req.GetSubject()), SubjectPrefix: storable(req.GetSubjectPrefix()), Kind: req.GetKind(), Outcome: req.GetOutcome(),
		Cluster: storable(req.GetCluster()), Caller: storable(req.GetCaller()), Warning: storable(req.GetWarning()),
	}
	oneOf := func(field, value string, allowed ...string) {
		if value != "" && !slices.Contains(allowed, value) {
			bad.Addf(fieldpath.Parse(field), "unknown value %s; %s", prose.Quote(value), legacy.Suggest(value, allowed))
		}
	}
	oneOf("kind", f.Kind, append(decision.Names(), decision.Plan.Name)...)
	oneOf("outcome", f.Outcome, store.Changed, store.Unchanged, store.Refused)
	span, ok := req.(interface {
		GetSince() *timestamppb.Timestamp
		GetUntil() *timestamppb.Timestamp
	})
	if !ok {
		return f
	}
	read := func(field string, t *timestamppb.Timestamp) time.Time {
		if t == nil {
			return time.Time{}
		}
		if !t.IsValid() {
			bad.Addf(fieldpath.Parse(field), refusal.BadTime)
		}
		return store.NewID(t.AsTime(), 0).Time()
	}
	if f.Since, f.Until = read("since", span.GetSince()), read("until", span.GetUntil()); !f.Until.IsZero() && f.Until.Before(f.Since) {
		bad.Addf(fieldpath.New("until"), "is before since")
	}
	return f
}

// A page token is its format, the last id of the page, and a checksum that ties both to the filters.
const tokenFormat = 1

func pageToken(last store.ID, f store.Filter) string {
	raw := append([]byte{tokenFormat}, last[:]...)
	checksum := xxhash.Sum64(fmt.Appendf(slices.Clone(raw), "%q%d,%d", []string{f.Subject, f.SubjectPrefix, f.Kind, f.Cluster, f.Caller, f.Outcome, f.Warning},
		f.Since.UnixMicro(), f.Until.UnixMicro()))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(raw, uint32(checksum)))
}

func parsePageToken(token string, f store.Filter) (last store.ID, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) == 0 {
		return last, false
	}
	copy(last[:], raw[1:])
	return last, pageToken(last, f) == token
}
