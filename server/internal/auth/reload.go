package auth

import (
	"bytes"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/textfile"
)

// Reloading is a value that is parsed from text files, and parsed again when they change.
// It compares their contents, because Kubernetes replaces mounted files through symlinks.
type Reloading[T any] struct {
	paths []string
	parse func(contents [][]byte) (*T, error)
	log   *zap.Logger

	value     atomic.Pointer[T]
	failing   atomic.Bool
	checkedAt atomic.Int64 // in Unix seconds

	mu       sync.Mutex
	contents [][]byte // that value was parsed from
}

func newReloading[T any](log *zap.Logger, parse func([][]byte) (*T, error), paths ...string) (*Reloading[T], error) {
	r := &Reloading[T]{paths: paths, parse: parse, log: log.With(zap.Strings("files", paths))}
	_, err := r.load()
	return r, err
}

// Get returns the last good value. Once a second, one caller first checks the files.
func (r *Reloading[T]) Get() *T {
	now := time.Now().Unix()
	if last := r.checkedAt.Load(); now != last && r.checkedAt.CompareAndSwap(last, now) {
		changed, err := r.load()
		wasFailing := r.failing.Swap(err != nil)
		if err != nil && !wasFailing {
			r.log.Error("the files cannot be reloaded; keeping the last good ones", zap.Error(err))
		} else if changed {
			r.log.Info("reloaded")
		}
	}
	return r.value.Load()
}

// Failing reports whether the files are broken, so that an older value is in use.
func (r *Reloading[T]) Failing() bool {
	r.Get()
	return r.failing.Load()
}

func (r *Reloading[T]) load() (changed bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	contents := make([][]byte, len(r.paths))
	for i, path := range r.paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return false, err
		}
		contents[i], err = textfile.Decode(data)
		if err != nil {
			return false, err
		}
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
