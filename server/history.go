package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/postgres"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/metrics"
)

// History says where decisions are recorded.
type History struct {
	// Store is "memory", "off", or a postgres:// URL.
	Store string
	// MemoryBytes bounds the memory store.
	MemoryBytes int
	// Retention is how long PostgreSQL keeps a record.
	Retention time.Duration
	// ChangesOnly records only changes, warnings and refusals.
	ChangesOnly bool
	// QueueBytes bounds the records that wait while a store or a log is slow or down.
	QueueBytes int
	// Log, if set, also gets each record as a line of JSON.
	Log io.Writer
	// StateMemoryBytes bounds the current state of the memory store.
	StateMemoryBytes int
	// StateRetention is how long the current state keeps an answer that is not given again.
	// The default is 30 days, or Retention if that is longer.
	StateRetention time.Duration
}

func (h History) stateRetention() time.Duration {
	return cmp.Or(h.StateRetention, max(30*24*time.Hour, h.Retention))
}

// openHistory starts a recorder, which the caller must close.
func openHistory(config Config, m *metrics.Metrics) (*history.Recorder, error) {
	h := config.History
	options := history.Options{
		DecisionLog: h.Log, ChangesOnly: h.ChangesOnly, QueueBytes: h.QueueBytes, Logger: config.Logger,
	}
	switch {
	case h.Store == "off":
	case h.Store == "memory":
		options.Store = store.NewMemory(h.MemoryBytes)
		options.State = state.NewMemory(h.StateMemoryBytes, h.stateRetention())
	case strings.HasPrefix(h.Store, "postgres://") || strings.HasPrefix(h.Store, "postgresql://"):
		opened, err := postgres.Open(h.Store, postgres.Options{
			Retention: h.Retention, StateRetention: h.stateRetention(), Logger: config.Logger,
		})
		if err != nil {
			return nil, fmt.Errorf("history: %w", err)
		}
		options.Store = opened
		options.State = opened.State
	default:
		// The error leaves out the value, which may hold a password.
		return nil, errors.New("history must be memory, off or a postgres:// URL")
	}
	recorder := history.NewRecorder(options)
	m.WatchQueues(recorder.Queues)
	if recorder.StateQueue != nil {
		m.WatchStateQueue(recorder.StateQueue)
	}
	return recorder, nil
}
