package cli

import (
	"cmp"
	"os"
	"runtime/debug"
)

// tuneMemory makes the garbage collector run rarely while the heap is small, and sets a soft limit.
// GOMEMLIMIT and GOGC take precedence.
func (o *serveOptions) tuneMemory() {
	const headroom = 128 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(cmp.Or(o.memoryLimit, o.config.History.MemoryBytes+headroom)))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}
