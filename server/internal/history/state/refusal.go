package state

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
)

// refusedPrefix begins the kind of a subject's latest refusal. It has its own key, so it changes no row.
// It counts until the subject has a newer answer of the kind that follows the prefix.
const refusedPrefix = "refused "

// refusingCodes leave out a call that was cancelled, was not permitted, or came while the server was stopping.
var refusingCodes = []codes.Code{
	codes.InvalidArgument, codes.FailedPrecondition, codes.ResourceExhausted, codes.Internal,
}

// CountsRefusal reports whether a call that failed with this code belongs in the state.
func CountsRefusal(kind *decision.Recorded, subject string, code codes.Code) bool {
	return kind.Scope == decision.WholeSubject && subject != "" && slices.Contains(refusingCodes, code)
}

// RefusalReason is all that the state keeps of a refusal, because its message may quote a Secret. It is never empty.
func RefusalReason(refused *refusal.Error) string {
	return CleanName(cmp.Or(string(refused.Reason), refused.Code.String()))
}

func (c *Call) refusal() *Answer {
	key := Key{Subject: c.Subject, Kind: c.Kind.Name}
	return c.newAnswer(key).event(key.ofRefusal(), c.Refusal)
}

func (k Key) isRefusal() bool { return strings.HasPrefix(k.Kind, refusedPrefix) }

// ofRefusal turns the key of an answer into that of its refusal, and ofAnswer turns it back.
func (k Key) ofRefusal() Key { return Key{Subject: k.Subject, Kind: refusedPrefix + k.Kind} }

func (k Key) ofAnswer() Key {
	return Key{Subject: k.Subject, Kind: strings.TrimPrefix(k.Kind, refusedPrefix)}
}
