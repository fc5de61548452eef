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
	// ShutdownDelay is how long the server keeps serving after it goes unready. It is at most half of ShutdownTimeout.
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
	// Notice is shown at the top of the dashboard.
	Notice string
}

// Limits bounds what callers can ask for.
type Limits struct {
	// Decision bounds the work of one decision.
	Decision service.Limits
	// RequestBytes is the largest decision request, after any decompression.
	RequestBytes int
	// CallTimeout is the longest time that a decision may take. A caller may set an earlier deadline.
	CallTimeout time.Duration
	// Values is the maximum number of values in a request, including nested ones.
	Values int
	// InFlight is the maximum number of small decisions at once. InFlightBytes is the maximum total size
	// of the requests above 16 KiB, and half that of their unsent replies. Further calls wait while they have time.
	InFlight, InFlightBytes int
	// Schedules is the maximum number of schedules that run at once. Further ones wait while they have time.
	Schedules int
	// Plans, HistoryReads and Streams are the maximum number of each at once. Further streams are shed. The others wait.
	Plans, HistoryReads, Streams int
	// Connections is the maximum number of connections to each port. Further ones wait to be accepted.
	Connections int
	// Plan bounds the work of one plan.
	Plan plan.Limits
	// PlanRequestBytes is the largest plan request, after any decompression.
	PlanRequestBytes int
	// PlanTimeout is CallTimeout for a plan.
	PlanTimeout time.Duration
}

// DefaultConfig returns the settings of `umpire serve` with no flags.
func DefaultConfig() Config { return Config{}.withDefaults() }

func (c Config) withDefaults() Config {
	setDefault(&c.GRPCAddr, "127.0.0.1:7600")
	setDefault(&c.HTTPAddr, "127.0.0.1:7601")
	setDefault(&c.Logger, zap.NewNop())
	setDefault(&c.ShutdownTimeout, 20*time.Second)
	setDefault(&c.Auth.Audience, "umpire")

	setDefault(&c.History.Store, "memory")
	setDefault(&c.History.MemoryBytes, 64<<20)
	setDefault(&c.History.Retention, 7*24*time.Hour)
	setDefault(&c.History.QueueBytes, 32<<20)
	setDefault(&c.History.StateMemoryBytes, 64<<20)

	l := &c.Limits
	l.Decision = service.New(service.WithLimits(l.Decision)).Limits()
	setDefault(&l.RequestBytes, 4<<20)
	setDefault(&l.CallTimeout, 10*time.Second)
	setDefault(&l.Values, 500_000)
	setDefault(&l.InFlight, 128)
	setDefault(&l.InFlightBytes, 16<<20)
	setDefault(&l.Schedules, 1)
	setDefault(&l.Plans, 1)
	setDefault(&l.HistoryReads, 16)
	setDefault(&l.Streams, 256)
	setDefault(&l.Connections, 4096)
	setDefault(&l.Plan.ReplyBytes, 32<<20)
	setDefault(&l.Plan.SweepSteps, plan.DefaultLimits().SweepSteps)
	setDefault(&l.PlanRequestBytes, 16<<20)
	setDefault(&l.PlanTimeout, time.Minute)
	return c
}

func setDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }
