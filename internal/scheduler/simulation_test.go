package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

// TestSimulation runs the scheduler against a model of a hub, under random edits and faults. It checks the rules of
// safety at every write, and the result when all has come to rest. A failure prints the shortest story that it finds.
func TestSimulation(t *testing.T) {
	runs, seen := 0, map[premise]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := newSimulation(t, seen)
		s.play(scenarios.Draw(t, "scenario"))
		s.comeToRest()
		s.checkResult()
		runs++
	})
	t.Log(seen)
	const enoughRuns = 500
	for _, p := range premises {
		if runs >= enoughRuns && seen[p] == 0 {
			t.Errorf("in %d runs it never happened that %s", runs, p)
		}
	}
}

// premise is something that must happen in some runs, or a check would prove nothing.
type premise string

const (
	movedReady       premise = "ready replicas were dropped for their replacements"
	movedWithCrash   premise = "a binding was written during a move, with crashed pods"
	preempted        premise = "replicas were preempted"
	gaveWay          premise = "a binding gave way to another"
	capped           premise = "a cluster was capped"
	descheduled      premise = "the descheduler took replicas back"
	endedEviction    premise = "an eviction was allowed to end"
	filledCluster    premise = "a strategy that reads room filled a cluster"
	killed           premise = "the scheduler was killed between two writes"
	conflicted       premise = "a write was lost"
	tookOver         premise = "a binding was taken over"
	restedShort      premise = "a binding came to rest without room"
	restedWithExtra  premise = "a binding came to rest with a surplus"
	refusedBadPolicy premise = "a bad annotation was refused"
)

var premises = []premise{
	movedReady, preempted, gaveWay, capped, descheduled, endedEviction, filledCluster, killed, conflicted, tookOver,
	restedShort, restedWithExtra, refusedBadPolicy, movedWithCrash,
}

const readyTimeout = 2 * time.Minute

// simulation is one run.
type simulation struct {
	t     rapid.TB
	hub   *hubmodel.Hub
	apps  []*app
	seen  map[premise]int
	trace []string
	// fault is what goes wrong with the next write to spec.clusters.
	fault     premise
	lastWrite time.Time
	lastPlan  scheduler.Plan
	added     int
	// preempted is how many running replicas this pass has stopped.
	preempted int32
	// recordDeletedAt is when a record was last deleted, and with it its promise of room.
	recordDeletedAt time.Time
}

// app is a binding, with what the test knows of it.
type app struct {
	*hubmodel.Binding
	placement placement
	// split is the annotation of its policy.
	split split
	// highestTotal is the highest total since the last decision.
	highestTotal int32
	// isAdopted says that the scheduler has met its replicas without a record, and cannot tell which are new.
	isAdopted bool
	// adopted is those of these replicas that it still has, if they were no more than the total. They replace nothing.
	adopted map[string]int32
}

func (a *app) adopt() {
	a.isAdopted, a.adopted = true, nil
	if sumOf(a.Counts()) <= a.Replicas {
		a.adopted = a.Counts()
	}
}

func newSimulation(t rapid.TB, seen map[premise]int) *simulation {
	s := &simulation{t: t, hub: hubmodel.New(), seen: seen}
	s.hub.Options.ReadyTimeout = readyTimeout
	return s
}

func (s *simulation) logf(format string, args ...any) {
	s.trace = append(s.trace, fmt.Sprintf("%6s ", s.hub.Now.Sub(hubmodel.Start))+fmt.Sprintf(format, args...))
}

func (s *simulation) failf(a *app, format string, args ...any) {
	const maxLines = 50
	trace := s.trace
	if len(trace) > maxLines {
		trace = slices.Concat(trace[:maxLines/2], []string{"..."}, trace[len(trace)-maxLines/2:])
	}
	s.t.Fatalf("%s: %s\n%s\nAt %s it has %s, says %q, and has the record %s", a.Key, fmt.Sprintf(format, args...),
		strings.Join(trace, "\n"), s.hub.Now.Sub(hubmodel.Start), a, a.Status.Message, a.RecordText)
}

func (s *simulation) app(key string) *app {
	return s.apps[slices.IndexFunc(s.apps, func(a *app) bool { return a.Key == key })]
}

func (s *simulation) play(sc scenario) {
	s.hub.Options.MaxMoves, s.hub.Options.Preempt = sc.maxMoves, sc.preempt && sc.maxMoves > 0
	s.logf("max-moves %d, preempt %t", sc.maxMoves, s.hub.Options.Preempt)
	for _, m := range sc.members {
		s.addMember(m)
	}
	for _, e := range slices.Concat(sc.apps, sc.edits) {
		edits[e.kind](s, e)
		if e.wait > 0 {
			s.run(e.wait)
			s.checkNothingToWrite("a pass that nothing asked for")
			s.checkRestart()
		}
	}
}

