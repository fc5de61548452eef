package auth

import (
	"bytes"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

// Reloading is a value that is made from files, and made again when they change.
// It compares their contents, since Kubernetes swaps them through symlinks.
type Reloading[T any] struct {
	paths []string
	parse func(contents [][]byte) (*T, error)
	log   *zap.Logger

	value   atomic.Pointer[T]
	failing atomic.Bool
	checked atomic.Int64 // in seconds

	mu       sync.Mutex
	contents [][]byte // of the value
}

func newReloading[T any](log *zap.Logger, parse func([][]byte) (*T, error), paths ...string) (*Reloading[T], error) {
	r := &Reloading[T]{paths: paths, parse: parse, log: log.With(zap.Strings("files", paths))}
	_, err := r.load()
	return r, err
}

// Get returns the last good value. Once a second, one caller looks at the files first.
func (r *Reloading[T]) Get() *T {
	if now, last := time.Now().Unix(), r.checked.Load(); now != last && r.checked.CompareAndSwap(last, now) {
		changed, err := r.load()
		if wasFailing := r.failing.Swap(err != nil); err != nil && !wasFailing {
			r.log.Error("the files cannot be reloaded; keeping the last good ones", zap.Error(err))
		} else if changed {
			r.log.Info("reloaded")
		}
	}
	return r.value.Load()
}

// Failing reports whether the files are broken, and an older value is in use.
func (r *Reloading[T]) Failing() bool {
	r.Get()
	return r.failing.Load()
}

func (r *Reloading[T]) load() (changed bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	contents := make([][]byte, len(r.paths))
	for i, path := range r.paths {
		if contents[i], err = os.ReadFile(path); err != nil {
			return false, err
		}
		contents[i] = bytes.TrimPrefix(contents[i], []byte("\uFEFF"))
	}
	if slices.EqualFunc(contents, r.contents, bytes.Equal) {
		return false, nil
	}
	value, err := r.parse(contents)
	if err != nil {
		return false, err
	}
	r.value.Store(value)
	r.contents = contents
	return true, nil
}
