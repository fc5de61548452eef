package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/postgres"
	"github.com/umpire/umpire/server/internal/history/store"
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
	// QueueBytes bounds what waits for a store, or a log, that is slow or down.
	QueueBytes int
	// Log, if set, also gets each record as a line of JSON.
	Log io.Writer
}

func (s *Server) openHistory() error {
	h := s.config.History
	options := history.Options{Log: h.Log, ChangesOnly: h.ChangesOnly, QueueBytes: h.QueueBytes, Logger: s.log}
	switch {
	case h.Store == "off":
	case h.Store == "memory":
		options.Store = store.NewMemory(h.MemoryBytes)
	case strings.HasPrefix(h.Store, "postgres://") || strings.HasPrefix(h.Store, "postgresql://"):
		opened, err := postgres.Open(h.Store, h.Retention, s.log)
		if err != nil {
			return fmt.Errorf("history: %w", err)
		}
		options.Store = opened
	default:
		return errors.New("history must be memory, off or a postgres:// URL") // the value may hold a password
	}
	s.recorder = history.NewRecorder(options)
	s.metrics.watchQueues(s.recorder.Queues())
	return nil
}

func (s *Server) addHistory(decider umpirev1.DecisionServiceServer) {
	service := &history.Service{Recorder: s.recorder, Decider: decider}
	reads := s.newQuota("history", "max-history-reads", s.config.Limits.HistoryReads)
	for _, m := range []*method{
		unary(umpirev1.HistoryService_ListDecisions_FullMethodName, service.List),
		unary(umpirev1.HistoryService_GetDecision_FullMethodName, service.Get),
		unary(umpirev1.HistoryService_CountDecisions_FullMethodName, service.Count),
		serverStream(s, umpirev1.HistoryService_WatchDecisions_FullMethodName, service.Watch),
	} {
		if m.needs, m.size = auth.History, (sizeLimit{"history-request-bytes", small}); !m.serverStreams {
			m.timeout, m.inFlight = 30*time.Second, reads
		}
		s.add(m)
	}
}

// record passes each decision and refusal to history.
func (s *Server) record(next handler) handler {
	return func(ctx context.Context, c *call) (proto.Message, error) {
		reply, err := next(ctx, c)
		if c.method.recordAs == nil || wasShed(err) {
			return reply, err
		}
		finished := history.Call{
			Kind: c.method.recordAs, Caller: c.caller, Start: c.start, End: time.Now(), Request: c.request, Err: err, Unread: !c.received || c.unread != nil,
		}
		if err == nil {
			finished.Reply = reply
		}
		if c.link.transport() == overGRPC {
			finished.EncodedRequest = c.data
		}
		c.id = s.recorder.Record(&finished)
		if c.encoded = finished.EncodedReply; c.id != "" && c.within == nil {
			c.link.announce(c.id)
		}
		return reply, err
	}
}