// run lets time go by. The scheduler makes a pass only for an event, or at the time that it asked for.
func (s *simulation) run(d time.Duration) {
	const maxPasses = 12
	for end := s.hub.Now.Add(d); ; s.hub.Advance() {
		for passes := 0; s.hub.IsDue(); passes++ {
			s.pass()
			if passes >= maxPasses && len(s.lastPlan.Writes) > 0 {
				s.failf(s.app(s.lastPlan.Writes[0].Binding.Key), "it is written again and again")
			}
		}
		if !s.hub.Now.Before(end) {
			return
		}
	}
}

func (s *simulation) decide() scheduler.Plan {
	world, same := s.hub.World(), s.hub.World()
	s.lastPlan = s.hub.Decide(world)
	if !reflect.DeepEqual(world, same) {
		s.failf(s.apps[0], "Decide has changed its input")
	}
	if s.lastPlan.Err != nil && !errors.Is(s.lastPlan.Err, hubmodel.ErrServerDown) {
		s.failf(s.apps[0], "Decide: %v", s.lastPlan.Err)
	}
	return s.lastPlan
}

func (s *simulation) pass() {
	isRecheck := s.hub.Recheck
	plan := s.decide()
	s.preempted = 0
	s.checkRoom(plan.Writes)
	for _, w := range plan.Writes {
		a := s.app(w.Binding.Key)
		s.logWrite(a, w)
		s.checkWrite(a, w)
		s.lastWrite = s.hub.Now
		switch s.apply(a, w) {
		case conflicted:
			s.hub.Recheck = isRecheck
		case killed:
			s.hub.Recheck = true
			return
		}
	}
}

// apply makes a write, or as much of it as a fault allows. It returns that fault.
func (s *simulation) apply(a *app, w scheduler.Write) (fault premise) {
	if s.fault != "" && changesClusters(w) {
		fault, s.fault = s.fault, ""
		s.seen[fault]++
		s.logf("%s", fault)
	}
	switch fault {
	case conflicted:
		s.hub.Apply(scheduler.Write{Binding: w.Binding}) // another writer's change is an event
		return fault
	case killed:
		w.Status = nil
	}
	s.hub.Apply(w)
	for name, n := range a.adopted {
		a.adopted[name] = min(n, a.Counts()[name])
	}
	if w.Spec != nil && w.Spec.Record != "" {
		a.highestTotal = a.Replicas
	}
	return fault
}

func changesClusters(w scheduler.Write) bool {
	return w.Spec != nil && !slices.Equal(w.Spec.Clusters, w.Binding.Clusters)
}

func (s *simulation) logWrite(a *app, w scheduler.Write) {
	line := "  write " + a.Key
	if changesClusters(w) {
		var ready []string
		for _, name := range slices.Sorted(maps.Keys(a.Counts())) {
			ready = append(ready, fmt.Sprintf("%s=%d/%d", name, a.Ready(name), a.ReportedReady(name)))
		}
		line += fmt.Sprintf(" [%s], with ready/reported %s", hubmodel.Format(w.Spec.Clusters), ready)
	}
	if w.Status != nil {
		line += fmt.Sprintf(" %s, complete %t", w.Status.Reason, w.Status.Complete)
	}
	if changesClusters(w) || w.Status != nil && (w.Status.Complete || w.Status.Reason != a.Status.Reason) {
		s.logf("%s", line)
	}
}

func (s *simulation) checkNothingToWrite(pass string) {
	for _, w := range s.decide().Writes {
		s.failf(s.app(w.Binding.Key), "%s writes %+v and %+v", pass, w.Spec, w.Status)
	}
}

// checkRestart checks that a restart would move nothing now, even in the middle of a move.
func (s *simulation) checkRestart() {
	world := s.hub.World()
	world.Recheck = true
	for _, w := range scheduler.Decide(context.Background(), world, s.hub.Options).Writes {
		if changesClusters(w) {
			s.failf(s.app(w.Binding.Key), "a restart would move it to [%s]", hubmodel.Format(w.Spec.Clusters))
		}
	}
}

// comeToRest makes the members healthy, and waits until the scheduler has nothing more to do.
func (s *simulation) comeToRest() {
	s.logf("the edits stop, and all members are healthy")
	s.fault, s.lastWrite = "", s.hub.Now
	s.hub.SetServerDown(false)
	for _, a := range s.apps {
		if a.DispatchSuspended {
			a.SuspendDispatch(false)
		}
	}
	end := s.hub.Now.Add(3 * time.Hour)
	for s.hub.Now.Sub(s.lastWrite) <= hubmodel.GracePeriod || !s.lastPlan.Wake.IsZero() {
		for _, m := range s.hub.Members {
			m.Failing, m.StartDelay = false, min(m.StartDelay, readyTimeout/2)
			if m.Room() < 0 { // some pods could never start
				m.CPUs -= m.Room() / 1000
				s.logf("%s grows to %d CPUs", m.Name, m.CPUs)
			}
		}
		s.run(time.Minute)
		if s.hub.Now.After(end) {
			s.failf(s.apps[0], "the hub does not come to rest")
		}
	}
	s.checkNothingToWrite("a pass at rest")
	s.hub.Recheck = true
	s.checkNothingToWrite("a restart at rest")
}
