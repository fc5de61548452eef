package decision

import (
	"net/url"
	"strings"
)

// EvictedHeader names clusters that lose their replicas because a request leaves them out. History finds the
// call's record by them too. It is not a field, because it must not change the answer, and because a server
// refuses a field that it does not know.
const EvictedHeader = "x-evicted-clusters"

// FormatEvicted writes the value of EvictedHeader. It leaves out the names that would make the header too long.
func FormatEvicted(clusters []string) string {
	const maxBytes = 4096 // half of what many proxies allow
	var escaped []string
	size := 0
	for _, name := range clusters {
		name = url.QueryEscape(name)
		if size+len(name) < maxBytes {
			escaped = append(escaped, name)
			size += len(name) + len(",")
		}
	}
	return strings.Join(escaped, ",")
}

// ParseEvicted reads the value of EvictedHeader. A name with a bad escape is taken as it is written.
func ParseEvicted(header string) (clusters []string) {
	for name := range strings.SplitSeq(header, ",") {
		name = strings.TrimSpace(name)
		if unescaped, err := url.QueryUnescape(name); err == nil {
			name = unescaped
		}
		if name != "" {
			clusters = append(clusters, name)
		}
	}
	return clusters
}
