// Package hubmodel is a model of a Karmada hub and its members, for tests of the scheduler. It has no randomness:
// a test sets each member's delays. The pods that exist, the members' reports and the clusters' summaries are three
// separate things, and each lags the one before.
//
//	hub := hubmodel.New()
//	hub.AddMember("east", 8)
//	web := hub.AddDeployment("web", 4, hubmodel.Dynamic())
//	hub.Run(time.Minute) // web.String() is now "east=4"
package hubmodel

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/scheduler"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

// Tick is the step of the hub's clock.
const Tick = 5 * time.Second

// Start is the time at which a hub begins.
var Start = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Hub is Karmada's API server and controllers, with the scheduler's view of them.
type Hub struct {
	Now      time.Time
	Members  []*Member
	Bindings []*Binding
	Options  scheduler.Options
	// Recheck is the next World's. Set it to model a restart.
	Recheck bool

	// isServerDown makes Options.Ask fail.
	isServerDown bool
	// isChanged says that the scheduler has had an event since its last pass, and wake is that pass's Plan.Wake.
	isChanged bool
	wake      time.Time
}

// New returns an empty hub, whose scheduler has the default options and decides in process.
func New() *Hub {
	h := &Hub{Now: Start, Recheck: true, Options: scheduler.Options{
		ReadyTimeout: scheduler.DefaultReadyTimeout, SummaryLag: scheduler.DefaultSummaryLag,
	}}
	decisions := service.New()
	h.Options.Ask = func(
		ctx context.Context, req *umpirev1.ScheduleFleetRequest,
	) (*umpirev1.ScheduleFleetResponse, string, error) {
		if h.isServerDown {
			return nil, "", ErrServerDown
		}
		reply, err := decisions.ScheduleFleet(ctx, req)
		return reply, "", err
	}
	return h
}

// ErrServerDown is the error of Options.Ask after SetServerDown.
var ErrServerDown = errors.New("the server is down")

// SetServerDown makes every call of Options.Ask fail, or work again. A pass follows, as a controller's retry would.
func (h *Hub) SetServerDown(down bool) { h.isServerDown, h.isChanged = down, true }

// World returns a copy of what the scheduler can see.
func (h *Hub) World() scheduler.World {
	world := scheduler.World{Now: h.Now, Recheck: h.Recheck}
	for _, m := range h.Members {
		world.Clusters = append(world.Clusters, m.view())
	}
	for _, b := range h.Bindings {
		world.Bindings = append(world.Bindings, b.view())
	}
	return world
}

// IsDue reports whether a controller that never polls would make a pass now.
func (h *Hub) IsDue() bool {
	return h.isChanged || h.Recheck || !h.wake.IsZero() && !h.Now.Before(h.wake)
}

// Decide makes one pass over a world, and writes nothing.
func (h *Hub) Decide(world scheduler.World) scheduler.Plan {
	plan := scheduler.Decide(context.Background(), world, h.Options)
	h.isChanged, h.Recheck, h.wake = false, false, plan.Wake
	return plan
}

// Pass makes one pass, and all its writes.
func (h *Hub) Pass() scheduler.Plan {
	plan := h.Decide(h.World())
	for _, write := range plan.Writes {
		h.Apply(write)
	}
	return plan
}

// maxPasses is far more passes than a scheduler needs at one moment.
const maxPasses = 20

// Run lets time go by, with a pass whenever one is due. It returns the writes.
// It panics if the scheduler never stops writing at one moment.
func (h *Hub) Run(d time.Duration) []scheduler.Write {
	var writes []scheduler.Write
	for end := h.Now.Add(d); ; h.Advance() {
		for passes := 0; h.IsDue(); passes++ {
			if passes == maxPasses {
				panic("the scheduler does not stop writing to " + writes[len(writes)-1].Binding.Key)
			}
			writes = append(writes, h.Pass().Writes...)
		}
		if !h.Now.Before(end) {
			return writes
		}
	}
}

// Apply makes both patches of a write. It makes none, and returns false, if the binding's spec has changed since.
func (h *Hub) Apply(write scheduler.Write) bool {
	b := h.Binding(write.Binding.Key)
	if b == nil || b.Generation != write.Binding.Generation {
		return false
	}
	h.isChanged = true
	if write.Spec != nil {
		b.patchSpec(write.Spec)
	}
	if write.Status != nil {
		b.patchStatus(write.Status)
	}
	return true
}

// Advance moves the clock by one Tick, and lets the members and Karmada's controllers work. It makes no pass.
func (h *Hub) Advance() {
	h.Now = h.Now.Add(Tick)
	for _, m := range h.Members {
		m.advance()
	}
	for _, b := range h.Bindings {
		b.endEvictions()
	}
	// A cluster that is being deleted goes when no binding lists it.
	h.Members = slices.DeleteFunc(h.Members, func(m *Member) bool {
		isGone := m.Deleting && !slices.ContainsFunc(h.Bindings, func(b *Binding) bool { return b.Lists(m.Name) })
		h.Recheck = h.Recheck || isGone
		return isGone
	})
}

// Member returns a member, or nil.
func (h *Hub) Member(name string) *Member {
	for _, m := range h.Members {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Binding returns a binding, or nil.
func (h *Hub) Binding(key string) *Binding {
	for _, b := range h.Bindings {
		if b.Key == key {
			return b
		}
	}
	return nil
}

func (b *Binding) view() *scheduler.Binding {
	view := b.Binding
	view.Clusters = slices.Clone(b.Clusters)
	view.Reports = maps.Clone(b.Reports)
	view.EvictedFrom = slices.Sorted(maps.Keys(b.evictions))
	view.Record = scheduler.ReadRecord(b.RecordText)
	if b.Requirements != nil {
		view.Requirements = new(*b.Requirements)
		view.Requirements.Request = maps.Clone(b.Requirements.Request)
	}
	return &view
}
