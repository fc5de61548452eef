package replicas

// The FNV hashes are spelt out because hash/fnv would copy each string to bytes.
// Their values decide ties, so they must never change.

const (
	offset32, prime32 = 2166136261, 16777619
	offset64, prime64 = 14695981039346656037, 1099511628211
)

// fnv1a is Karmada's hash.
func fnv1a(s string) uint32 {
	h := uint32(offset32)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * prime32
	}
	return h
}

// fnv1 is KubeAdmiral's hash, of name followed by key.
func fnv1(name, key string) uint32 {
	h := uint32(offset32)
	for _, s := range [...]string{name, key} {
		for i := range len(s) {
			h = h*prime32 ^ uint32(s[i])
		}
	}
	return h
}

// scramble is balanced's hash: 64-bit FNV-1a from seed, then SplitMix64's
// finaliser. FNV alone keeps names that differ in their last letter in nearly
// one order under every key, which would starve the middle one.
func scramble(seed uint64, s string) uint64 {
	h := seed ^ offset64
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * prime64
	}
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}
