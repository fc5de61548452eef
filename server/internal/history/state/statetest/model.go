package statetest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
)

type answer struct {
	kind    *decision.Kind
	subject string
	at      time.Time
	reply   proto.Message
	// refusal is the reason of a call that has no reply.
	refusal string
}

func (a answer) call() *state.Call {
	call := Call(a.kind, a.subject, a.at, a.reply)
	call.Refusal = a.refusal
	return call
}

func (a answer) id() string { return a.call().Stamp.String() }

// model is the slow and plain twin of a store. It keeps whole replies, and reads them as the API describes.
type model map[state.Key]answer

// add takes answers oldest first.
func (m model) add(a answer) {
	remedies, isRemedy := a.reply.(*umpirev1.CalculateRemedyActionsResponse)
	if !isRemedy && a.subject != "" {
		refusalKey := state.Key{Subject: a.subject, Kind: a.kind.Name + "/refusal"}
		if a.refusal != "" {
			m[refusalKey] = a
			return
		}
		delete(m, refusalKey)
		m[state.Key{Subject: a.subject, Kind: a.kind.Name}] = a
		for _, cluster := range a.vacated() {
			m.depart(cluster, a)
		}
	}
	for _, cluster := range remedies.GetClusters() {
		part := a
		part.subject = cmp.Or(a.subject, cluster.GetName())
		m[state.Key{Subject: part.subject, Kind: a.kind.Name, Cluster: cluster.GetName()}] = part
	}
}

// depart keeps the newer departure. It has no reply, so it has no content.
func (m model) depart(cluster string, by answer) {
	kinds := []string{"departure"}
	if by.kind == decision.Schedule && by.useOf(cluster) == nil {
		kinds = append(kinds, "departure/left out")
	}
	for _, kind := range kinds {
		if key := (state.Key{Subject: cluster, Kind: kind, Cluster: cluster}); by.at.After(m[key].at) {
			m[key] = answer{kind: by.kind, subject: by.subject, at: by.at}
		}
	}
}

func (m model) departure(cluster, kind string) *umpirev1.Departure {
	a, found := m[state.Key{Subject: cluster, Kind: kind, Cluster: cluster}]
	if !found {
		return nil
	}
	return &umpirev1.Departure{Subject: a.subject, Time: timestamppb.New(a.at), DecisionId: a.id()}
}

// addBatch takes answers oldest first. A store sees only the rows from before the batch, and those after it.
func (m model) addBatch(answers []answer) {
	before := m.rows(state.Filter{})
	for _, a := range answers {
		m.add(a)
	}
	for _, row := range before {
		latest := m[state.Key{Subject: row.GetDecisionSubject(), Kind: row.GetKind()}]
		isThere := func(other *umpirev1.PlacementRow) bool { return other.GetCluster() == row.GetCluster() }
		if !slices.ContainsFunc(latest.rows(), isThere) {
			m.depart(row.GetCluster(), latest)
		}
	}
}

func (m model) forget(f state.Key) bool {
	before := len(m)
	maps.DeleteFunc(m, func(key state.Key, _ answer) bool {
		kind, _, _ := strings.Cut(key.Kind, "/")
		return key.Subject == f.Subject && cmp.Or(f.Kind, kind) == kind && cmp.Or(f.Cluster, key.Cluster) == key.Cluster
	})
	return len(m) < before
}

// workloads returns a split as one workload with no name.
func (a answer) workloads() []*umpirev1.ScheduledWorkload {
	switch reply := a.reply.(type) {
	case *umpirev1.SplitReplicasResponse:
		return []*umpirev1.ScheduledWorkload{{Targets: reply.GetTargets(), Unplaced: reply.GetUnplaced()}}
	case *umpirev1.ScheduleFleetResponse:
		return reply.GetWorkloads()
	}
	return nil
}

func (a answer) vacated() []string {
	placement, _ := a.reply.(*umpirev1.MergePlacementResponse)
	clusters := placement.GetRemoved()
	for _, w := range a.workloads() {
		for _, target := range w.GetTargets() {
			if target.GetReplicas() == 0 && target.GetDelta() < 0 {
				clusters = append(clusters, target.GetName())
			}
		}
	}
	return clusters
}

func (a answer) rows() (rows []*umpirev1.PlacementRow) {
	add := func(workload, cluster string, replicas *int32) {
		rows = append(rows, &umpirev1.PlacementRow{
			Subject: strings.TrimSuffix(a.subject+"/"+workload, "/"), DecisionSubject: a.subject, Workload: workload,
			Kind: a.kind.Name, Cluster: cluster, Replicas: replicas, Time: timestamppb.New(a.at), DecisionId: a.id(),
		})
	}
	placement, _ := a.reply.(*umpirev1.MergePlacementResponse)
	for _, cluster := range placement.GetClusters() {
		add("", cluster, nil)
	}
	for _, w := range a.workloads() {
		for _, target := range w.GetTargets() {
			if target.GetReplicas() > 0 {
				add(w.GetName(), target.GetName(), &target.Replicas)
			}
		}
	}
	return rows
}

func (m model) rows(f state.Filter) (rows []*umpirev1.PlacementRow) {
	for _, a := range m {
		for _, row := range a.rows() {
			if slices.Contains([]string{"", row.GetSubject(), row.GetDecisionSubject()}, f.Subject) &&
				slices.Contains([]string{"", row.GetKind()}, f.Kind) &&
				slices.Contains([]string{"", row.GetCluster()}, f.Cluster) &&
				strings.HasPrefix(row.GetSubject(), f.SubjectPrefix) {
				rows = append(rows, row)
			}
		}
	}
	slices.SortFunc(rows, func(a, b *umpirev1.PlacementRow) int {
		return state.PositionOf(a).Compare(state.PositionOf(b))
	})
	return rows
}

func (m model) waiting() (result state.Waiting) {
	for _, a := range m {
		for _, w := range a.workloads() {
			if w.GetUnplaced() == 0 {
				continue
			}
			result.Subjects++
			result.Replicas += int64(w.GetUnplaced())
			result.Largest = append(result.Largest, &umpirev1.WaitingSubject{
				Subject: strings.TrimSuffix(a.subject+"/"+w.GetName(), "/"), DecisionSubject: a.subject, Workload: w.GetName(),
				Kind: a.kind.Name, Replicas: w.GetUnplaced(), WaitsFor: w.GetWaitsFor(),
				Time: timestamppb.New(a.at), DecisionId: a.id(),
			})
		}
	}
	slices.SortFunc(result.Largest, func(a, b *umpirev1.WaitingSubject) int {
		return cmp.Or(cmp.Compare(b.GetReplicas(), a.GetReplicas()), slices.Compare(
			[]string{a.GetDecisionSubject(), a.GetKind(), a.GetWorkload()},
			[]string{b.GetDecisionSubject(), b.GetKind(), b.GetWorkload()}))
	})
	return result
}

func (m model) newestFirst() []state.Key {
	return slices.SortedFunc(maps.Keys(m), func(a, b state.Key) int {
		return cmp.Or(m[b].at.Compare(m[a].at), strings.Compare(a.Subject, b.Subject))
	})
}

func (m model) refused() (result state.Refused) {
	for _, key := range m.newestFirst() {
		a := m[key]
		if a.refusal == "" {
			continue
		}
		refused := &umpirev1.RefusedSubject{
			Subject: a.subject, Kind: a.kind.Name, Reason: a.refusal, Time: timestamppb.New(a.at), DecisionId: a.id(),
		}
		if last, found := m[state.Key{Subject: a.subject, Kind: a.kind.Name}]; found {
			refused.LastAnswerTime = timestamppb.New(last.at)
		}
		result.Newest = append(result.Newest, refused)
		result.Subjects++
	}
	return result
}

