package planner_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	forUmpire    = "schedulerName: umpire, "
	divided      = "placement: {replicaScheduling: {}}"
	byRoom       = "placement: {replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}"
	surviveFully = "balanced: {survive: {minAvailable: 100%}}"
)

func annotated(object, key, value string) string {
	return strings.Replace(object, "metadata: {", fmt.Sprintf("metadata: {annotations: {%s: %q}, ", key, value), 1)
}

func splitBy(text string) string {
	return annotated(policy("p", forUmpire+divided), "umpire/split", text)
}

// webOn is the binding of the Deployment web.
func webOn(scheduler string, east, west int) string {
	return fmt.Sprintf(`{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: web-deployment},
  spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web}, schedulerName: %s, replicas: 4, %s,
    clusters: [{name: east, replicas: %d}, {name: west, replicas: %d}]}}`, scheduler, divided, east, west)
}

// decidedOn is such a binding with the record of umpire-scheduler.
func decidedOn(east, west int, split, more string) string {
	record := fmt.Sprintf(`{"version":1,"for":{"total":4,"workload":true,"policy":"id","split":%q},
"clusters":{"east":%d,"west":%d},"outcome":{"reason":"Success"}%s}`, split, east, west, more)
	return annotated(webOn("umpire", east, west), "umpire/decided", record)
}

func deployments(n, replicas int) string {
	all := make([]string, n)
	for i := range all {
		all[i] = deployment(fmt.Sprintf("w%02d", i), replicas)
	}
	return strings.Join(all, "\n---\n")
}

