package server

import (
	"crypto/tls"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/history"
)

// metrics takes every label's value from the code and none from a caller, so the number of series is fixed.
type metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	duration  *prometheus.HistogramVec
	decisions *prometheus.CounterVec
	warnings  *prometheus.CounterVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "umpire_build_info", Help: "Always 1; the label gives the version.", ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	return &metrics{
		registry: registry,
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "umpire_requests_total", Help: "Calls finished, by RPC, transport and gRPC code.",
		}, []string{"method", "transport", "code"}),
		duration: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "umpire_request_duration_seconds", Help: "Time from a call's arrival to its answer.",
			Buckets: []float64{.00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30},
		}, []string{"method"}),
		decisions: with.NewCounterVec(prometheus.CounterOpts{
			Name: "umpire_decisions_total", Help: "Decisions, by kind and outcome: changed, unchanged or refused.",
		}, []string{"kind", "outcome"}),
		warnings: with.NewCounterVec(prometheus.CounterOpts{
			Name: "umpire_warnings_total", Help: "Warnings given, by kind of decision and code.",
		}, []string{"kind", "code"}),
	}
}

// methodMetrics holds a method's common series, looked up once rather than in every call.
type methodMetrics struct {
	requests                    *prometheus.CounterVec
	ok                          [transports]prometheus.Counter
	duration                    prometheus.Observer
	changed, unchanged, refused prometheus.Counter
	warnings                    *prometheus.CounterVec
}

func (m *metrics) forMethod(of *method) *methodMetrics {
	mm := &methodMetrics{
		requests: m.requests.MustCurryWith(prometheus.Labels{"method": of.name()}),
		duration: m.duration.WithLabelValues(of.name()),
	}
	for t := range transports {
		mm.ok[t] = mm.requests.WithLabelValues(t.String(), codes.OK.String())
		// An alert on a rate misses the first failure of a series that starts at 1.
		mm.requests.WithLabelValues(t.String(), codes.Internal.String())
	}
	if of.kind != nil {
		outcomes := m.decisions.MustCurryWith(prometheus.Labels{"kind": of.kind.Name})
		mm.changed, mm.unchanged, mm.refused = outcomes.WithLabelValues("changed"), outcomes.WithLabelValues("unchanged"), outcomes.WithLabelValues("refused")
		mm.warnings = m.warnings.MustCurryWith(prometheus.Labels{"kind": of.kind.Name})
	}
	return mm
}

func (m *methodMetrics) called(t transport, code codes.Code, elapsed time.Duration) {
	if code == codes.OK {
		m.ok[t].Inc()
	} else {
		m.requests.WithLabelValues(t.String(), code.String()).Inc()
	}
	m.duration.Observe(elapsed.Seconds())
}

func (m *methodMetrics) decided(kind *decision.Kind, reply decision.Reply, err error) {
	switch {
	case err != nil:
		m.refused.Inc()
		return
	case kind.Changed(reply):
		m.changed.Inc()
	default:
		m.unchanged.Inc()
	}
	for _, warning := range reply.GetWarnings() {
		m.warnings.WithLabelValues(warning.GetCode()).Inc()
	}
}

func (m *metrics) watchQueues(queues []*history.Queue) {
	with := promauto.With(m.registry)
	for _, q := range queues {
		sink := prometheus.Labels{"sink": q.Name}
		with.NewCounterFunc(prometheus.CounterOpts{Name: "umpire_history_written_total", Help: "Records written.", ConstLabels: sink},
			func() float64 { return float64(q.Written.Load()) })
		with.NewCounterFunc(prometheus.CounterOpts{Name: "umpire_history_dropped_total", Help: "Records lost because the sink could not keep up.", ConstLabels: sink},
			func() float64 { return float64(q.Dropped.Load()) })
		m.gauge("umpire_history_queue_bytes", "Records waiting to be written.", sink, func() float64 { return float64(q.Bytes()) })
	}
}

func (m *metrics) gauge(name, help string, labels prometheus.Labels, value func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, value)
}

func (m *metrics) watchQuota(class string, used *atomic.Int64) (shed prometheus.Counter) {
	labels := prometheus.Labels{"class": class}
	m.gauge("umpire_in_flight", "Calls in flight, or for the class bytes the size of the large ones.", labels, func() float64 { return float64(used.Load()) })
	return promauto.With(m.registry).NewCounter(prometheus.CounterOpts{Name: "umpire_shed_total", Help: "Calls shed under overload.", ConstLabels: labels})
}

func (m *metrics) watchReload(what string, failing func() bool) {
	m.gauge("umpire_reload_failing", "1 while the files are broken and the last good ones are in use.", prometheus.Labels{"what": what}, func() float64 {
		if failing() {
			return 1
		}
		return 0
	})
}

func (m *metrics) watchTLS(current *auth.Reloading[tls.Config]) {
	m.watchReload("tls", current.Failing)
	m.gauge("umpire_tls_certificate_expiry_timestamp_seconds", "When the certificate in use expires.", nil,
		func() float64 { return float64(current.Get().Certificates[0].Leaf.NotAfter.Unix()) })
}