func (m model) warnings() (warnings []*umpirev1.AnswerWarning) {
	byCode := map[string][]*umpirev1.WarnedSubject{}
	for _, key := range m.newestFirst() {
		a := m[key]
		reply, isAnswer := a.reply.(decision.Reply)
		if !isAnswer {
			continue
		}
		for _, note := range reply.GetWarnings() {
			isSubject := func(other *umpirev1.WarnedSubject) bool { return other.GetSubject() == a.subject }
			code := note.GetCode()
			if cmp.Or(key.Cluster, note.GetTarget()) == note.GetTarget() && !slices.ContainsFunc(byCode[code], isSubject) {
				byCode[code] = append(byCode[code], &umpirev1.WarnedSubject{
					Subject: a.subject, Kind: a.kind.Name, Time: timestamppb.New(a.at), DecisionId: a.id(),
				})
			}
		}
	}
	for _, code := range slices.Sorted(maps.Keys(byCode)) {
		all := byCode[code]
		warnings = append(warnings,
			&umpirev1.AnswerWarning{Code: code, Subjects: int64(len(all)), Examples: all[:min(len(all), state.MaxExamples)]})
	}
	return warnings
}

func (m model) clusters(only string) (summaries []*umpirev1.ClusterSummary) {
	for _, name := range slices.Sorted(slices.Values(clusterNames)) {
		if summary := m.cluster(name); summary.GetTime() != nil && cmp.Or(only, name) == name {
			summaries = append(summaries, summary)
		}
	}
	return summaries
}

// cluster returns a summary with no time if no answer names the cluster.
func (m model) cluster(name string) *umpirev1.ClusterSummary {
	summary := &umpirev1.ClusterSummary{Name: name}
	var times []time.Time
	counted := map[[2]string]bool{}
	for _, row := range m.rows(state.Filter{Cluster: name}) {
		counted[[2]string{row.GetDecisionSubject(), row.GetWorkload()}] = true
		summary.Replicas += int64(row.GetReplicas())
		times = append(times, row.GetTime().AsTime())
	}
	summary.Subjects = int64(len(counted))

	actions := map[string]*umpirev1.CurrentAction{}
	oldestFirst := slices.SortedFunc(maps.Keys(m), func(a, b state.Key) int { return m[a].at.Compare(m[b].at) })
	for _, key := range oldestFirst {
		a := m[key]
		if key.Cluster == name {
			times = append(times, a.at)
			maps.Copy(actions, a.actionsOn(name))
		}
		if use := a.useOf(name); use != nil {
			times = append(times, a.at)
			summary.Uses = slices.Insert(summary.Uses, 0, use)
			summary.Schedules++
		}
	}
	for _, action := range slices.Sorted(maps.Keys(actions)) {
		summary.Actions = append(summary.Actions, actions[action])
	}
	summary.LastDeparture, summary.LastLeftOut = m.departure(name, "departure"), m.departure(name, "departure/left out")
	if len(times) > 0 {
		summary.Time = timestamppb.New(slices.MaxFunc(times, time.Time.Compare))
	}
	return summary
}

func (a answer) actionsOn(name string) map[string]*umpirev1.CurrentAction {
	actions := map[string]*umpirev1.CurrentAction{}
	remedies, _ := a.reply.(*umpirev1.CalculateRemedyActionsResponse)
	for _, cluster := range remedies.GetClusters() {
		for _, action := range cluster.GetActions() {
			if cluster.GetName() == name {
				actions[action] = &umpirev1.CurrentAction{
					Name: action, Subject: a.subject, Time: timestamppb.New(a.at), DecisionId: a.id(),
				}
			}
		}
	}
	return actions
}

func (a answer) useOf(name string) *umpirev1.ScheduleUse {
	schedule, _ := a.reply.(*umpirev1.ScheduleFleetResponse)
	for _, cluster := range schedule.GetClusters() {
		if cluster.GetName() == name {
			return &umpirev1.ScheduleUse{
				Subject: a.subject, Used: cluster.GetUsed(), Free: cluster.GetFree(),
				Time: timestamppb.New(a.at), DecisionId: a.id(),
			}
		}
	}
	return nil
}
