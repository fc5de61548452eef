package state

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// digest hashes the content of an answer. It is stored, but a change to it only makes a store write each answer again.
func (a *Answer) digest() int64 {
	var h hasher
	h.Reset()
	if a.Unknown {
		h.add("unknown", 0)
	}
	for _, place := range a.Places {
		h.add("place", place.Replicas, place.Workload, place.Cluster)
	}
	for _, waiting := range a.Waiting {
		h.add("waiting", waiting.Replicas, waiting.Workload)
		h.add("resources", 0, waiting.Resources...)
	}
	for _, use := range a.Uses {
		h.add("cluster", 0, use.GetName())
		h.addAmounts("used", use.GetUsed())
		h.addAmounts("free", use.GetFree())
	}
	h.add("actions", 0, a.Actions...)
	return int64(h.Sum64())
}

type hasher struct{ xxhash.Digest }

// add ends each text with NUL, which a clean name cannot have. The hash's Write methods never fail.
func (h *hasher) add(tag string, number int32, texts ...string) {
	var header [8]byte
	binary.BigEndian.PutUint32(header[:], uint32(number))
	binary.BigEndian.PutUint32(header[4:], uint32(len(texts)))
	_, _ = h.WriteString(tag)
	_, _ = h.Write(header[:])
	for _, text := range texts {
		_, _ = h.WriteString(text)
		_, _ = h.WriteString("\x00")
	}
}

func (h *hasher) addAmounts(tag string, amounts map[string]string) {
	for _, resource := range slices.Sorted(maps.Keys(amounts)) {
		h.add(tag, 0, resource, amounts[resource])
	}
}
