package service

import (
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Limits bounds the work that one request can cause. Past one, the request is
// refused with RESOURCE_EXHAUSTED.
type Limits struct {
	// Items is the most entries in any one list or map, such as targets.
	Items int
	// NameBytes is the longest name, key, subject or path.
	NameBytes int
	// Depth is how deep a template or a patch's value may nest.
	Depth int
	// RenderBytes is the most JSON that one request renders, for all its clusters together.
	RenderBytes int
	// RemedyTests bounds clusters × the size of the remedies. Each remedy, match and
	// action counts 1, as does every 32 bytes of their text; explain counts 10 times.
	RemedyTests int
	// BatchRequests is the most requests in a batch.
	BatchRequests int
}

// DefaultLimits returns the limits of a Service made without WithLimits.
func DefaultLimits() Limits {
	return Limits{Items: 20_000, NameBytes: 1024, Depth: 100, RenderBytes: 64 << 20, RemedyTests: 5_000_000, BatchRequests: 1000}
}

func (l Limits) checkRemedies(req *umpirev1.CalculateRemedyActionsRequest) error {
	const bytesPerTest, explainCost = 32, 10
	var size int64
	count := func(text int) { size += int64(1 + text/bytesPerTest) }
	for _, r := range req.GetRemedies() {
		count(len(r.GetName()) + len(r.GetClusterAffinity().GetLabelSelector()))
		for _, action := range r.GetActions() {
			count(len(action))
		}
		for _, matches := range [...][]*umpirev1.ConditionMatch{r.GetDecisionMatches().GetAnyOf(), r.GetDecisionMatches().GetAllOf()} {
			for _, m := range matches {
				count(len(m.GetConditionType()) + len(m.GetConditionStatus()))
			}
		}
	}
	if req.GetExplain() {
		size *= explainCost
	}
	var clusters int64
	for _, c := range req.GetClusters() {
		clusters += int64(1 + len(c.GetName())/(8*bytesPerTest))
	}
	if tests := size * clusters; tests > int64(l.RemedyTests) {
		return refusal.Limit("max-remedy-tests", int64(l.RemedyTests), "the remedies take %d tests against %d clusters", tests, len(req.GetClusters()))
	}
	return nil
}

// Limits returns the limits in force.
func (s *Service) Limits() Limits { return s.limits }
