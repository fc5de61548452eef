package split_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/split"
)

var strategies = []split.Strategy{
	split.Balanced{}, withMaxMoves(1), split.Even{}, split.Fill{}, split.Adaptive{}, split.Adaptive{Reserve: true},
	split.Duplicate{}, split.StaticWeight{}, split.DynamicWeight{}, split.DynamicWeight{Fresh: true},
	split.Aggregated{}, split.Aggregated{Fresh: true}, split.Preference{}, split.Preference{AvoidDisruption: true},
	split.Preference{AvoidDisruption: true, KeepUnschedulable: true},
}

func assign(t rapid.TB, strategy split.Strategy, req split.Request) []int64 {
	result, err := split.Split(strategy, req)
	if err != nil {
		t.Fatal(err)
	}
	return result.Assigned
}

// drawRequest makes a request whose total covers its floors.
func drawRequest(t *rapid.T, maxTargets int, maxCount, maxWeight int64) split.Request {
	count := rapid.Int64Range(0, maxCount)
	sometimes := func(label string) bool { return rapid.IntRange(0, 3).Draw(t, label) == 1 }
	req := split.Request{Total: count.Draw(t, "total"), Key: rapid.StringN(0, 4, -1).Draw(t, "key")}
	n := rapid.IntRange(1, maxTargets).Draw(t, "targets")
	for i := range n {
		target := split.NewTarget(fmt.Sprint("c", i))
		target.Current = count.Draw(t, "current")
		target.Weight = rapid.Int64Range(0, maxWeight).Draw(t, "weight")
		floor := count.Draw(t, "floor") / int64(n)
		if sometimes("min") {
			target.Min = floor
		} else if sometimes("pin") {
			target.Pin = floor
		}
		if sometimes("max") {
			target.Max = max(floor, count.Draw(t, "max"))
		}
		if sometimes("capacity") {
			target.Capacity = count.Draw(t, "capacity")
		}
		if sometimes("limit") {
			target.Limit = count.Draw(t, "limit")
		}
		if sometimes("tier") {
			target.Tier = rapid.Int32Range(1, 2).Draw(t, "tier")
		}
		if sometimes("pod state") {
			target.Ready = int32(count.Draw(t, "ready"))
			target.Reserved = int32(count.Draw(t, "reserved"))
			target.Unschedulable = sometimes("unschedulable")
			target.Recovering = sometimes("recovering")
		}
		req.Total += max(target.Min, target.Pin)
		req.Targets = append(req.Targets, target)
	}
	return req
}

func drawLargeRequest(t *rapid.T) split.Request {
	maxCount := rapid.SampledFrom([]int64{30, 5000, 1e9}).Draw(t, "maxCount")
	maxWeight := rapid.SampledFrom([]int64{3, math.MaxInt64}).Draw(t, "maxWeight")
	return drawRequest(t, 60, maxCount, maxWeight)
}

// parseTargets reads a YAML list of targets, and names them a, b, c and so on.
func parseTargets(t *testing.T, text string) []split.Target {
	t.Helper()
	var elements []json.RawMessage
	if err := yaml.Unmarshal([]byte("["+text+"]"), &elements); err != nil {
		t.Fatal(err)
	}
	var targets []split.Target
	for i, element := range elements {
		target := split.NewTarget(string(rune('a' + i)))
		if err := yaml.UnmarshalStrict(element, &target); err != nil {
			t.Fatal(err)
		}
		targets = append(targets, target)
	}
	return targets
}

