// Package metrics holds the server's Prometheus metrics.
// No label's value comes from a caller, so the number of series is fixed.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/history"
)

// Metrics is the metrics of one server.
type Metrics struct {
	// Handler serves them to Prometheus.
	Handler http.Handler

	factory                       promauto.Factory
	requests, decisions, warnings *prometheus.CounterVec
	duration                      *prometheus.HistogramVec
}

// New registers the metrics that every server has.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}),
		factory: promauto.With(registry),
	}
	m.gauge("umpire_build_info", "Always 1; the label gives the version.",
		prometheus.Labels{"version": version.String()}, func() int64 { return 1 })
	m.requests = m.counterVec("umpire_requests_total", "Calls finished, by RPC, transport and gRPC code.",
		"method", "transport", "code")
	m.decisions = m.counterVec("umpire_decisions_total", "Decisions, by kind and outcome: changed, unchanged or refused.",
		"kind", "outcome")
	m.warnings = m.counterVec("umpire_warnings_total", "Warnings given, by kind of decision and code.", "kind", "code")
	m.duration = m.factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "umpire_request_duration_seconds", Help: "Time from a call's arrival until its answer is sent.",
		Buckets: []float64{.00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30},
	}, []string{"method"})
	return m
}

// WatchQueues reports on history's queues.
func (m *Metrics) WatchQueues(queues []*history.Queue) {
	for _, q := range queues {
		labels := prometheus.Labels{"sink": q.Name}
		m.counter("umpire_history_written_total", "Records written.", labels, q.Written.Load)
		m.counter("umpire_history_dropped_total", "Records lost because the sink could not keep up.", labels, q.Dropped.Load)
		m.gauge("umpire_history_queue_bytes", "Records waiting to be written.", labels,
			func() int64 { return int64(q.Bytes()) })
	}
}

// WatchStateQueue reports on the queue of the current state.
func (m *Metrics) WatchStateQueue(q *history.StateQueue) {
	m.counter("umpire_state_written_total", "Answers written to the current state.", nil, q.Written.Load)
	m.counter("umpire_state_dropped_total", "Answers that never reached the current state.", nil, q.Dropped.Load)
	m.gauge("umpire_state_queue_bytes", "Answers waiting to be written to the current state.", nil,
		func() int64 { return int64(q.Bytes()) })
}

// WatchAdmission reports on the queues that calls wait in.
func (m *Metrics) WatchAdmission(queues []*admission.Queue) {
	for _, q := range queues {
		labels := prometheus.Labels{"class": q.Name}
		m.gauge("umpire_in_flight", "Calls in flight. For the classes of bytes, the size of requests or replies.", labels,
			func() int64 { return int64(q.Used()) })
		m.gauge("umpire_queue_length", "Calls that wait.", labels, func() int64 { return int64(q.Waiting()) })
		m.counter("umpire_shed_total", "Calls shed under overload.", labels, q.Shed.Load)
		wait := m.factory.NewHistogram(prometheus.HistogramOpts{
			Name: "umpire_queue_wait_seconds", Help: "Time in the queue, of the calls that had to wait.",
			ConstLabels: labels, Buckets: []float64{.001, .01, .1, .25, .5, 1, 2.5, 5, 10, 60},
		})
		q.OnWait = func(waited time.Duration) { wait.Observe(waited.Seconds()) }
	}
}

// WatchReload reports on files that are read again when they change.
func (m *Metrics) WatchReload(what string, failing func() bool) {
	const help = "1 while the files are broken and the last good ones are in use."
	m.gauge("umpire_reload_failing", help, prometheus.Labels{"what": what}, func() int64 {
		if failing() {
			return 1
		}
		return 0
	})
}

// WatchCertificate reports when the server's certificate expires.
func (m *Metrics) WatchCertificate(expiry func() time.Time) {
	m.gauge("umpire_tls_certificate_expiry_timestamp_seconds", "When the certificate in use expires.", nil,
		func() int64 { return expiry().Unix() })
}

func (m *Metrics) counterVec(name, help string, labels ...string) *prometheus.CounterVec {
	return m.factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (m *Metrics) counter(name, help string, labels prometheus.Labels, value func() int64) {
	options := prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
	m.factory.NewCounterFunc(options, func() float64 { return float64(value()) })
}

func (m *Metrics) gauge(name, help string, labels prometheus.Labels, value func() int64) {
	options := prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}
	m.factory.NewGaugeFunc(options, func() float64 { return float64(value()) })
}
