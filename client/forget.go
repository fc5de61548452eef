package client

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// ForgetSubject removes a subject from the servers' current state, until it is decided again.
// Call it when a workload is deleted. The subject's records stay.
//
// It succeeds if there is nothing to remove: in process, if history is off, or if the state does not have
// the subject. So it is safe to repeat. It has no fallback, and gives [ErrUnavailable] during an outage.
func (c *Client) ForgetSubject(ctx context.Context, subject string) (err error) {
	const method = umpirev1.StateService_ForgetSubject_FullMethodName
	ctx, endSpan := c.startSpan(ctx, method)
	defer func() { endSpan(err) }()
	if subject == "" {
		return asError(refusal.Invalid(fieldpath.New("subject"), "is required"))
	}
	if c.conn == nil {
		return nil
	}
	if c.fallback != nil {
		if cause := c.fallback.outage.Load(); cause != nil {
			return *cause
		}
	}
	req := &umpirev1.ForgetSubjectRequest{Subject: subject}
	err = c.invoke(ctx, c.timeout, method, req, &umpirev1.ForgetSubjectResponse{})
	if code := status.Code(err); code == codes.NotFound || code == codes.FailedPrecondition {
		return nil
	}
	return err
}
