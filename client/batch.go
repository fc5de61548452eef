package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const batchMethod = umpirev1.DecisionService_BatchDecide_FullMethodName

var errResultCount = &refusal.Error{Code: codes.Internal, Message: "the server did not answer each request once"}

// BatchDecide makes any number of decisions, and gives their results in order.
// A bad request does not make the others fail; see [ErrorOf].
//
// A batch that is too large for one call is sent in parts, one after the other.
// Each part has the client's timeout, which starts again whenever a server decides some of its requests.
// If no server answers a part, the whole batch fails.
func (c *Client) BatchDecide(
	ctx context.Context, req *umpirev1.BatchDecideRequest,
) (*umpirev1.BatchDecideResponse, error) {
	if len(req.ProtoReflect().GetUnknown()) > 0 {
		return nil, asError(batch.ErrMalformed)
	}
	ctx = c.reserveFallbackTime(ctx)
	requests := req.GetRequests()
	reply := &umpirev1.BatchDecideResponse{}
	limits := c.partLimits()
	for {
		part := limits.firstPart(requests[len(reply.GetResults()):])
		results, err := c.decidePart(ctx, part)
		switch {
		case errors.Is(err, ErrLimit) && len(part) > 1:
			limits.halve(part, err)
			continue
		case errors.Is(err, ErrLimit) && len(part) == 1:
			refused := &umpirev1.DecisionResult_Error{Error: refusal.From(err).AsMessage()}
			results = []*umpirev1.DecisionResult{{Result: refused}}
		case errors.Is(err, ErrInvalid):
			return nil, asError(cmp.Or(findBadField(req), err)) // the error's paths count from the start of the part
		case err != nil:
			return nil, err
		}
		reply.Results = append(reply.Results, results...)
		if len(reply.GetResults()) == len(requests) {
			return reply, nil
		}
	}
}

// decidePart makes one call. If the replies are too large together, it gives only the first results.
func (c *Client) decidePart(
	ctx context.Context, requests []*umpirev1.DecisionRequest,
) ([]*umpirev1.DecisionResult, error) {
	deadline := time.Now().Add(c.serverTimeout(ctx))
	reply, err := call(ctx, c, batchMethod, &umpirev1.BatchDecideRequest{Requests: requests}, c.local.BatchDecide)
	if err != nil {
		return nil, err
	}
	return c.completePart(ctx, deadline, requests, reply.GetResults())
}

// completePart decides the requests that a server has shed: on a server while it makes progress, and then with
// the fallback. If that fails, they keep their errors. It leaves out the results that must be asked for again.
func (c *Client) completePart(
	ctx context.Context, deadline time.Time, requests []*umpirev1.DecisionRequest, results []*umpirev1.DecisionResult,
) ([]*umpirev1.DecisionResult, error) {
	if len(results) != len(requests) {
		return nil, asError(errResultCount)
	}
	shed := findShed(requests, results)
	if len(shed.results) > 0 && len(shed.results) == len(requests) {
		shed = c.retryShed(ctx, deadline, shed)
	}
	// A server sheds the rest of a part that it cannot finish in time. So each step forward renews the timeout.
	for before := len(requests); len(shed.results) > 0 && len(shed.results) < before; {
		before = len(shed.results)
		shed = c.retryShed(ctx, time.Now().Add(c.serverTimeout(ctx)), shed)
	}
	if len(shed.results) > 0 && c.fallback != nil && ctx.Err() == nil {
		c.fallback.record(ctx, batchMethod, ErrorOf(*shed.results[0]))
		if reply, err := c.local.BatchDecide(ctx, shed.batch); err == nil {
			shed.update(proto.CloneOf(reply))
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, asError(ctx.Err())
	}
	return results[:batch.Decided(results)], nil
}

// retryShed asks again until a request is decided, or until the deadline. It returns those that are still shed.
func (c *Client) retryShed(ctx context.Context, deadline time.Time, shed shedRequests) shedRequests {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	backoff := c.conn.NewBackoff()
	for before := len(shed.results); len(shed.results) == before && backoff.Wait(ctx, 0); {
		reply := &umpirev1.BatchDecideResponse{}
		if err := c.conn.Invoke(ctx, batchMethod, shed.batch, reply); err != nil {
			break
		}
		shed = shed.update(reply)
	}
	return shed
}

// shedRequests is the requests of a batch that a server was too busy for.
type shedRequests struct {
	batch *umpirev1.BatchDecideRequest
	// results points to the place of each one's result.
	results []**umpirev1.DecisionResult
}

func findShed(requests []*umpirev1.DecisionRequest, results []*umpirev1.DecisionResult) shedRequests {
	shed := shedRequests{batch: &umpirev1.BatchDecideRequest{}}
	for i, request := range requests {
		shed.addIfShed(request, &results[i])
	}
	return shed
}

func (s *shedRequests) addIfShed(request *umpirev1.DecisionRequest, result **umpirev1.DecisionResult) {
	if (*result).GetError().GetReason() == string(refusal.ReasonOverloaded) {
		s.batch.Requests = append(s.batch.Requests, request)
		s.results = append(s.results, result)
	}
}

// update stores the results of a retry, and returns the requests that were shed again.
func (s *shedRequests) update(reply *umpirev1.BatchDecideResponse) shedRequests {
	if len(reply.GetResults()) != len(s.results) {
		return *s
	}
	again := shedRequests{batch: &umpirev1.BatchDecideRequest{}}
	for i, result := range reply.GetResults() {
		*s.results[i] = result
		again.addIfShed(s.batch.GetRequests()[i], s.results[i])
	}
	return again
}

// ErrorOf returns the error that a batch's result holds, as a single call would have returned it, or nil.
func ErrorOf(result *umpirev1.DecisionResult) error {
	if result.GetError() == nil {
		return nil
	}
	return asError(refusal.FromMessage(result.GetError()))
}
