package client

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxPartBytes is below a server's default limit on bytes. Each value takes at least two bytes,
// so a part is also within the default limit of 500,000 values.
const maxPartBytes = 1_000_000

// maxPartRenderBytes keeps a part's work far below a call's deadline, so that many callers can take turns on a server.
const maxPartRenderBytes = 2_000_000

// partLimits bounds the part of a batch that goes in one call.
type partLimits struct{ requests, bytes int }

func (c *Client) partLimits() partLimits {
	limits := partLimits{requests: c.local.Limits().BatchRequests, bytes: maxPartBytes}
	if c.conn == nil {
		limits.bytes = math.MaxInt
	}
	return limits
}

// firstPart returns the first requests that fit in one call. A request that is too large is a part of its own.
// A schedule can take most of a call's time, so it ends its part.
func (l *partLimits) firstPart(requests []*umpirev1.DecisionRequest) []*umpirev1.DecisionRequest {
	requests = requests[:min(len(requests), l.requests)]
	if l.bytes == math.MaxInt {
		return requests
	}
	bytes, renderBytes := 0, 0
	for i, request := range requests {
		bytes += bytesInBatch(request)
		renderBytes += estimateRenderBytes(request.GetPlacement())
		if i > 0 && (bytes > l.bytes || renderBytes > maxPartRenderBytes) {
			return requests[:i]
		}
		if request.GetSchedule() != nil {
			return requests[:i+1]
		}
	}
	return requests
}

// halve lowers the limits after a server with lower ones has refused a part of several requests.
func (l *partLimits) halve(part []*umpirev1.DecisionRequest, refused error) {
	if refusal.From(refused).Metadata["limit"] == batch.RequestsFlag {
		l.requests = len(part) / 2
		return
	}
	bytes := 0
	for _, request := range part {
		bytes += bytesInBatch(request)
	}
	l.bytes = bytes / 2
}

func bytesInBatch(request *umpirev1.DecisionRequest) int {
	const tagBytes = 1
	return tagBytes + protowire.SizeBytes(wire.Size(request))
}

// estimateRenderBytes counts one template for each cluster that may be placed. It ignores overrides.
func estimateRenderBytes(req *umpirev1.MergePlacementRequest) int {
	if !req.GetRender() {
		return 0
	}
	spec := req.GetSpec()
	clusters := 0
	for _, stored := range spec.GetPlacements() {
		clusters += len(stored.GetPlacement())
	}
	for _, update := range req.GetSetPlacements() {
		clusters += len(update.GetClusters())
	}
	for _, leader := range req.GetFollow().GetLeaders() {
		clusters += len(leader.GetClusters())
	}
	return clusters * (len(spec.GetTemplateJson()) + wire.Size(spec.GetTemplate()))
}
