// Package refusal describes a request that gets no answer, and converts that to and from a gRPC status.
package refusal

import (
	"fmt"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/notes"
)

// Error is a request that got no answer, and why.
type Error struct {
	Code codes.Code
	// Reason is empty for an error that is not umpire's own, such as a broken connection.
	Reason   notes.Code
	Message  string
	Fields   []Field
	Metadata map[string]string
	// TooLarge says that the request has too many bytes. HTTP has a separate status for that.
	TooLarge bool
	// RetryAfter is how long the caller should wait before it tries again. It is 0 if the server did not say.
	RetryAfter time.Duration
	// Clusters are those that the request involves, if only deciding it could find them. They go only to history.
	Clusters []string
}

func (e *Error) Error() string { return e.Message }

// Insufficient refuses a valid request that the targets have too little room for.
func Insufficient(missing int64, format string, args ...any) *Error {
	return &Error{
		Code: codes.FailedPrecondition, Reason: ReasonInsufficient, Message: fmt.Sprintf(format, args...),
		Metadata: map[string]string{"missing": fmt.Sprint(missing)},
	}
}

// Limit refuses a request that is over a limit. The flag is the name of the server's flag for it.
func Limit(flag string, limit int64, format string, args ...any) *Error {
	return &Error{
		Code: codes.ResourceExhausted, Reason: ReasonLimit,
		Message:  fmt.Sprintf("%s; the limit %s is %d", fmt.Sprintf(format, args...), flag, limit),
		Metadata: map[string]string{"limit": flag, "value": fmt.Sprint(limit)},
	}
}

// TooLarge refuses a request that has more bytes than a limit allows.
func TooLarge(flag string, limit int64) *Error {
	refused := Limit(flag, limit, "the request is too large")
	refused.TooLarge = true
	return refused
}
