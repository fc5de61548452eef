package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/decision"
)

// Calls counts the calls of one RPC. Its common series are looked up once, not in every call.
type Calls struct {
	requests      *prometheus.CounterVec
	okByTransport map[string]prometheus.Counter
	duration      prometheus.Observer
}

// ForCalls starts the series of one RPC at 0.
func (m *Metrics) ForCalls(method string, transports ...string) *Calls {
	c := &Calls{
		requests:      m.requests.MustCurryWith(prometheus.Labels{"method": method}),
		okByTransport: map[string]prometheus.Counter{},
		duration:      m.duration.WithLabelValues(method),
	}
	for _, transport := range transports {
		c.okByTransport[transport] = c.requests.WithLabelValues(transport, codes.OK.String())
		// An alert on a rate would miss the first failure if its series started at 1.
		c.requests.WithLabelValues(transport, codes.Internal.String())
	}
	return c
}

// Count counts a call that has finished.
func (c *Calls) Count(transport string, code codes.Code, elapsed time.Duration) {
	if code == codes.OK {
		c.okByTransport[transport].Inc()
	} else {
		c.requests.WithLabelValues(transport, code.String()).Inc()
	}
	c.duration.Observe(elapsed.Seconds())
}

// Decisions counts the outcomes of one kind of decision.
type Decisions struct {
	kind                        *decision.Kind
	changed, unchanged, refused prometheus.Counter
	warnings                    *prometheus.CounterVec
}

// ForDecisions starts the series of one kind of decision at 0.
func (m *Metrics) ForDecisions(kind *decision.Kind) *Decisions {
	return &Decisions{
		kind:      kind,
		changed:   m.decisions.WithLabelValues(kind.Name, "changed"),
		unchanged: m.decisions.WithLabelValues(kind.Name, "unchanged"),
		refused:   m.decisions.WithLabelValues(kind.Name, "refused"),
		warnings:  m.warnings,
	}
}

// Count counts a decision and its warnings. The reply is nil if the decision was refused.
func (d *Decisions) Count(reply decision.Reply) {
	switch {
	case reply == nil:
		d.refused.Inc()
		return
	case d.kind.Changed(reply):
		d.changed.Inc()
	default:
		d.unchanged.Inc()
	}
	for _, warning := range reply.GetWarnings() {
		d.warnings.WithLabelValues(d.kind.Name, warning.GetCode()).Inc()
	}
}
