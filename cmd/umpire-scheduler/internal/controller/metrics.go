package controller

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/umpire/umpire/internal/scheduler"
)

var reasons = []scheduler.Reason{
	scheduler.Success, scheduler.NoClusterFit, scheduler.Unschedulable, scheduler.SchedulerError, scheduler.QuotaExceeded,
}

// Metrics are the scheduler's own metrics. docs/scheduler-running.md lists them.
type Metrics struct {
	// Fallbacks is for the caller to count.
	Fallbacks prometheus.Counter

	bindings, verdicts *prometheus.GaugeVec
	moving             prometheus.Gauge
	writes             *prometheus.CounterVec
	passSeconds        prometheus.Histogram
}

// NewMetrics registers the metrics.
func NewMetrics(registry prometheus.Registerer) *Metrics {
	with := promauto.With(registry)
	m := &Metrics{
		Fallbacks: with.NewCounter(prometheus.CounterOpts{
			Name: "umpire_scheduler_fallbacks_total", Help: "Decisions made in process because no server answered.",
		}),
		bindings: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "umpire_scheduler_bindings", Help: "This scheduler's bindings, by the reason of their condition.",
		}, []string{"reason"}),
		verdicts: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "umpire_scheduler_shadow_bindings", Help: "Bindings of Karmada's own scheduler, by verdict.",
		}, []string{"verdict"}),
		moving: with.NewGauge(prometheus.GaugeOpts{
			Name: "umpire_scheduler_moving_bindings", Help: "Bindings with a move under way.",
		}),
		writes: with.NewCounterVec(prometheus.CounterOpts{
			Name: "umpire_scheduler_writes_total", Help: "Patches sent, by the part of the binding and the result.",
		}, []string{"part", "result"}),
		passSeconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "umpire_scheduler_pass_duration_seconds", Help: "Time that a pass takes to decide, without its writes.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}),
	}
	for _, r := range []result{stored, outdated, refused, unknown} {
		m.writes.WithLabelValues(string(specPart), string(r))
		m.writes.WithLabelValues(string(statusPart), string(r))
	}
	return m
}
