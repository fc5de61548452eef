package cli

import (
	"cmp"
	"os"
	"runtime/debug"
)

// tuneMemory makes the garbage collector run rarely while the heap is small, and sets a soft limit.
// GOMEMLIMIT and GOGC take precedence.
func (o *serveOptions) tuneMemory() {
	const headroom = 64 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		h := o.config.History
		debug.SetMemoryLimit(int64(cmp.Or(o.memoryLimit, h.MemoryBytes+h.StateMemoryBytes+headroom)))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
}
