package testkit

import (
	"errors"
	"net"
	"syscall"
	"testing"
)

func TestAServerCanRestartOnAReservedAddress(t *testing.T) {
	addr := ReserveAddr(t)
	for range 2 {
		listener, err := net.Listen("tcp", addr)
		Must(t, err)
		conn, err := net.Dial("tcp", addr)
		Must(t, err)
		Must(t, conn.Close())
		Must(t, listener.Close())

		if _, err := net.Dial("tcp", addr); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Fatalf("with no server, a connection gave %v, want a refusal", err)
		}
	}
}

func TestNoOtherListenerGetsAReservedPort(t *testing.T) {
	// Without the reservation, about 1 listener in 70 would get one of these ports.
	reserved := map[string]bool{}
	for range 100 {
		reserved[ReserveAddr(t)] = true
	}
	for range 2000 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		Must(t, err)
		Must(t, listener.Close())
		if reserved[listener.Addr().String()] {
			t.Fatalf("a listener got the reserved address %s", listener.Addr())
		}
	}
}
