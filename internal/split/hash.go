package split

import "hash/fnv"

// These hashes decide ties, so their values must never change.

// karmadaHash is 32-bit FNV-1a.
func karmadaHash(key string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(key))
	return h.Sum32()
}

// kubeAdmiralHash is 32-bit FNV-1, of name followed by key.
func kubeAdmiralHash(name, key string) uint32 {
	h := fnv.New32()
	h.Write([]byte(name))
	h.Write([]byte(key))
	return h.Sum32()
}

// tieHash is the hash of Balanced: 64-bit FNV-1a from a seed, which hash/fnv cannot take, and then the
// finalizer of SplitMix64. With FNV alone, names that differ only in their last letter keep nearly the
// same order under every key, so the middle one would never win a tie.
func tieHash(seed uint64, text string) uint64 {
	const (
		fnvOffset = 14695981039346656037
		fnvPrime  = 1099511628211
	)
	h := seed ^ fnvOffset
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * fnvPrime
	}
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
