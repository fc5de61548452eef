package remedy

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// never is the wait of a match that time alone will not make true.
const never = time.Duration(math.MaxInt64)

// verdict is how long until a test holds: 0 if it does now. So anyOf is a
// minimum and allOf a maximum. Its why is set only when explaining.
type verdict struct {
	wait time.Duration
	why  string
}

func (c *cluster) test(matches *umpirev1.DecisionMatches) verdict {
	anyOf, allOf := matches.GetAnyOf(), matches.GetAllOf()
	switch {
	case matches == nil:
		return verdict{0, "it has no decisionMatches, so it always matches"}
	case len(anyOf)+len(allOf) == 0:
		return verdict{never, "its decisionMatches is empty, so it never matches"}
	}
	var result, best verdict
	var reasons, bestReasons []string
	for i, match := range anyOf {
		v := c.match(match)
		if i == 0 || v.wait < best.wait {
			best, bestReasons = v, nil
		}
		if c.log.Explaining && v.wait == best.wait {
			bestReasons = append(bestReasons, v.why)
		}
	}
	result, reasons = best, bestReasons
	for _, match := range allOf {
		v := c.match(match)
		if v.wait > result.wait {
			result, reasons = v, nil
		}
		if c.log.Explaining && v.wait == result.wait {
			reasons = append(reasons, v.why)
		}
	}
	result.why = strings.Join(reasons, "; ")
	return result
}

func (c *cluster) match(m *umpirev1.ConditionMatch) verdict {
	kind, wanted := m.GetConditionType(), m.GetConditionStatus()
	condition := c.condition(kind)
	status, reported := condition.GetStatus(), condition != nil
	if status != wanted && strings.EqualFold(status, wanted) && c.firstWarning(kind) {
		c.log.Warnf("STATUS_CASE", c.GetName(), "%s reports %s as %s, which differs from a remedy's %s only in letter case; statuses compare exactly.",
			c.GetName(), kind, prose.Quote(status), prose.Quote(wanted))
	}
	hold := m.GetHeldFor().AsDuration()
	var v verdict
	var age time.Duration
	holds := reported && (status == wanted) == (m.GetOperator() == equal)
	undated := hold > 0 && condition.GetLastTransitionTime() == nil
	switch {
	case !holds:
		v.wait = never
	case undated:
		v.wait = never
		if c.firstWarning(kind) {
			c.log.Warnf("NO_TRANSITION_TIME", c.GetName(), "%s reports %s with no lastTransitionTime, so no heldFor on it can hold.", c.GetName(), kind)
		}
	case hold > 0:
		since := condition.GetLastTransitionTime().AsTime()
		age, v.wait = c.now.Sub(since), max(0, since.Add(hold).Sub(c.now))
	}
	if !c.log.Explaining {
		return v
	}
	switch {
	case !reported:
		v.why = kind + " is not reported"
	case !holds && m.GetOperator() == equal:
		v.why = fmt.Sprintf("%s is %s, not %s", kind, status, wanted)
	case !holds:
		v.why = fmt.Sprintf("%s is %s, which it must not be", kind, status)
	case undated:
		v.why = fmt.Sprintf("%s is %s, but since an unknown time", kind, status)
	case hold > 0:
		v.why = fmt.Sprintf("%s has been %s for %s, and must be for %s", kind, status, max(0, age), hold)
	default:
		v.why = fmt.Sprintf("%s is %s", kind, status)
	}
	return v
}

func (c *cluster) firstWarning(kind string) bool {
	if c.warned == nil {
		c.warned = map[string]bool{}
	}
	first := !c.warned[kind]
	c.warned[kind] = true
	return first
}
