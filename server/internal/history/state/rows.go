package state

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// The methods here read only an answer's Key, Stamp, DecisionID and Cause, so a store need not load the rest.

// Row is the row for one of the answer's places.
func (a *Answer) Row(place decision.Place) *umpirev1.PlacementRow {
	row := &umpirev1.PlacementRow{
		Subject: RowSubject(a.Subject, place.Workload), DecisionSubject: a.Subject, Workload: place.Workload,
		Kind: a.Kind, Cluster: place.Cluster, Time: a.time(), DecisionId: a.decisionID(),
	}
	if place.Replicas > 0 {
		row.Replicas = &place.Replicas
	}
	return row
}

// WaitingSubject describes replicas that the answer leaves without a place.
func (a *Answer) WaitingSubject(waiting decision.Waiting) *umpirev1.WaitingSubject {
	return &umpirev1.WaitingSubject{
		Subject: RowSubject(a.Subject, waiting.Workload), DecisionSubject: a.Subject, Workload: waiting.Workload,
		Kind: a.Kind, Replicas: waiting.Replicas, WaitsFor: waiting.Resources, Time: a.time(), DecisionId: a.decisionID(),
	}
}

// Action describes one of the answer's remedy actions.
func (a *Answer) Action(name string) *umpirev1.CurrentAction {
	return &umpirev1.CurrentAction{Name: name, Subject: a.Subject, Time: a.time(), DecisionId: a.decisionID()}
}

// Use describes what the answer takes of one cluster.
func (a *Answer) Use(use *umpirev1.ScheduledCluster) *umpirev1.ScheduleUse {
	return &umpirev1.ScheduleUse{
		Subject: a.Subject, Used: use.GetUsed(), Free: use.GetFree(), Time: a.time(), DecisionId: a.decisionID(),
	}
}

// SetDeparture puts a departure in the summary of its cluster.
func (a *Answer) SetDeparture(summary *umpirev1.ClusterSummary) {
	departure := &umpirev1.Departure{Subject: a.Cause, Time: a.time(), DecisionId: a.decisionID()}
	if a.Kind == LeftOutKind {
		summary.LastLeftOut = departure
	} else {
		summary.LastDeparture = departure
	}
}

// RefusedSubject describes a refusal. It takes the stamp of the subject's last answer, which is zero if there is none.
func (a *Answer) RefusedSubject(lastAnswer store.ID) *umpirev1.RefusedSubject {
	refused := &umpirev1.RefusedSubject{
		Subject: a.Subject, Kind: a.ofAnswer().Kind, Reason: a.Cause, Time: a.time(), DecisionId: a.decisionID(),
	}
	if lastAnswer != (store.ID{}) {
		refused.LastAnswerTime = timestamppb.New(lastAnswer.Time())
	}
	return refused
}

// WarnedSubject describes an answer that has a warning.
func (a *Answer) WarnedSubject() *umpirev1.WarnedSubject {
	return &umpirev1.WarnedSubject{Subject: a.Subject, Kind: a.Kind, Time: a.time(), DecisionId: a.decisionID()}
}

func (a *Answer) time() *timestamppb.Timestamp { return timestamppb.New(a.Stamp.Time()) }

func (a *Answer) decisionID() string {
	if a.DecisionID == (store.ID{}) {
		return ""
	}
	return a.DecisionID.String()
}
