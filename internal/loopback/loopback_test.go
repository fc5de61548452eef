package loopback_test

import (
	"testing"

	"github.com/umpire/umpire/internal/loopback"
)

func TestIs(t *testing.T) {
	for want, addresses := range map[bool][]string{
		true:  {"localhost", "LOCALHOST:80", "127.0.0.1", "127.3.2.1:7600", "::1", "[::1]", "[::1]:7600"},
		false: {"", ":7600", "0.0.0.0:7600", "[::]:7600", "192.0.2.1", "localhost.example", "127.0.0.1.example:80"},
	} {
		for _, address := range addresses {
			if loopback.Is(address) != want {
				t.Errorf("Is(%q) is not %t", address, want)
			}
		}
	}
}
