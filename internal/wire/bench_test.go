package wire_test

import (
	"testing"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func BenchmarkInspectASmallRemedyRequest(b *testing.B) {
	const text = `{"subject": "cluster/east", "remedies": [
		{"name": "dns", "actions": ["TrafficControl"], "clusterAffinity": {"clusterNames": ["east", "west"]},
		 "decisionMatches": {"anyOf": [{"conditionType": "DNSReady", "conditionStatus": "False"}]}},
		{"name": "down", "actions": ["Drain"],
		 "decisionMatches": {"anyOf": [{"conditionType": "Ready", "conditionStatus": "False"}]}}],
		"clusters": [{"name": "east", "labels": {"region": "us"}, "currentActions": ["Drain"],
		 "conditions": [{"type": "Ready", "status": "True"}, {"type": "DNSReady", "status": "False"}]}]}`
	req := &umpirev1.CalculateRemedyActionsRequest{}
	must(b, wire.DecodeJSON([]byte(text), req))
	b.ReportAllocs()
	for b.Loop() {
		if err := wire.Inspect(req, wire.Bounds{Items: 100, TextBytes: 100}); err != nil {
			b.Fatal(err)
		}
	}
}
