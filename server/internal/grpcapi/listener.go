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
	return newSocket(accepted), nil
}

// socket is a connection that says when it is closed, and when a write is blocked.
type socket struct {
	net.Conn
	peer      string
	closed    chan struct{}
	closeOnce sync.Once
	// writing holds a value during a write.
	writing chan struct{}
}

func newSocket(c net.Conn) *socket {
	return &socket{Conn: c, peer: c.RemoteAddr().String(), closed: make(chan struct{}), writing: make(chan struct{}, 1)}
}

func (s *socket) Write(data []byte) (int, error) {
	s.writing <- struct{}{}
	defer func() { <-s.writing }()
	return s.Conn.Write(data)
}

// awaitWrite returns when the current write, if there is one, has ended. Close ends it too.
func (s *socket) awaitWrite() {
	s.writing <- struct{}{}
	<-s.writing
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
