package server

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/plan"
)

// Config sets up a Server. A zero field takes the value that DefaultConfig gives it.
type Config struct {
	// GRPCAddr and HTTPAddr are the host:port pairs to listen on. Port 0 picks a free one.
	GRPCAddr, HTTPAddr string
	// Logger receives structured logs. The default discards them.
	Logger *zap.Logger
	// ShutdownTimeout bounds a stop, from going unready to the last flush.
	ShutdownTimeout time.Duration
	// Limits bounds what callers can ask for.
	Limits Limits
	// History says where decisions are recorded.
	History History
	// Notice is shown across the top of the dashboard.
	Notice string
}

// Limits bounds what callers can ask for.
type Limits struct {
	// Decision bounds the work of one decision.
	Decision service.Limits
	// RequestBytes is the largest decision request, as sent.
	RequestBytes int
	// CallTimeout is the deadline of a decision whose caller sets none, or a later one.
	CallTimeout time.Duration
	// Plan bounds the work of one plan.
	Plan plan.Limits
	// PlanRequestBytes is the largest plan request, as sent.
	PlanRequestBytes int
	// PlanTimeout is CallTimeout for a plan.
	PlanTimeout time.Duration
}

// DefaultConfig returns the settings of `umpire serve` with no flags.
func DefaultConfig() Config { return Config{}.withDefaults() }

func (c Config) withDefaults() Config {
	c.GRPCAddr = cmp.Or(c.GRPCAddr, "127.0.0.1:7600")
	c.HTTPAddr = cmp.Or(c.HTTPAddr, "127.0.0.1:7601")
	c.Logger = cmp.Or(c.Logger, zap.NewNop())
	c.ShutdownTimeout = cmp.Or(c.ShutdownTimeout, 20*time.Second)
	h := &c.History
	h.Store, h.MemoryBytes = cmp.Or(h.Store, "memory"), cmp.Or(h.MemoryBytes, 64<<20)
	h.Retention, h.QueueBytes = cmp.Or(h.Retention, 7*24*time.Hour), cmp.Or(h.QueueBytes, 32<<20)
	l := &c.Limits
	l.Decision = cmp.Or(l.Decision, service.DefaultLimits())
	l.RequestBytes = cmp.Or(l.RequestBytes, 4<<20)
	l.CallTimeout = cmp.Or(l.CallTimeout, 10*time.Second)
	l.Plan.ReplyBytes, l.Plan.SweepSteps = cmp.Or(l.Plan.ReplyBytes, 32<<20), cmp.Or(l.Plan.SweepSteps, plan.DefaultLimits().SweepSteps)
	l.PlanRequestBytes = cmp.Or(l.PlanRequestBytes, 16<<20)
	l.PlanTimeout = cmp.Or(l.PlanTimeout, time.Minute)
	return c
}
