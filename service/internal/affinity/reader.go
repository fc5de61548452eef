package affinity

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/lru"
)

// These keep the cache to a few megabytes, whatever callers send.
const (
	maxCachedSelectors     = 256
	maxCachedSelectorBytes = 256
)

// Reader reads affinities. It is safe for concurrent use. The zero value remembers nothing.
type Reader struct {
	// selectors maps a text to its labels.Selector, which is never modified.
	selectors *lru.Cache
}

// NewCachingReader returns a Reader that remembers recent selectors. Controllers send the same few on every call.
func NewCachingReader() Reader { return Reader{lru.New(maxCachedSelectors)} }

func (r Reader) parse(text string) (labels.Selector, error) {
	if r.selectors == nil || len(text) > maxCachedSelectorBytes {
		return labels.Parse(text)
	}
	cached, _ := r.selectors.Get(text)
	if selector, ok := cached.(labels.Selector); ok {
		return selector, nil
	}
	text = strings.Clone(text) // it may be a small part of a long string
	selector, err := labels.Parse(text)
	if err == nil {
		r.selectors.Add(text, selector)
	}
	return selector, err
}
