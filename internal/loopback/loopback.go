// Package loopback tells whether an address stays on this machine.
package loopback

import (
	"net"
	"strings"
)

// Is reports whether a HOST or HOST:PORT is localhost or a loopback IP. It resolves no name, since a name's owner could point it anywhere.
func Is(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
