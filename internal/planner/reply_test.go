package planner

import (
	"testing"

	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestItemsThatAreLeftOutHaveTheirOwnLimit(t *testing.T) {
	const mebibyte = 1 << 20
	targets := make([]*umpirev1.PlanTarget, mebibyte/bytesPerTarget-1)
	oneMebibyte := entry{Item: &fleet.Item{PlanItem: &umpirev1.PlanItem{Targets: targets}}}
	for replyLimit, want := range map[int]int{1: 128, 32: 128, 100: 400} {
		j := &job{Options: Options{MaxReplyBytes: replyLimit * mebibyte}, isShown: func(entry) bool { return false }}
		accepted := 0
		for accepted <= want && j.countItem(oneMebibyte) == nil {
			accepted++
		}
		if accepted != want {
			t.Errorf("a reply limit of %d MiB accepts %d MiB, want %d", replyLimit, accepted, want)
		}
	}
}