func TestAnswersAndTheirCodes(t *testing.T) {
	const threeEqual = "{}, {}, {}"
	for name, c := range map[string]struct {
		strategy      split.Strategy
		total         int64
		key           string
		targets, want string
	}{
		"balanced keeps bounds": {
			split.Balanced{}, 12, "", "{pin: 1}, {capacity: 1}, {min: 6}, {}, {weight: 0, current: 2}, {tier: 1}",
			"1 PINNED, 1 AT_CEILING, 6 AT_FLOOR, 4 SHARE, 0 DRAINING, 0 TIER_NOT_REACHED",
		},
		"elastic keeps running replicas on draining targets": {
			split.Balanced{Elastic: true}, 2, "", "{weight: 0, min: 3}, {weight: 0, min: 3, current: 2}",
			"0 DRAINING, 2 DRAINING",
		},
		"balanced gives floors above the total": {split.Balanced{}, 1, "", "{min: 2}, {}", "2 AT_FLOOR, 0 SHARE"},
		"balanced limits moves":                 {withMaxMoves(1), 8, "", "{}, {current: 8}", "1 MOVE_BUDGET, 7 MOVE_BUDGET"},
		"even favours current, then the greatest name": {
			split.Even{}, 7, "", "{pin: 2}, {current: 1}, {}, {}", "2 PINNED, 2 ODD_REPLICA, 1 EQUAL_SHARE, 2 ODD_REPLICA",
		},
		"even gives pins above the total": {split.Even{}, 0, "", "{pin: 2}, {}", "2 PINNED, 0 EQUAL_SHARE"},
		"fill gives mins first": {
			split.Fill{}, 9, "", "{max: 2}, {}, {min: 3}, {}", "2 AT_MAX, 4 TAKES_REST, 3 AT_MIN, 0 RAN_OUT",
		},
		"adaptive keeps ready pods": {
			split.Adaptive{}, 9, "", "{unschedulable: true, ready: 1}, {}, {ready: 3}",
			"1 UNSCHEDULABLE, 5 TAKES_REST, 3 AT_MIN",
		},
		"adaptive replaces reserved pods": {
			split.Adaptive{Reserve: true}, 6, "", "{unschedulable: true, current: 4, reserved: 3}, {}",
			"4 RESERVED, 5 TAKES_REST",
		},
		"duplicate": {split.Duplicate{}, 3, "", "{}, {max: 1}", "3 DUPLICATED, 3 DUPLICATED"},
		"staticWeight skips weight 0": {
			split.StaticWeight{}, 6, "", "{weight: 2}, {}, {weight: 0}", "4 SHARE, 2 SHARE, 0 NO_WEIGHT",
		},
		"staticWeight with no weights": {split.StaticWeight{}, 4, "", "{weight: 0}, {weight: 0}", "2 SHARE, 2 SHARE"},
		"staticWeight, even key hash":  {split.StaticWeight{}, 1, "a", threeEqual, "1 SHARE, 0 SHARE, 0 SHARE"},
		"staticWeight, odd key hash":   {split.StaticWeight{}, 1, "b", threeEqual, "0 SHARE, 0 SHARE, 1 SHARE"},
		"dynamicWeight adds by free capacity": {
			split.DynamicWeight{}, 8, "", "{current: 4, capacity: 4}, {capacity: 6}, {capacity: 2}",
			"4 NO_ROOM, 3 SHARE, 1 SHARE",
		},
		"dynamicWeight removes by current": {
			split.DynamicWeight{}, 4, "", "{current: 6, capacity: 6}, {current: 2, capacity: 99}", "3 SHARE, 1 SHARE",
		},
		"dynamicWeight leaves a right sum": {
			split.DynamicWeight{}, 4, "", "{current: 4, capacity: 4}, {capacity: 12}", "4 UNCHANGED, 0 UNCHANGED",
		},
		"dynamicWeight, fresh": {
			split.DynamicWeight{Fresh: true}, 4, "", "{current: 4, capacity: 4}, {capacity: 12}", "1 SHARE, 3 SHARE",
		},
		"dynamicWeight fills tiers in order": {
			split.DynamicWeight{}, 5, "", "{tier: 2, current: 1, capacity: 9}, {tier: 1, capacity: 9}, {capacity: 3}",
			"0 TIER_NOT_REACHED, 2 SHARE, 3 SHARE",
		},
		"aggregated adds to targets in use": {
			split.Aggregated{}, 5, "", "{capacity: 9}, {capacity: 6, current: 1}", "0 NOT_NEEDED, 5 SHARE",
		},
		"aggregated, fresh": {
			split.Aggregated{Fresh: true}, 5, "", "{capacity: 9}, {capacity: 6, current: 1}", "5 SHARE, 0 NOT_NEEDED",
		},
		"preference rounds up":      {split.Preference{}, 4, "", threeEqual, "0 SHARE, 2 SHARE, 2 SHARE"},
		"preference keeps overflow": {split.Preference{}, 6, "", "{capacity: 1}, {}", "3 OVERFLOW, 5 SHARE"},
		"preference drops overflow that fits elsewhere": {
			split.Preference{AvoidDisruption: true}, 6, "", "{capacity: 1}, {}", "1 AT_CEILING, 5 SHARE",
		},
		"preference only adds the difference": {
			split.Preference{AvoidDisruption: true}, 8, "", "{current: 6}, {}", "6 DISRUPTION_AVOIDED, 2 DISRUPTION_AVOIDED",
		},
	} {
		t.Run(name, func(t *testing.T) {
			req := split.Request{Total: c.total, Key: c.key, Targets: parseTargets(t, c.targets), Explain: true}
			result, err := split.Split(c.strategy, req)
			if err != nil {
				t.Fatal(err)
			}
			var parts []string
			for i, note := range result.Explanation {
				parts = append(parts, fmt.Sprintf("%d %s", result.Assigned[i], note.GetCode()))
			}
			if got := strings.Join(parts, ", "); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestTooLittleRoomSaysHowManyAreMissing(t *testing.T) {
	// Current replicas count as room, even above the capacity.
	req := split.Request{Total: 10, Targets: parseTargets(t, "{capacity: 2, current: 3}, {capacity: 3, tier: 1}")}
	for _, strategy := range []split.Strategy{split.DynamicWeight{}, split.Aggregated{Fresh: true}} {
		_, err := split.Split(strategy, req)
		if got, ok := errors.AsType[*split.CapacityError](err); !ok || *got != (split.CapacityError{Total: 10, Missing: 4}) {
			t.Errorf("%T gave %v", strategy, err)
		}
	}
}

func TestNoStrategyNeedsATarget(t *testing.T) {
	for _, strategy := range strategies {
		if got := assign(t, strategy, split.Request{Explain: true}); len(got) != 0 {
			t.Errorf("%T gave %v", strategy, got)
		}
	}
}

func TestEveryStrategyIsPureAndExplainsEveryTarget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		req := drawLargeRequest(t)
		original := slices.Clone(req.Targets)
		for _, strategy := range strategies {
			req.Explain = false
			plain, plainErr := split.Split(strategy, req)
			req.Explain = true
			explained, err := split.Split(strategy, req)
			if !slices.Equal(req.Targets, original) {
				t.Fatalf("%#v changed the targets", strategy)
			}
			if (err == nil) != (plainErr == nil) || !slices.Equal(plain.Assigned, explained.Assigned) {
				t.Fatalf("%#v gave %v, but %v when it explained", strategy, plain.Assigned, explained.Assigned)
			}
			if plain.Explanation != nil {
				t.Fatalf("%#v explained without being asked", strategy)
			}
			if err == nil {
				checkResult(t, req, explained)
			}
		}
	})
}

func checkResult(t *rapid.T, req split.Request, result split.Result) {
	var sum int64
	for i, target := range req.Targets {
		sum += result.Assigned[i]
		if note := result.Explanation[i]; note.GetCode() == "" || note.GetTarget() != target.Name {
			t.Fatalf("the explanation of %s is %v", target.Name, note)
		}
	}
	if slices.Min(result.Assigned) < 0 || result.Sum != sum || result.Moves != movesOf(req, result.Assigned) {
		t.Fatalf("%v has the sum %d and %d moves", result.Assigned, result.Sum, result.Moves)
	}
}
