package prose

import (
	"strings"
	"time"
)

// Duration writes "5m", "1h30m" or "1.5s". It cuts off what is below a second from a minute on,
// and what is below a millisecond from a second on.
func Duration(d time.Duration) string {
	switch {
	case d.Abs() < time.Second:
		return d.String()
	case d.Abs() < time.Minute:
		return d.Truncate(time.Millisecond).String()
	}
	text := strings.Replace(d.Truncate(time.Second).String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}
