package remedy

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// never is the wait of a match that cannot become true unless a condition changes.
const never = time.Duration(math.MaxInt64)

// outcome is the result of testing one or more matches.
type outcome struct {
	// wait is how long it takes until they hold. It is 0 if they hold now.
	wait time.Duration
	// reasons describes the matches that decide the wait. It may be empty unless explaining.
	reasons []string
}

var (
	alwaysMatches = outcome{0, []string{"it has no decisionMatches, so it always matches"}}
	neverMatches  = outcome{never, []string{"its decisionMatches is empty, so it never matches"}}
)

// testMatches takes the shortest wait in anyOf, and then the longest of that and the waits in allOf.
func (c *cluster) testMatches(matches *umpirev1.DecisionMatches) outcome {
	if matches == nil {
		return alwaysMatches
	}
	if len(matches.AnyOf)+len(matches.AllOf) == 0 {
		return neverMatches
	}
	var result outcome
	for i, match := range matches.AnyOf {
		if o := c.test(match); i == 0 || o.wait < result.wait {
			result = o
		} else if o.wait == result.wait {
			result.reasons = append(result.reasons, o.reasons...)
		}
	}
	for _, match := range matches.AllOf {
		if o := c.test(match); o.wait > result.wait {
			result = o
		} else if o.wait == result.wait {
			result.reasons = append(result.reasons, o.reasons...)
		}
	}
	return result
}

func (c *cluster) test(m *umpirev1.ConditionMatch) outcome {
	condition := c.condition(m.ConditionType)
	status := condition.GetStatus()
	isEqual := status == m.ConditionStatus
	if !isEqual && strings.EqualFold(status, m.ConditionStatus) && c.isFirstWarning(m.ConditionType) {
		c.log.Warnf(codeStatusCase, c.Name,
			"%s reports %s as %s, which differs from a remedy's %s only in letter case. Statuses must match exactly.",
			c.Name, m.ConditionType, prose.Quote(status), prose.Quote(m.ConditionStatus))
	}
	heldFor := m.HeldFor.AsDuration()
	since := condition.GetLastTransitionTime().AsTime()
	o := outcome{wait: never}
	var format string // of the reason, which is written only if the request asks for it
	switch {
	case condition == nil:
		format = "%[1]s is not reported"
	case m.Operator == operatorEqual && !isEqual:
		format = "%[1]s is %[2]s, not %[3]s"
	case m.Operator == operatorNotEqual && isEqual:
		format = "%[1]s is %[2]s, which it must not be"
	case heldFor == 0:
		o.wait = 0
		format = "%[1]s is %[2]s"
	case condition.LastTransitionTime == nil:
		format = "%[1]s is %[2]s, but it is not known for how long"
		if c.isFirstWarning(m.ConditionType) {
			c.log.Warnf(codeNoTransitionTime, c.Name,
				"%s reports %s with no lastTransitionTime, so a match with heldFor never holds.", c.Name, m.ConditionType)
		}
	default:
		o.wait = max(0, since.Add(heldFor).Sub(c.now))
		format = "%[1]s has been %[2]s for %[4]s, and heldFor is %[5]s"
	}
	if c.log.Explaining {
		age := prose.Duration(max(0, c.now.Sub(since)))
		o.reasons = []string{fmt.Sprintf(format, m.ConditionType, status, m.ConditionStatus, age, prose.Duration(heldFor))}
	}
	return o
}

// isFirstWarning is true only the first time that it is called for a condition type.
func (c *cluster) isFirstWarning(conditionType string) bool {
	if c.warned == nil {
		c.warned = map[string]bool{}
	}
	isFirst := !c.warned[conditionType]
	c.warned[conditionType] = true
	return isFirst
}
