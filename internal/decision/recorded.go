package decision

import (
	"path"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Identity is the names of a decision or a plan.
type Identity struct {
	// Name is its command, its field in a batch, and its label in metrics and history.
	Name string
	// Method is its full gRPC name.
	Method string
	// Route is its REST path.
	Route string
}

// RPC is the method's name without its service.
func (i Identity) RPC() string { return path.Base(i.Method) }

// recordedDescriptor is everything that history must know about a decision or a plan.
// The reply is nil for a call that was refused.
type recordedDescriptor[Req Request, Rep proto.Message] interface {
	identity() Identity
	// clusters lists, in a new slice, the clusters that the call involves.
	clusters(Req, Rep) []string
	// changed reports whether the reply asks its caller to change anything.
	changed(Rep) bool
	// warningCodes lists the codes that make the reply worth attention.
	warningCodes(Rep) []string
	// summary lists the main parts of the reply, in a few words each.
	summary(Rep) []string
	// digest identifies what the reply decides. History counts its changes to find flapping.
	digest(Rep) digest
	// holdsObjects reports whether the messages can hold Kubernetes objects, and so Secrets.
	holdsObjects() bool
	// mask returns copies of both messages with the values of Secrets masked, or false if there are none.
	mask(Req, Rep) (Req, Rep, bool)
	// clearExplained clears the fields, other than notes, that only explain sets.
	clearExplained(Rep)
	// rendered points to the reply's objects that can be rendered again on every read. It is nil if there are none.
	rendered(Rep) *[]*umpirev1.RenderedObject
	// scope says which earlier answers a reply replaces in the current state.
	scope() Scope
	// effect is what the reply adds to the current state.
	effect(Rep) Effect
}

// Recorded is a kind of call that history records: a decision, or a plan.
// Its functions take a nil reply for a call that was refused. They panic on a message of another kind.
type Recorded struct {
	Identity
	// HoldsObjects says that the messages can hold Kubernetes objects, and so Secrets.
	HoldsObjects bool
	// NewRequest returns an empty request.
	NewRequest func() Request
	// NewReplyMessage returns an empty reply.
	NewReplyMessage func() proto.Message
	// Clusters lists, in a new slice, the clusters that a call involves.
	Clusters func(req, reply proto.Message) []string
	// Changed reports whether a reply asks its caller to change anything.
	Changed func(reply proto.Message) bool
	// WarningCodes lists the codes that make a reply worth attention. A code may repeat.
	WarningCodes func(reply proto.Message) []string
	// Summary describes a reply in one line.
	Summary func(reply proto.Message) string
	// Digest is a hash of what a reply decides. It ignores the order of the parts and the state before.
	// It is 0 if there is nothing to compare. It is stored, so the way that it is computed must not change.
	Digest func(reply proto.Message) int64
	// Mask returns both messages with the values of Secrets masked. It does not modify them.
	Mask func(req, reply proto.Message) (_, _ proto.Message, masked bool)
	// ClearExplained clears the fields of a reply, other than notes, that only explain sets.
	ClearExplained func(reply proto.Message)
	// OmitRendered returns a shallow copy of a reply without its rendered objects, and a digest of them.
	// If they take no more than keepBytes, it returns the reply itself and "".
	OmitRendered func(reply proto.Message, keepBytes int) (_ proto.Message, digest string)
	// RestoreRendered gives a reply the rendered objects of another.
	RestoreRendered func(reply, from proto.Message)
	// Scope says which earlier answers a reply replaces in the current state.
	Scope Scope
	// Effect is what a reply adds to the current state. It shares memory with the reply.
	Effect func(reply proto.Message) Effect
}

func defineRecorded[Req Request, Rep proto.Message](d recordedDescriptor[Req, Rep]) Recorded {
	return Recorded{
		Identity:        d.identity(),
		HoldsObjects:    d.holdsObjects(),
		Scope:           d.scope(),
		Effect:          func(reply proto.Message) Effect { return d.effect(as[Rep](reply)) },
		NewRequest:      func() Request { return newMessage[Req]() },
		NewReplyMessage: func() proto.Message { return newMessage[Rep]() },
		Clusters:        func(req, reply proto.Message) []string { return d.clusters(as[Req](req), as[Rep](reply)) },
		Changed:         func(reply proto.Message) bool { return d.changed(as[Rep](reply)) },
		WarningCodes:    func(reply proto.Message) []string { return d.warningCodes(as[Rep](reply)) },
		ClearExplained:  func(reply proto.Message) { d.clearExplained(as[Rep](reply)) },
		OmitRendered: func(reply proto.Message, keepBytes int) (proto.Message, string) {
			return omitRendered(d, reply, keepBytes)
		},
		RestoreRendered: func(reply, from proto.Message) {
			if objects := d.rendered(as[Rep](reply)); objects != nil {
				*objects = *d.rendered(as[Rep](from))
			}
		},
		Summary: func(reply proto.Message) string {
			return prose.List(namesOf(d.summary(as[Rep](reply)), prose.Clip))
		},
		Digest: func(reply proto.Message) int64 {
			if reply == nil {
				return int64(noDigest)
			}
			return int64(d.digest(as[Rep](reply)))
		},
		Mask: func(req, reply proto.Message) (_, _ proto.Message, masked bool) {
			maskedReq, maskedReply, masked := d.mask(as[Req](req), as[Rep](reply))
			switch {
			case !masked:
				return req, reply, false
			case reply == nil:
				return maskedReq, nil, true // maskedReply is a nil pointer, which is not equal to nil
			}
			return maskedReq, maskedReply, true
		},
	}
}

// FindRecorded returns the decision or plan with this name, or nil.
func FindRecorded(name string) *Recorded {
	if name == Plan.Name {
		return &Plan
	}
	if kind := Find(name); kind != nil {
		return &kind.Recorded
	}
	return nil
}

// RecordedNames lists the kinds of record: each decision, and the plan.
func RecordedNames() []string { return append(Names(), Plan.Name) }

// The outcomes of a call, as history and metrics name them.
const (
	Changed   = "changed"
	Unchanged = "unchanged"
	Refused   = "refused"
)

// Outcomes lists every outcome.
var Outcomes = []string{Changed, Unchanged, Refused}

// as converts a message to its concrete type. It turns nil into a nil pointer, which protobuf's getters accept.
func as[M proto.Message](m proto.Message) (typed M) {
	if m != nil {
		typed = m.(M) //nolint:forcetypeassert // a message of another kind is a bug
	}
	return typed
}

func newMessage[M proto.Message]() M {
	var none M
	return as[M](none.ProtoReflect().New().Interface())
}

// codesOf lists the codes of notes. It skips a code that equals the one before it.
func codesOf(notes []*umpirev1.Note) []string {
	var codes []string
	for _, note := range notes {
		if len(codes) == 0 || codes[len(codes)-1] != note.GetCode() {
			codes = append(codes, note.GetCode())
		}
	}
	return codes
}

// digest is a sum over named values, so their order does not matter.
type digest uint64

const (
	// noDigest is for a reply that never counts as flapping.
	noDigest digest = 0
	// emptyDigest is the sum of no values.
	emptyDigest digest = 1
)

// add makes both factors odd, so that their product is never 0.
func (d digest) add(name string, value uint64) digest {
	return d + digest((xxhash.Sum64String(name)|1)*(2*value+1))
}
