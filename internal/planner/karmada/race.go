package karmada

import (
	"cmp"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// arrival is when an object reaches the hub: it is there, or the first plan has it, or it is new.
type arrival struct {
	stage   int
	created time.Time
	// file and line order the new objects, as `kubectl apply` does.
	file string
	line int32
}

const (
	onHub = iota
	inFirstPlan
	newObject
)

// arrivalOf takes the manifests of the first plan, which may be nil.
func arrivalOf(o *manifest.Object, earlier *hub) arrival {
	switch {
	case !o.Meta.CreationTimestamp.IsZero():
		return arrival{stage: onHub, created: o.Meta.CreationTimestamp.Time}
	case earlier != nil && earlier.Objects.Get(o.Key) != nil:
		return arrival{stage: inFirstPlan}
	}
	source := o.Notef(fleet.NoPolicy, nil, "").GetSource()
	return arrival{stage: newObject, file: source.GetFile(), line: source.GetLine()}
}

func (a arrival) isAfter(b arrival) bool {
	return cmp.Or(cmp.Compare(a.stage, b.stage), a.created.Compare(b.created),
		strings.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) > 0
}

// warnAboutRace warns if a worse policy can claim a free resource before the best one arrives.
func (c *cycle) warnAboutRace() {
	if len(c.policies) < 2 || c.scenario.CountsOnly {
		return
	}
	earlier := earlierHub(c.scenario)
	best := c.policies[0]
	arrives := arrivalOf(best.Object, earlier)
	if !arrives.isAfter(arrivalOf(c.Object, earlier)) {
		return
	}
	for _, rival := range c.policies[1:] {
		if rival.refused == nil && arrives.isAfter(arrivalOf(rival.Object, earlier)) &&
			!best.spec.Placement.Equal(&rival.spec.Placement) {
			c.log.Warnf(policyRace, c.String(), "The plan gives it to %s, but %s is applied earlier and may claim it. "+
				"A resource stays with the first policy that claims it, so apply %s first.", best.Key, rival.Key, best.Name)
			return
		}
	}
}
