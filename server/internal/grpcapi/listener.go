package grpcapi

import (
	"context"
	"net"
	"sync"

	"google.golang.org/grpc/peer"
)

// Listener lets a call reach its connection. A server from New must serve one.
type Listener struct{ net.Listener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &socket{Conn: accepted, closed: make(chan struct{})}, nil
}

// socket is a connection that says when it is closed.
type socket struct {
	net.Conn
	closed    chan struct{}
	closeOnce sync.Once
}

func (s *socket) Close() error {
	s.closeOnce.Do(func() { close(s.closed) })
	return s.Conn.Close()
}

// socketAddr carries the socket, because its addresses are all that gRPC shows a call of its connection.
type socketAddr struct {
	net.Addr
	socket *socket
}

func (s *socket) LocalAddr() net.Addr { return socketAddr{s.Conn.LocalAddr(), s} }

func socketOf(ctx context.Context) *socket {
	p, _ := peer.FromContext(ctx)
	return p.LocalAddr.(socketAddr).socket //nolint:forcetypeassert // Listener made it
}
