package split_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/split"
)

func TestDomainsAreExplained(t *testing.T) {
	const twoAndOne = "{domain: eu}, {domain: eu}, {domain: us}"
	eu := func(weight, least, most int64) []split.Domain {
		return []split.Domain{{Name: "eu", Weight: weight, Min: least, Max: most}}
	}
	for name, c := range map[string]struct {
		split.Balanced
		total   int64
		targets string
		want    []string
	}{
		"max": {split.Balanced{Domains: eu(0, 0, 2)}, 9, twoAndOne, []string{
			"DOMAIN_AT_CEILING a gets 1: its share of the 2 in domain eu is 1; eu is at its max of 2.",
			"SHARE c gets 7: its share of the 7 in the domains that are not at a bound is 7.",
		}},
		"min": {split.Balanced{Domains: eu(0, 8, 9)}, 9, twoAndOne, []string{
			"DOMAIN_AT_FLOOR a gets 4: its share of the 8 in domain eu is 4; eu is at its floor of 8.",
		}},
		"bounds that decide nothing": {split.Balanced{Domains: eu(0, 1, 8)}, 9, twoAndOne, []string{
			"SHARE a gets 3: its share is 3.",
		}},
		"weight": {split.Balanced{Domains: eu(4, 0, 99)}, 10, twoAndOne, []string{
			"DOMAIN_SHARE c gets 2: its share of the 2 in domain us is 2; " +
				"domains share first, as tiers and bounds allow, and us has weight 1 of 5.",
		}},
		"tier in a full domain": {split.Balanced{Domains: eu(0, 0, 2)}, 9, "{domain: eu}, {domain: eu, tier: 1}, {tier: 1}",
			[]string{"TIER_NOT_REACHED b gets 0: it is in tier 1, and lower tiers take every replica in domain eu; " +
				"eu is at its max of 2."},
		},
		"survive": {split.Balanced{MinAvailable: new(int64(4))}, 4, twoAndOne, []string{
			"SURVIVAL_LIMIT a gets 2: its share of the 4 in domain eu is 2; eu may have at most 4, so that its loss leaves 4.",
			"WORST_LOSS The worst loss is eu, which leaves 4 of 8 replicas.",
			"SURPLUS_NEEDED To keep 4 after any loss takes 4 more than the total of 4. " +
				"With 7 in all, no domain could have more than 3, but then there is room for only 6.",
		}},
		"surplus for a floor": {split.Balanced{MinAvailable: new(int64(2))}, 6, "{}, {min: 5}, {}", []string{
			"WORST_LOSS The worst loss is b, which leaves 2 of 7 replicas.",
			"SURPLUS_NEEDED To keep 2 after any loss takes 1 more than the total of 6. " +
				"With 6 in all, no domain could have more than 4, but the floor of b is 5.",
		}},
		"floors above the total": {split.Balanced{Elastic: true}, 3, "{min: 1, weight: 9}, {min: 5}", []string{
			"FLOORS_ABOVE_TOTAL a gets 1: its floor is 1; " +
				"the floors add up to 6, above the total of 3, so elastic makes them ceilings.",
		}},
		"elastic bounds": {split.Balanced{Elastic: true}, 9, "{min: 2, max: 1}, {pin: 3, max: 1}, {}", []string{
			"AT_CEILING a gets 2: its share is 3, but its max is 2; elastic raises its max from 1 to its min.",
			"PINNED b gets 3: it is pinned to 3; with elastic, a pin overrides min and max.",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			req := split.Request{Total: c.total, Targets: parseTargets(t, c.targets), Explain: true}
			result, err := split.Split(c.Balanced, req)
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, note := range result.Explanation {
				got.WriteString(note.GetCode() + " " + note.GetMessage() + "\n")
			}
			for _, want := range c.want {
				if !strings.Contains(got.String(), want+"\n") {
					t.Errorf("want %q in:\n%s", want, &got)
				}
			}
		})
	}
}
