// Package loopback tells whether an address is on this machine.
package loopback

import (
	"net"
	"strings"
)

// Is reports whether a HOST or HOST:PORT is localhost or a loopback IP address.
// It does not resolve names, because the owner of a name can point it at any address.
func Is(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
