package schedule

import (
	"testing"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
)

func TestReplyHasTargetsAndRoom(t *testing.T) {
	got, err := Schedule(t.Context(), servicetest.Parse(t, &umpirev1.ScheduleFleetRequest{}, `
		clusters: [{name: east, labels: {region: us}, capacity: {cpu: "8", memory: 32Gi}},
			{name: west, labels: {region: eu}, capacity: {cpu: "8", memory: 32Gi}}],
		workloads: [{name: web, replicas: 8, request: {cpu: "1"}},
			{name: ledger, replicas: 3, request: {cpu: "2"}, clusterAffinity: {labelSelector: "region in (eu)"}}]`))
	want := servicetest.Parse(t, &umpirev1.ScheduleFleetResponse{}, `
		workloads: [{name: web, targets: [{name: east, replicas: 6, delta: 6}, {name: west, replicas: 2, delta: 2}]},
			{name: ledger, targets: [{name: west, replicas: 3, delta: 3}]}],
		clusters: [{name: east, used: {cpu: "6"}, free: {cpu: "2", memory: 32Gi}},
			{name: west, used: {cpu: "8"}, free: {cpu: "0", memory: 32Gi}}]`)
	if err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}
