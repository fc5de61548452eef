package testkit

import (
	"fmt"
	"syscall"
	"testing"
)

// ReserveAddr returns a loopback address that the system gives to no other test until this one ends.
// Use it for a server that starts later, or that stops and starts again.
//
// It keeps a socket bound to the port without listening. A server that sets SO_REUSEADDR, as Go and
// PostgreSQL do, can listen there. While no server listens, a connection is refused.
func ReserveAddr(t testing.TB) string {
	t.Helper()
	// The lock keeps the socket out of a child process that starts before CloseOnExec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	Must(t, err)
	syscall.CloseOnExec(socket)
	t.Cleanup(func() { _ = syscall.Close(socket) })

	Must(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	// BSD systems let a server share the port only if this socket has the wildcard address.
	Must(t, syscall.Bind(socket, &syscall.SockaddrInet4{}))
	bound, err := syscall.Getsockname(socket)
	Must(t, err)
	address, ok := bound.(*syscall.SockaddrInet4)
	if !ok {
		t.Fatalf("the socket has the address %v, which is not IPv4", bound)
	}
	return fmt.Sprintf("127.0.0.1:%d", address.Port)
}
