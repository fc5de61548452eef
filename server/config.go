package server

import (
	"cmp"
	"time"

	"go.opentelemetry.io/otel/trace"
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
	// ShutdownDelay is how much of that the server goes on serving while unready: at most half.
	ShutdownDelay time.Duration
	// TLS secures both ports.
	TLS TLS
	// Auth says who may call.
	Auth Auth
	// Tracing, if set, gets a span for each call.
	Tracing trace.TracerProvider
	// Profiling serves Go's profiles under /debug/pprof/, to callers who may read history.
	Profiling bool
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
	// Values is the most values in any request, nested ones included.
	Values int
	// InFlight is the most decisions at once, and InFlightBytes the most bytes of those above 16 KiB. More are shed.
	InFlight, InFlightBytes int
	// Plans, HistoryReads and Streams are the most of each at once. More are shed.
	Plans, HistoryReads, Streams int
	// Connections is the most connections to each port. More wait to be accepted.
	Connections int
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
	c.Auth.Audience = cmp.Or(c.Auth.Audience, "umpire")
	l := &c.Limits
	l.Values, l.InFlight, l.InFlightBytes = cmp.Or(l.Values, 300_000), cmp.Or(l.InFlight, 128), cmp.Or(l.InFlightBytes, 16<<20)
	l.Plans, l.HistoryReads, l.Streams, l.Connections = cmp.Or(l.Plans, 1), cmp.Or(l.HistoryReads, 16), cmp.Or(l.Streams, 256), cmp.Or(l.Connections, 4096)
	l.Decision = service.New(service.WithLimits(l.Decision)).Limits()
	l.RequestBytes = cmp.Or(l.RequestBytes, 4<<20)
	l.CallTimeout = cmp.Or(l.CallTimeout, 10*time.Second)
	l.Plan.ReplyBytes, l.Plan.SweepSteps = cmp.Or(l.Plan.ReplyBytes, 32<<20), cmp.Or(l.Plan.SweepSteps, plan.DefaultLimits().SweepSteps)
	l.PlanRequestBytes = cmp.Or(l.PlanRequestBytes, 16<<20)
	l.PlanTimeout = cmp.Or(l.PlanTimeout, time.Minute)
	return c
}
