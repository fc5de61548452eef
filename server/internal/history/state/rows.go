package state

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// The methods here read only an answer's Key, Stamp and DecisionID, so a store need not load the rest.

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

// Departure describes an answer of DepartureKind.
func (a *Answer) Departure() *umpirev1.Departure {
	return &umpirev1.Departure{Time: a.time(), DecisionId: a.decisionID()}
}

func (a *Answer) time() *timestamppb.Timestamp { return timestamppb.New(a.Stamp.Time()) }

func (a *Answer) decisionID() string {
	if a.DecisionID == (store.ID{}) {
		return ""
	}
	return a.DecisionID.String()
}