func needsCPUs(name string, replicas, cpus int) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s},
  spec: {replicas: %d, template: {spec: {containers: [{name: c, resources: {requests: {cpu: %d}}}]}}}}`,
		name, replicas, cpus)
}

func TestUmpireWithoutAnnotation(t *testing.T) {
	web4, plain := deployment("web", 4), policy("p", forUmpire+divided)
	misspelt := policy("p", forUmpire+"placement: {clusterAffinity: {clusterNames: [eest]}, replicaScheduling: {}}")
	sized := func(replicas int) string { return needsCPUs("web", replicas, 1) }
	bare := `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: bare}}`
	check(t, map[string]example{
		"Karmada's strategy": {
			&request{Files: files(two, plain, web4, secret("a")), Explain: true},
			[]string{"web by p: east 0>2 west 0>2", "s by p: east 0>0 west 0>0", "SHARE", "failed=false"}, "NOT_MODELLED",
		},
		"another scheduler": {
			&request{Files: files(two, policy("p", "schedulerName: other, "+divided), web4)}, []string{"NOT_MODELLED"}, "",
		},
		"no cluster fits, so it stays": {
			&request{Base: files(two, plain, web4), Files: files(two, misspelt, web4)},
			[]string{"east 2>2 west 2>2", "UNSCHEDULABLE", "failed=true"}, "DELETED_EVERYWHERE",
		},
		"a takeover keeps the split": {
			&request{Files: files(two, plain, web4, webOn("default-scheduler", 3, 1))},
			[]string{"east 3>3 west 1>1", "failed=false"}, "",
		},
		"scaled to zero": {
			&request{Base: files(bare, plain, sized(4)), Files: files(bare, plain, sized(0))},
			[]string{"bare 4>0", "failed=false"}, "",
		},
		"it does not overcommit": {
			&request{Files: files(two, policy("p", forUmpire+byRoom), deployments(4, 4))},
			[]string{"w02 by p: east 0>2 west 0>2", "UNSCHEDULABLE Deployment/default/w03", "failed=true"}, "TOGETHER",
		},
		"no Cluster is given": {
			&request{Files: files(misspelt, sized(4))}, []string{"eest 0>4", "NO_CLUSTERS", "failed=false"}, "",
		},
	})
}

func TestUmpireWithAnnotation(t *testing.T) {
	web4, anyhow := deployment("web", 4), splitBy("{}")
	eastAtMost1 := "targets: [{clusterNames: [east], max: 1}]"
	rebalancer := `{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: r},
  spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}]}}`
	urgent := strings.Replace(annotated(policy("a", forUmpire+divided+
		", priority: 1, schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: high}"),
		"umpire/split", "{}"), "kind: Deployment", "kind: Deployment, name: w01", 1)
	class := `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}`
	karmadas := strings.Replace(policy("a", "priority: 1, "+divided), "kind: Deployment", "kind: Deployment, name: w01", 1)
	withCPUs := strings.Replace(cluster("east", 20), "pods: 20}", "pods: 20, cpu: 10}, allocated: {pods: 4, cpu: 4}", 1)
	oneCPUEach := strings.NewReplacer(", {name: west, replicas: 0}", "",
		"schedulerName:", "replicaRequirements: {resourceRequest: {cpu: 1}}, schedulerName:").Replace(webOn("umpire", 4, 0))
	check(t, map[string]example{
		"bounds": {
			&request{Files: files(two, splitBy(eastAtMost1), web4), Explain: true, Only: []string{"Deployment/web"}},
			[]string{"east 0>1 west 0>3", "UMPIRE_DECIDED", "failed=false"}, "",
		},
		"it places what fits": {
			&request{Files: files(two, anyhow, deployment("web", 15))},
			[]string{"east 0>6 west 0>6", "UNSCHEDULABLE", "3 of 15", "failed=true"}, "",
		},
		"priority": {
			&request{Files: files(two, anyhow, urgent, class, deployments(2, 12))},
			[]string{"w01 by a: east 0>6 west 0>6", "UNSCHEDULABLE Deployment/default/w00"}, "",
		},
		"Karmada's own bindings take room": {
			&request{Files: files(two, anyhow, karmadas, deployments(2, 8))},
			[]string{"w00 by p: east 0>2 west 0>2", "w01 by a: east 0>4 west 0>4", "failed=true"}, "",
		},
		"a scale down frees room": {
			&request{
				Base:  files(two, anyhow, deployment("a", 10), deployment("b", 2)),
				Files: files(two, anyhow, deployment("a", 2), deployment("b", 10)),
			},
			[]string{"b by p: east 1>5 west 1>5", "failed=false"}, "",
		},
		"a running binding stays": {
			&request{Files: files(two, anyhow, web4, decidedOn(3, 1, "{}", ""))}, []string{"east 3>3 west 1>1"}, "",
		},
		"a move under way ends": {
			&request{Files: files(two, web4, decidedOn(3, 3, eastAtMost1, `,"goal":{"east":1,"west":3}`))},
			[]string{"east 3>1 west 3>3"}, "RUNS_SURPLUS",
		},
		"a rebalancer lifts maxMoves": {
			&request{Files: files(two, anyhow, web4, decidedOn(3, 1, "{}", ""), rebalancer)}, []string{"east 3>2 west 1>2"}, "",
		},
		"maxMoves goes on to the end": {
			&request{Base: files(cluster("east", 6), anyhow, deployment("web", 6)),
				Files: files(two, splitBy("balanced: {maxMoves: 1}"), deployment("web", 6))},
			[]string{"east 6>3 west 0>3"}, "",
		},
		"only the annotation changes": {
			&request{Base: files(two, anyhow, web4), Files: files(two, splitBy(eastAtMost1), web4)},
			[]string{"east 2>1 west 2>3"}, "",
		},
		"only the record changes": {
			&request{
				Base:  files(two, anyhow, web4, webOn("umpire", 3, 1)),
				Files: files(two, anyhow, web4, decidedOn(3, 1, "{}", "")),
			},
			[]string{"east 3>3 west 1>1"}, "EDITED",
		},
		"an orphan has the settings of its record": {
			&request{
				Files:   files(two, cluster("north", 6), web4, decidedOn(1, 3, eastAtMost1, "")),
				Without: []string{"west"},
			},
			[]string{"east 1>1 north 0>3 west 3>0"}, "",
		},
		"a surplus": {
			&request{Files: files(two, splitBy(surviveFully), web4), Survive: true},
			[]string{"east 0>4 west 0>4", "RUNS_SURPLUS", "losing east: 1 workloads, 0 casualties", "failed=false"}, "",
		},
		"a surplus is handed back": {
			&request{Base: files(two, splitBy(surviveFully), web4), Files: files(two, policy("q", divided), web4)},
			[]string{"east 4>2 west 4>2", "SURPLUS_HANDED_BACK"}, "",
		},
		"a move is handed back": {
			&request{
				Base:  files(two, anyhow, web4, decidedOn(4, 4, "{}", `,"goal":{"west":4}`)),
				Files: files(two, policy("q", divided), web4, decidedOn(4, 4, "{}", `,"goal":{"west":4}`)),
			},
			[]string{"MOVE_HANDED_BACK", "with east=4 and west=4"}, "SURPLUS_HANDED_BACK",
		},
		"a move is handed back, with no base": {
			&request{Files: files(two, policy("q", divided), web4, decidedOn(4, 4, "{}", `,"goal":{"west":4}`))},
			[]string{"MOVE_HANDED_BACK"}, "SURPLUS_HANDED_BACK",
		},
		"no surplus is handed back": {
			&request{Base: files(two, anyhow, web4), Files: files(two, policy("q", divided), web4)},
			[]string{"east 2>2 west 2>2"}, "SURPLUS_HANDED_BACK",
		},
		"it cannot survive, even at rest": {
			&request{Base: files(cluster("east", 6), splitBy(surviveFully), web4),
				Files: files(cluster("east", 6), splitBy(surviveFully), web4), Strict: true},
			[]string{"CANNOT_SURVIVE Deployment/default/web", "failed=true"}, "",
		},
		"a lowered floor": {
			&request{Files: files(cluster("east", 1), cluster("west", 6), splitBy("targets: [{min: 2}]"), web4)},
			[]string{"east 0>1 west 0>3", "FLOOR_LOWERED"}, "",
		},
		"a loss shares the room that is left": {
			&request{Files: files(two, anyhow, deployments(2, 4)), Survive: true},
			[]string{"losing east: 2 workloads, 1 casualties", "failed=true"}, "",
		},
		"it survives a loss, although it could not survive another": {
			&request{
				Files:   files(cluster("a", 3), cluster("b", 3), cluster("c", 3), splitBy(surviveFully), web4),
				Without: []string{"c"}, Survive: true,
			},
			[]string{
				"a 2>3 b 2>3", "CANNOT_SURVIVE", "losing c: 1 workloads, 0 casualties", "losing a: 1 workloads, 1 casualties",
			},
			"UNSCHEDULABLE",
		},
		"it fails if survive lacks room": {
			&request{Files: files(cluster("a", 3), cluster("b", 3), splitBy(surviveFully), web4)},
			[]string{"a 0>3 b 0>3", "CANNOT_SURVIVE", "UNSCHEDULABLE", "failed=true"}, "",
		},
		"it moves back to a cluster that it has just left": {
			&request{
				Base:  files(two, splitBy(eastAtMost1), web4, decidedOn(3, 1, "{}", "")),
				Files: files(two, splitBy("targets: [{clusterNames: [west], max: 1}]"), web4, decidedOn(3, 1, "{}", "")),
			},
			[]string{"east 1>3 west 3>1", "failed=false"}, "RUNS_SURPLUS",
		},
		"replicas that grow in size take room from others": {
			&request{Files: files(withCPUs, anyhow, needsCPUs("web", 4, 2), oneCPUEach, needsCPUs("new", 4, 1))},
			[]string{"new by p: east 0>2 ", "UNSCHEDULABLE Deployment/default/new"}, "",
		},
		"a sweep sees the other workloads": {
			&request{Files: files(two, anyhow, web4, deployment("b", 6)), Scale: []string{"Deployment/web=1..9"}},
			[]string{"At 7..9 replicas it fails"}, "",
		},
	})
}

func TestUmpireFollowsThePolicyAsAWhole(t *testing.T) {
	web4 := deployment("web", 4)
	on := func(clusters, more, split string) string {
		placement := "placement: {clusterAffinity: {clusterNames: [" + clusters + "]}, replicaScheduling: {}}"
		return annotated(policy("p", forUmpire+more+placement), "umpire/split", split)
	}
	const lazy, emptyEast = "activationPreference: Lazy, ", "targets: [{clusterNames: [east], max: 0}]"
	edit := func(before, after string) *request {
		same := []string{two, cluster("north", 1), web4, secret("a")}
		return &request{Base: files(append(same, before)...), Files: files(append(same, after)...)}
	}
	check(t, map[string]example{
		// A cluster that an item leaves is written last.
		"a Secret follows a move": {
			edit(on("east", "", "{}"), on("west", "", "{}")),
			[]string{"west 0>4 east 4>0", "s by p: west 0>0 east 0>0", "failed=false"}, "",
		},
		"a Secret stays beside replicas that have no other place": {
			edit(on("east", "", "{}"), on("north", "", "{}")),
			[]string{"east 4>3 north 0>1", "s by p: east 0>0 north 0>0"}, "does not end",
		},
		"a lazy policy's annotation waits for its placement": {
			edit(on("east, west", lazy, "{}"), on("east, west, north", lazy, emptyEast)),
			[]string{"east 2>2 west 2>2", "failed=false"}, "",
		},
		"a lazy policy's annotation alone does not wait": {
			edit(on("east, west", lazy, "{}"), on("east, west", lazy, emptyEast)), []string{"west 2>4 east 2>0"}, "",
		},
	})
}

func TestUmpireMistakes(t *testing.T) {
	// Its annotation starts on line 7.
	block := func(lines ...string) *request {
		text := "apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata:\n  name: p\n  annotations:\n" +
			"    umpire/split: |\n      " + strings.Join(lines, "\n      ") +
			"\nspec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], " + forUmpire + divided + "}"
		return &request{Files: files(text, two, deployment("web", 4), webOn("umpire", 3, 1))}
	}
	edited := func(req *request, pairs ...string) *request {
		req.Files[0].Content = strings.NewReplacer(pairs...).Replace(req.GetFiles()[0].GetContent())
		return req
	}
	duplicated := annotated(policy("p", forUmpire), "umpire/split", "{}")
	with := func(objects ...string) *request { return &request{Files: files(append(objects, two)...)} }
	web4, plain := deployment("web", 4), policy("p", forUmpire+divided)
	check(t, map[string]example{
		"bad YAML": {block("targets:", "- min: 1", "- min: a: b"), []string{"f.yaml:9: ", "failed=true"}, ""},
		"each field has its line": {
			block("# bounds", "targets:", "- mni: 1", "- max: -1"),
			[]string{"east 3>3 west 1>1", "->min f.yaml:9: ", "f.yaml:10: ", "failed=true"}, "",
		},
		"a misspelt cluster": {
			block("targets:", "- min: 1", "  clusterNames:", "  - west", "  - eastt"),
			[]string{"->east f.yaml:11: ", "failed=false"}, "",
		},
		"saved on Windows": {
			edited(block("targets:", "", "- mni: 1"), "\n", "\r\n", "apiVersion: policy", "\ufeffapiVersion: policy"),
			[]string{"->min f.yaml:9: "}, "",
		},
		"a block with indicators": {edited(block("", "balancd: {}"), "|", "|2- # bounds"), []string{"f.yaml:8: "}, ""},
		"folded": {
			edited(block("immovable: true", "domainLabel: a"), "|", ">"),
			[]string{"f.yaml:6: ", "not valid YAML", "Write | instead", "failed=true"}, "",
		},
		"folded into a comment": {
			edited(block("# bounds", "targets: [{max: 2}]"), "|", ">-"), []string{"SPLIT_IGNORED", "Write | instead"}, "",
		},
		"folded with no harm": {edited(block("{targets:", "[{max: 2}]}"), "|", ">"), []string{"east 3>2"}, "SPLIT_IGNORED"},
		"not a string": {
			edited(block("immovable: true"), " |", ""), []string{"f.yaml:6: ", "write | after the key", "failed=true"}, "",
		},
		"not a block":       {with(splitBy("\n\n\nbalancd: {}"), web4), []string{"->balanced f.yaml:1: ", "failed=true"}, ""},
		"an unused policy":  {with(splitBy("balancd: {}")), []string{"->balanced f.yaml:1: "}, ""},
		"Duplicated":        {with(duplicated, web4), []string{"INVALID_FIELD"}, ""},
		"with no replicas":  {with(duplicated, secret("a")), []string{"=false"}, ""},
		"another scheduler": {with(annotated(equal, "umpire/split", "{}"), web4), []string{"SPLIT_IGNORED"}, ""},
		"a plural":          {with(annotated(plain, "umpire/splits", "{}"), web4), []string{"->umpire/split f.yaml:1"}, ""},
		"a domain":          {with(annotated(plain, "umpire.io/split", "{}"), web4), []string{"->umpire/split f.yaml:1"}, ""},
		"on the workload":   {with(plain, annotated(web4, "umpire/split", "{}")), []string{"SPLIT_IGNORED Deployment"}, ""},
		"another key":       {with(annotated(plain, "example.com/split", "{}"), web4), nil, "SPLIT_IGNORED"},
	})
}

// A plan fills the room and no more, fails exactly when replicas are left over, and is at rest when planned again.
func TestUmpireSharesRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rooms := rapid.SliceOfN(rapid.IntRange(1, 8), 1, 4).Draw(t, "rooms")
		totals := rapid.SliceOfN(rapid.IntRange(1, 5), 1, 20).Draw(t, "totals")
		documents := []string{splitBy(rapid.SampledFrom([]string{"{}", "balanced: {maxMoves: 1}"}).Draw(t, "split"))}
		var room, wanted int32
		for i, pods := range rooms {
			documents = append(documents, cluster("c"+strconv.Itoa(i), pods))
			room += int32(pods)
		}
		for i, replicas := range totals {
			documents = append(documents, deployment("w"+strconv.Itoa(i), replicas))
			wanted += int32(replicas)
		}
		reply, err := planner.Plan(t.Context(), &request{Files: files(documents...), Base: files(documents...)}, options())
		var placed int32
		for _, item := range reply.GetItems() {
			for _, target := range item.GetTargets() {
				placed += target.GetReplicas()
			}
		}
		isChanged := slices.ContainsFunc(reply.GetItems(), (*umpirev1.PlanItem).GetChanged)
		if err != nil || placed != min(room, wanted) || reply.GetFailed() != (wanted > room) || isChanged {
			t.Fatal(describe(reply, err))
		}
	})
}

// Whatever runs and whatever changes, the moves end. A plan that does not fail has every replica, within its bounds.
func TestUmpireEndsWithinBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "number") }
		running := files(cluster("east", number(4, 9)), cluster("west", number(4, 9)), cluster("north", number(1, 9)))
		east := number(0, 4)
		binding := rapid.SampledFrom([]string{
			webOn("default-scheduler", east, 4-east), decidedOn(east, 4-east, "{}", ""),
		}).Draw(t, "binding")
		var total, most int
		var bounded string
		side := func() []*umpirev1.File {
			total, most = number(1, 9), number(0, 4)
			bounded = rapid.SampledFrom([]string{"east", "west", "north"}).Draw(t, "bounded")
			balanced := rapid.SampledFrom([]string{"", "balanced: {maxMoves: 1}", surviveFully}).Draw(t, "balanced")
			text := fmt.Sprintf("targets: [{clusterNames: [%s], max: %d}]\n%s", bounded, most, balanced)
			return files(running[0].GetContent(), splitBy(text), binding, deployment("web", total), deployment("b", 2))
		}
		reply, err := planner.Plan(t.Context(), &request{Base: side(), Files: side()}, options())
		got := describe(reply, err)
		if err != nil || strings.Contains(got, "the plan stops there") || strings.Contains(got, "could not") {
			t.Fatal(got)
		}
		web := reply.GetItems()[1]
		if web.GetError() != nil {
			return
		}
		for _, target := range web.GetTargets() {
			total -= int(target.GetReplicas())
			if target.GetName() == bounded && int(target.GetReplicas()) > most {
				t.Fatal(got)
			}
		}
		if total > 0 || total < 0 && !strings.Contains(got, "RUNS_SURPLUS Deployment/default/web") {
			t.Fatal(got)
		}
	})
}

func BenchmarkUmpire(b *testing.B) {
	documents := []string{splitBy("targets: [{max: 50%}]"), deployments(5000, 10)}
	for i := range 200 {
		documents = append(documents, cluster("c"+strconv.Itoa(i), 400))
	}
	limits := options()
	limits.MaxReplyBytes = 1 << 30
	for _, survive := range []bool{false, true} {
		b.Run(fmt.Sprint("survive=", survive), func(b *testing.B) {
			for b.Loop() {
				reply, err := planner.Plan(b.Context(), &request{Files: files(documents...), Survive: survive}, limits)
				testkit.Must(b, err)
				if reply.GetFailed() {
					b.Fatal("the plan fails")
				}
			}
		})
	}
}
