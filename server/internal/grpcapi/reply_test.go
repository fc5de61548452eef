package grpcapi

import (
	"context"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"

	"github.com/umpire/umpire/server/internal/pipeline"
)

// neverFrees treats a reply as gRPC does if the call ends just before the reply reaches the writer.
type neverFrees struct {
	grpc.ServerStream
	ctx context.Context
}

func (s neverFrees) Context() context.Context { return s.ctx }

func (neverFrees) SendMsg(any) error { return nil }

func TestTheReplyOfAnEndedCallIsHeldOnlyWhileAWriteIsBlocked(t *testing.T) {
	for isBlocked, want := range map[bool]error{false: context.Canceled, true: pipeline.ErrReplyNotRead} {
		synctest.Test(t, func(t *testing.T) {
			near, _ := net.Pipe()
			s := newSocket(near)
			defer s.Close()
			if isBlocked {
				go func() { _, _ = s.Write([]byte("unread")) }()
			}
			ctx, cancel := context.WithCancel(peer.NewContext(t.Context(), &peer.Peer{LocalAddr: s.LocalAddr()}))
			cancel()
			err := conn{neverFrees{ctx: ctx}}.Reply(pipeline.Reply{Data: make([]byte, 1<<20), Timeout: time.Minute})
			if isClosed := near.SetDeadline(time.Time{}) != nil; !errors.Is(err, want) || isClosed != isBlocked {
				t.Errorf("blocked: %t; got %v, and closed: %t", isBlocked, err, isClosed)
			}
		})
	}
}
