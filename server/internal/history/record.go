package history

import (
	"bytes"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/secrets"
	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// maxMessageBytes is the largest request or reply that is recorded.
const maxMessageBytes = 2 << 20

// Call is a finished call.
type Call struct {
	Kind       *decision.Recorded
	Caller     string
	Start, End time.Time
	// Reply is nil if Err is not.
	Request, Reply proto.Message
	Err            error
	// Incomplete says that Request lacks some or all of what was sent.
	Incomplete bool
	// Evicted is the value of decision.EvictedHeader.
	Evicted string
	// EncodedRequest and EncodedReply are the messages in binary, so that neither is encoded twice. The caller
	// may set EncodedRequest, and Record may set EncodedReply. Nobody may modify their bytes.
	EncodedRequest, EncodedReply []byte
}

func (c *Call) outcome() string {
	switch {
	case c.Err != nil:
		return decision.Refused
	case c.Kind.Changed(c.Reply):
		return decision.Changed
	}
	return decision.Unchanged
}

// isRoutine reports whether the call has no change, eviction, warning or refusal.
func (c *Call) isRoutine() bool {
	return c.outcome() == decision.Unchanged && len(c.Kind.WarningCodes(c.Reply)) == 0 && c.Evicted == ""
}

func (c *Call) isDryRun() bool {
	req, ok := c.Request.(decision.Request)
	return ok && req.GetDryRun()
}

func (c *Call) subject() string {
	if req, ok := c.Request.(decision.Request); ok {
		return historyfilter.CleanText(req.GetSubject())
	}
	return ""
}

// toAnswer returns what the current state needs of the call, with no stamp yet, or nil if it needs nothing.
// The record is nil if the call is not recorded.
func (c *Call) toAnswer(record *store.Record) (*state.Call, queueKey) {
	subject := c.subject()
	if !state.Counts(c.Kind, subject) {
		return nil, queueKey{}
	}
	answer := &state.Call{Kind: c.Kind, Subject: subject, IsRecorded: record != nil}
	if c.Err != nil {
		refused := refusal.From(c.Err)
		if !state.CountsRefusal(c.Kind, answer.Subject, refused.Code) {
			return nil, queueKey{}
		}
		answer.Refusal = state.RefusalReason(refused)
		return answer, queueKey{subject: answer.Subject, kind: c.Kind.Name, isRefusal: true}
	}
	if record != nil && record.Reply != nil {
		answer.Reply = record.Reply
	} else {
		reply, _ := c.Kind.OmitRendered(c.Reply, 0)
		data, err := wire.Encode(reply)
		answer.Reply, answer.IsReplyMissing = data, err != nil
	}
	return answer, queueKeyOf(answer, c.Reply)
}

// clusters lists the clusters by which the call's record is found.
func (c *Call) clusters() []string {
	others := decision.ParseEvicted(c.Evicted)
	if c.Err != nil {
		others = append(others, refusal.From(c.Err).Clusters...)
	}
	return historyfilter.Clusters(c.Kind, c.Request, c.Reply, others...)
}

// toRecord makes the call's record, with no id yet.
func (c *Call) toRecord() *store.Record {
	r := &store.Record{
		Kind:       c.Kind.Name,
		Subject:    c.subject(),
		Caller:     historyfilter.CleanText(c.Caller),
		Version:    version.String(),
		Outcome:    c.outcome(),
		Duration:   c.End.Sub(c.Start),
		Incomplete: c.Incomplete,
		Clusters:   c.clusters(),
		Warnings:   c.Kind.WarningCodes(c.Reply),
		Answer:     c.Kind.Digest(c.Reply),
	}
	reply, digest := c.Kind.OmitRendered(c.Reply, store.MaxSmallBytes)
	request, reply := c.maskedMessages(reply, r)
	if c.Err != nil {
		refused := refusal.From(c.Err).AsMessage()
		if r.Masked {
			secrets.MaskRefusal(refused)
		}
		r.Code = refused.GetCode()
		r.Error = encode(refused, r)
	}
	// If a field is sent twice, decoding drops one value. Masking never saw that value, but the caller's bytes have it.
	if c.EncodedRequest != nil && len(c.EncodedRequest) <= maxMessageBytes && !c.Kind.HoldsObjects && !c.Incomplete {
		r.Request = bytes.Clone(c.EncodedRequest) // it may be a small part of a batch's buffer
	} else {
		r.Request = encode(request, r)
	}
	r.Reply = encode(reply, r)
	switch {
	case digest != "":
		// The digest of a Secret would help to guess its values.
		if !r.Masked && !r.Incomplete {
			r.RenderedDigest = digest
		}
		// A reader that does not know the digest then skips the record, and does not report another answer.
		r.Incomplete = true
	case !r.Masked:
		c.EncodedReply = r.Reply
	}
	return r
}

// maskedMessages returns what is safe to store of the request and the reply.
// It marks the record as masked or incomplete if it leaves something out.
func (c *Call) maskedMessages(reply proto.Message, r *store.Record) (_, _ proto.Message) {
	request := c.Request
	if !c.Kind.HoldsObjects {
		return request, reply
	}
	if c.Err != nil && c.hasUndecodedFields() {
		// Those fields cannot be searched for Secrets.
		r.Masked, r.Incomplete = true, true
		return nil, nil
	}
	if wire.Size(reply) > maxMessageBytes {
		reply = nil // before masking copies it
		r.Incomplete = true
	}
	request, reply, r.Masked = c.Kind.Mask(request, reply)
	return request, reply
}

// hasUndecodedFields reports whether a refused request has fields that could not be decoded, or that are unknown.
func (c *Call) hasUndecodedFields() (found bool) {
	found = c.Incomplete && len(refusal.From(c.Err).Fields) > 0
	if !found && c.Request != nil {
		// Range fails only if the function fails.
		_ = protorange.Range(c.Request.ProtoReflect(), func(path protopath.Values) error {
			found = found || path.Index(-1).Step.Kind() == protopath.UnknownAccessStep
			return nil
		})
	}
	return found
}

// encode marks the record as incomplete if the message cannot be stored.
func encode(m proto.Message, r *store.Record) []byte {
	if m == nil {
		return nil
	}
	data, err := wire.Encode(m)
	if err != nil || len(data) > maxMessageBytes {
		r.Incomplete = true
		return nil
	}
	return data
}
