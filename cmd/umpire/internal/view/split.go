package view

import (
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const longestBar = 30

func (p *Printer) split(reply *umpirev1.SplitReplicasResponse) {
	var most, sum int64
	for _, a := range reply.GetTargets() {
		most, sum = max(most, int64(a.GetReplicas())), sum+int64(a.GetReplicas())
	}
	t := newTable("TARGET", "NOW", "REPLICAS", "CHANGE", "")
	for _, a := range reply.GetTargets() {
		length := int64(a.GetReplicas())
		if most > longestBar {
			length = (length*longestBar + most - 1) / most // rounded up, so that only 0 is blank
		}
		t.add(text(a.GetName()), number(a.GetReplicas()-a.GetDelta()), number(a.GetReplicas()), change(a.GetDelta()), styled(cyan, strings.Repeat("█", int(length))))
	}
	p.table(t)
	summary := fmt.Sprintf("%s: %s placed, %d moved", reply.GetStrategy(), prose.Count(sum, "replica"), reply.GetMoves())
	if n := reply.GetUnplaced(); n > 0 {
		summary += fmt.Sprintf(", %d unplaced", n)
	}
	if n := reply.GetSurplus(); n > 0 {
		summary += fmt.Sprintf(", %d surplus", n)
	}
	p.gap()
	p.linef(plain, "%s", summary)
}
