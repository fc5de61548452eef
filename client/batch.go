package client

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// BatchDecide makes up to 1,000 decisions in one call, and gives their results in
// order. A bad request does not make the others fail; see [ErrorOf].
func (c *Client) BatchDecide(
	ctx context.Context, req *umpirev1.BatchDecideRequest,
) (*umpirev1.BatchDecideResponse, error) {
	const method = umpirev1.DecisionService_BatchDecide_FullMethodName
	reply, err := call(ctx, c, method, req, c.local.BatchDecide)
	if err != nil || c.fallback == nil {
		return reply, err
	}
	results := reply.GetResults()
	if retry, indexes := findOverloaded(req.GetRequests(), results); len(indexes) > 0 {
		c.fallback.record(ctx, method, ErrorOf(results[indexes[0]]))
		if retried, err := c.local.BatchDecide(ctx, retry); err == nil {
			replaceResults(results, indexes, proto.CloneOf(retried))
		}
	}
	return reply, nil
}

// findOverloaded returns a batch of the requests that the server was too busy for, and their indexes.
func findOverloaded(
	requests []*umpirev1.DecisionRequest, results []*umpirev1.DecisionResult,
) (retry *umpirev1.BatchDecideRequest, indexes []int) {
	retry = &umpirev1.BatchDecideRequest{}
	for i := range min(len(results), len(requests)) {
		if results[i].GetError().GetReason() == string(refusal.ReasonOverloaded) {
			retry.Requests = append(retry.Requests, requests[i])
			indexes = append(indexes, i)
		}
	}
	return retry, indexes
}

// replaceResults puts the results of a retry at the indexes from findOverloaded.
func replaceResults(results []*umpirev1.DecisionResult, indexes []int, retried *umpirev1.BatchDecideResponse) {
	if len(retried.GetResults()) != len(indexes) {
		return
	}
	for i, result := range retried.GetResults() {
		results[indexes[i]] = result
	}
}

// ErrorOf returns the error that a batch's result holds, as a single call would have returned it, or nil.
func ErrorOf(result *umpirev1.DecisionResult) error {
	if result.GetError() == nil {
		return nil
	}
	return asError(refusal.FromMessage(result.GetError()))
}
