package history

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/kinds"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// KindPlan is the kind of a plan's record. The others are in package kinds.
const KindPlan = "plan"

const (
	// largestBody is the most of a request, and of a reply, that is recorded.
	largestBody = 2 << 20
	longestName = 1024
)

// Call is a finished call.
type Call struct {
	Kind, Caller string
	Start, End   time.Time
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
	return c.Err == nil && !changed(c.Reply) && len(warningCodes(c.Reply)) == 0
}

func changed(reply proto.Message) bool {
	if plan, ok := reply.(*umpirev1.PlanResponse); ok {
		return slices.ContainsFunc(plan.GetItems(), (*umpirev1.PlanItem).GetChanged)
	}
	decision, ok := reply.(kinds.Reply)
	return ok && kinds.Changed(decision)
}

func warningCodes(reply proto.Message) (codes []string) {
	if warned, ok := reply.(interface{ GetWarnings() []*umpirev1.Note }); ok {
		for _, w := range warned.GetWarnings() {
			if n := len(codes); n == 0 || codes[n-1] != w.GetCode() {
				codes = append(codes, w.GetCode())
			}
		}
	}
	if plan, ok := reply.(*umpirev1.PlanResponse); ok {
		// A plan's faults are in its reply, and must not look routine.
		for _, e := range plan.GetErrors() {
			codes = append(codes, e.GetCode())
		}
		if plan.GetFailed() {
			codes = append(codes, "PLAN_FAILED")
		}
		return sets.Of(codes)
	}
	return codes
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
		Kind: c.Kind, Caller: storable(c.Caller), Version: version.String(), Duration: c.End.Sub(c.Start),
		Outcome: store.Unchanged, Incomplete: c.Unread, Warnings: warningCodes(c.Reply),
	}
	if named, ok := c.Request.(interface{ GetSubject() string }); ok {
		r.Subject = storable(named.GetSubject())
	}
	if changed(c.Reply) {
		r.Outcome = store.Changed
	}
	r.Clusters, r.Answer = clustersOf(c.Request, c.Reply), digest(c.Reply)

	request, reply := c.Request, c.Reply
	holdsObjects := c.Kind == kinds.Placement.Name || c.Kind == KindPlan
	placed, _ := reply.(*umpirev1.MergePlacementResponse)
	if (c.Kind == KindPlan || len(placed.GetRendered()) > 0) && proto.Size(reply) > largestBody {
		reply, r.Incomplete = nil, true // before masking would copy it
	}
	request, reply, r.Masked = secrets.MaskCall(request, reply)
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
	return slices.ContainsFunc(refused.GetFields(), func(f *umpirev1.BadField) bool { return strings.Contains(f.GetField(), "#") })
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
