package history

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	// largestBody is the most of a request, and of a reply, that is recorded.
	largestBody = 2 << 20
	longestName = 1024
)

// Call is a finished call.
type Call struct {
	Kind       *decision.Recorded
	Caller     string
	Start, End time.Time
	// Reply is nil if Err is not.
	Request, Reply proto.Message
	Err            error
	// Unread says that Request lacks some or all of what was sent.
	Unread bool
	// EncodedRequest, if set, is Request in binary. Record sets EncodedReply likewise
	// if it can, so that neither is encoded twice. Nobody may change them.
	EncodedRequest, EncodedReply []byte
}

// routine reports whether the call brought no change, warning or refusal.
func (c *Call) routine() bool {
	return c.Err == nil && !c.Kind.Changed(c.Reply) && len(c.Kind.WarningCodes(c.Reply)) == 0
}

// mostClusters bounds the names that one refused request can put in the index.
const mostClusters = 20_000

// clusters lists the clusters that a call involves, as a store can hold them.
func (c *Call) clusters() []string {
	clusters := c.Kind.Clusters(c.Request, c.Reply)
	if len(clusters) > mostClusters {
		clusters = slices.Clone(clusters[:mostClusters])
	}
	for i := range clusters {
		clusters[i] = storable(clusters[i])
	}
	return clusters
}

// storable makes a caller's text fit any store.
func storable(s string) string {
	if len(s) <= longestName && strings.IndexByte(s, 0) < 0 && utf8.ValidString(s) {
		return s
	}
	s = strings.ToValidUTF8(strings.ReplaceAll(s[:min(len(s), longestName)], "\x00", "\uFFFD"), "\uFFFD")
	return strings.Clone(strings.ToValidUTF8(s[:min(len(s), longestName)], ""))
}

func (c *Call) record() *store.Record {
	r := &store.Record{
		Kind: c.Kind.Name, Caller: storable(c.Caller), Version: version.String(), Duration: c.End.Sub(c.Start),
		Outcome: store.Unchanged, Incomplete: c.Unread, Warnings: c.Kind.WarningCodes(c.Reply),
	}
	if named, ok := c.Request.(interface{ GetSubject() string }); ok {
		r.Subject = storable(named.GetSubject())
	}
	if c.Kind.Changed(c.Reply) {
		r.Outcome = store.Changed
	}
	r.Clusters, r.Answer = c.clusters(), c.Kind.Digest(c.Reply)

	request, reply := c.Request, c.Reply
	holdsObjects := c.Kind.HoldsObjects
	if holdsObjects && proto.Size(reply) > largestBody {
		reply, r.Incomplete = nil, true // before masking would copy it
	}
	request, reply, r.Masked = c.Kind.Mask(request, reply)
	if c.Err != nil {
		refused := refusal.From(c.Err).AsMessage()
		// What could not be read cannot be searched for Secrets, and an error may quote it.
		if holdsObjects && (r.Masked || c.Unread || hasUnknownField(refused)) && len(refused.GetFields()) > 0 {
			refused.Message, r.Masked = "the request is invalid", true
			for _, field := range refused.GetFields() {
				field.Description = secrets.Mask
			}
			if c.Unread || hasUnknownField(refused) {
				request, r.Incomplete = nil, true
			}
		}
		r.Outcome, r.Code, r.Error, reply = store.Refused, refused.GetCode(), encode(refused, r), nil
	}
	// Decoding drops a field that is sent twice, so objects are stored only as they were searched.
	if c.EncodedRequest != nil && len(c.EncodedRequest) <= largestBody && !holdsObjects && !c.Unread {
		r.Request = bytes.Clone(c.EncodedRequest) // it may be part of a batch's
	} else {
		r.Request = encode(request, r)
	}
	if r.Reply = encode(reply, r); !r.Masked {
		c.EncodedReply = r.Reply
	}
	return r
}

func hasUnknownField(refused *umpirev1.Refusal) bool {
	return slices.ContainsFunc(refused.GetFields(), func(f *umpirev1.BadField) bool { return f.GetCode() == string(refusal.UnknownField) })
}

// encode marks the record incomplete if it cannot keep the message.
func encode(m proto.Message, r *store.Record) []byte {
	if m == nil {
		return nil
	}
	data, err := wire.Encode(m)
	if err != nil || len(data) > largestBody {
		r.Incomplete = true
		return nil
	}
	return data
}
