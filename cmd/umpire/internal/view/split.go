package view

import (
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const maxBarWidth = 30

func (p *Printer) split(reply *umpirev1.SplitReplicasResponse) {
	var largest int32
	var sum int64
	for _, a := range reply.GetTargets() {
		largest = max(largest, a.GetReplicas())
		sum += int64(a.GetReplicas())
	}
	t := newTable("TARGET", "NOW", "REPLICAS", "CHANGE", "")
	for _, a := range reply.GetTargets() {
		t.add(text(a.GetName()), number(a.GetReplicas()-a.GetDelta()), number(a.GetReplicas()),
			signed(a.GetDelta()).right(), bar(int64(a.GetReplicas()), int64(largest)))
	}
	p.table(t)
	p.listing(domainListing(reply.GetDomains(), sum), true)

	summary := fmt.Sprintf("%s: %s placed, %d moved", reply.GetStrategy(), prose.Count(sum, "replica"), reply.GetMoves())
	if n := reply.GetUnplaced(); n > 0 {
		summary += fmt.Sprintf(", %d unplaced", n)
	}
	if n := reply.GetSurplus(); n > 0 {
		summary += fmt.Sprintf(", %d surplus", n)
	}
	p.gap()
	p.linef(plain, "%s", summary)
	if reply.Survivors != nil {
		p.linef(plain, "The worst loss of one domain leaves %s.", prose.Count(reply.GetSurvivors(), "replica"))
	}
}

func domainListing(domains []*umpirev1.DomainAssignment, sum int64) *listing {
	l := newListing("TARGETS", newTable("DOMAIN", "REPLICAS", "LEFT IF LOST"))
	for _, d := range domains {
		l.addWithList(nameList(d.GetTargets()),
			text(d.GetName()), number(d.GetReplicas()), number(sum-int64(d.GetReplicas())))
	}
	return l
}

// signed is empty for 0.
func signed(delta int32) cell {
	switch {
	case delta > 0:
		return styled(green, fmt.Sprintf("%+d", delta))
	case delta < 0:
		return styled(red, fmt.Sprint(delta))
	}
	return cell{}
}

// bar has a block for each replica, unless the largest bar would be too wide.
func bar(replicas, largest int64) cell {
	width := replicas
	if largest > maxBarWidth {
		width = (replicas*maxBarWidth + largest - 1) / largest // rounded up, so that only 0 has no bar
	}
	return styled(cyan, strings.Repeat("█", int(width)))
}
