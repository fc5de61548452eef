package service

import (
	"cmp"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/schedule"
)

// Limits bounds the work that one request can cause. A request that is over a limit
// is refused with RESOURCE_EXHAUSTED.
type Limits struct {
	// Items is the maximum number of entries in one list or map, such as targets.
	Items int
	// NameBytes is the maximum length of a name, key, subject or path.
	NameBytes int
	// Depth is the maximum nesting of a template or of a patch's value.
	Depth int
	// RenderBytes is the maximum size of the JSON that one request renders, for all its clusters together.
	RenderBytes int
	// RemedyTests bounds the number of clusters times the size of the remedies. Each remedy, match and
	// action counts as 1, and so does every 32 bytes of their text. With explain, the total counts 10 times.
	RemedyTests int
	// BatchRequests is the maximum number of requests in a batch.
	BatchRequests int
	// SchedulePairs bounds a schedule's number of workloads times its number of clusters. The targets of a
	// target set, or the different resources that are requested, count instead if there are more of them.
	SchedulePairs int
}

// DefaultLimits returns the limits of a Service that is made without WithLimits.
func DefaultLimits() Limits {
	return Limits{
		Items: 20_000, NameBytes: 1024, Depth: 100, RenderBytes: 64 << 20, RemedyTests: 5_000_000, BatchRequests: 1000,
		SchedulePairs: 2_000_000,
	}
}

// WithLimits replaces the default limits with the fields that are not zero.
func WithLimits(l Limits) Option {
	return func(s *Service) {
		s.limits = Limits{
			Items:         cmp.Or(l.Items, s.limits.Items),
			NameBytes:     cmp.Or(l.NameBytes, s.limits.NameBytes),
			Depth:         cmp.Or(l.Depth, s.limits.Depth),
			RenderBytes:   cmp.Or(l.RenderBytes, s.limits.RenderBytes),
			RemedyTests:   cmp.Or(l.RemedyTests, s.limits.RemedyTests),
			BatchRequests: cmp.Or(l.BatchRequests, s.limits.BatchRequests),
			SchedulePairs: cmp.Or(l.SchedulePairs, s.limits.SchedulePairs),
		}
	}
}

// Limits returns the limits that the Service uses.
func (s *Service) Limits() Limits { return s.limits }

func (l Limits) checkRemedyTests(req *umpirev1.CalculateRemedyActionsRequest) error {
	const clusterNameBytesPerTest, explainFactor = 256, 10
	var clusters, testsPerCluster int64
	for _, cluster := range req.GetClusters() {
		clusters += int64(1 + len(cluster.GetName())/clusterNameBytesPerTest)
	}
	for _, remedy := range req.GetRemedies() {
		testsPerCluster += countTests(remedy)
	}
	tests := clusters * testsPerCluster
	if req.GetExplain() {
		tests *= explainFactor
	}
	if tests > int64(l.RemedyTests) {
		return refusal.Limit("max-remedy-tests", int64(l.RemedyTests),
			"the remedies take %d tests against %d clusters", tests, len(req.GetClusters()))
	}
	return nil
}

// countTests measures the work of testing one remedy against one cluster.
func countTests(remedy *umpirev1.Remedy) int64 {
	const bytesPerTest = 32
	tests := 1 + (len(remedy.GetName())+len(remedy.GetClusterAffinity().GetLabelSelector()))/bytesPerTest
	for _, action := range remedy.GetActions() {
		tests += 1 + len(action)/bytesPerTest
	}
	matches := remedy.GetDecisionMatches()
	for _, list := range [][]*umpirev1.ConditionMatch{matches.GetAnyOf(), matches.GetAllOf()} {
		for _, match := range list {
			tests += 1 + (len(match.GetConditionType())+len(match.GetConditionStatus()))/bytesPerTest
		}
	}
	return int64(tests)
}

func (l Limits) checkSchedule(req *umpirev1.ScheduleFleetRequest) error {
	if pairs := schedule.Size(req); pairs > int64(l.SchedulePairs) {
		return refusal.Limit("max-schedule-pairs", int64(l.SchedulePairs),
			"%d workloads on %d clusters, with their target sets and resources, make %d pairs",
			len(req.GetWorkloads()), len(req.GetClusters()), pairs)
	}
	return nil
}
