package statetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
)

// The names are prefixes of each other, sort differently in most locales, and have SQL's special characters.
var (
	subjects      = []string{"", "a", "a/b", "a/b/c", "a-b", "A", "a_%", `é'"\`, "east"}
	workloadNames = []string{"b", "b/c", "c", "B", "%"}
	clusterNames  = []string{"east", "east ", "East", "west", `{"é",NULL}`}
	prefixes      = []string{"a", "a/", "a/b", "a/b/", "a/b/c/", "a_", "a/%", "é", "z"}
)

func pick(random *rand.Rand, names []string) string { return names[random.IntN(len(names))] }

// some returns about half of the names, in any order.
func some(random *rand.Rand, names ...string) (chosen []string) {
	for _, i := range random.Perm(len(names)) {
		if random.IntN(2) == 0 {
			chosen = append(chosen, names[i])
		}
	}
	return chosen
}

func sortedSome(random *rand.Rand, names ...string) []string {
	return slices.Sorted(slices.Values(some(random, names...)))
}

func randomFilter(random *rand.Rand) state.Filter {
	sometimes := func(text string) string { return pick(random, []string{text, "", ""}) }
	subject := pick(random, subjects)
	return state.Filter{
		Subject:       sometimes(pick(random, []string{subject, subject + "/" + pick(random, workloadNames)})),
		SubjectPrefix: sometimes(pick(random, prefixes)),
		Kind:          sometimes(pick(random, decision.PlacingNames())),
		Cluster:       sometimes(pick(random, clusterNames)),
	}
}

// randomKey is something to forget.
func randomKey(random *rand.Rand) state.Key {
	subject := pick(random, subjects[1:])
	switch random.IntN(4) {
	case 0:
		return state.Key{Subject: subject}
	case 1:
		return state.Key{Subject: subject, Kind: pick(random, append(decision.PlacingNames(), "remedy"))}
	case 2:
		return state.Key{Subject: subject, Kind: "remedy", Cluster: pick(random, clusterNames)}
	}
	return state.Key{Subject: pick(random, clusterNames), Kind: "departure"}
}

func randomTargets(random *rand.Rand) (targets []*umpirev1.Assignment) {
	for _, name := range some(random, clusterNames...) {
		target := &umpirev1.Assignment{Name: name, Replicas: random.Int32N(3), Delta: random.Int32N(4) - 1}
		targets = append(targets, target)
	}
	return targets
}

func randomSchedule(random *rand.Rand) *umpirev1.ScheduleFleetResponse {
	amounts := func(suffix string) map[string]string {
		result := map[string]string{}
		for _, resource := range some(random, "cpu", "memory") {
			result[resource] = fmt.Sprint(random.IntN(3), suffix)
		}
		return result
	}
	reply := &umpirev1.ScheduleFleetResponse{}
	for _, name := range some(random, workloadNames...) {
		reply.Workloads = append(reply.Workloads, &umpirev1.ScheduledWorkload{
			Name: name, Targets: randomTargets(random), Unplaced: random.Int32N(3), WaitsFor: sortedSome(random, "cpu", "gpu"),
		})
	}
	for _, name := range some(random, clusterNames...) {
		use := &umpirev1.ScheduledCluster{Name: name, Used: amounts("m"), Free: amounts("Gi")}
		reply.Clusters = append(reply.Clusters, use)
	}
	return reply
}

func randomAnswer(random *rand.Rand, at time.Time) answer {
	a := answer{subject: pick(random, subjects), at: at}
	var warnings []*umpirev1.Note
	for _, code := range some(random, "B", "a", "a") {
		warnings = append(warnings, &umpirev1.Note{Code: code, Target: pick(random, clusterNames)})
	}
	switch random.IntN(5) {
	case 0:
		a.kind = decision.Split
		a.reply = &umpirev1.SplitReplicasResponse{
			Targets: randomTargets(random), Unplaced: random.Int32N(3), Warnings: warnings,
		}
	case 1:
		a.kind = decision.Placement
		a.reply = &umpirev1.MergePlacementResponse{
			Clusters: sortedSome(random, clusterNames[1:]...), Removed: some(random, clusterNames[0]), Warnings: warnings,
		}
	case 2:
		a.kind = decision.Schedule
		reply := randomSchedule(random)
		reply.Warnings = warnings
		a.reply = reply
	case 3:
		a.kind = decision.Find(pick(random, decision.PlacingNames()))
		a.refusal = pick(random, []string{"INVALID_REQUEST", "INSUFFICIENT_CAPACITY"})
	default:
		reply := &umpirev1.CalculateRemedyActionsResponse{Warnings: warnings}
		for _, name := range some(random, clusterNames...) {
			actions := sortedSome(random, "Drain", "TrafficControl")
			reply.Clusters = append(reply.Clusters, &umpirev1.ClusterActions{Name: name, Actions: actions})
		}
		a.kind = decision.Remedy
		a.reply = reply
	}
	return a
}
