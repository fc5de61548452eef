// Package version says which build of umpire is running.
package version

import (
	"runtime/debug"
	"sync"
)

const module = "github.com/umpire/umpire"

// stamped is set by the linker in release builds.
var stamped string

// String is the release, or else the module version that Go recorded, or else "dev".
var String = sync.OnceValue(func() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		// umpire is a dependency in a program that embeds it.
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "dev"
})
