package split

// tournament keeps the best of some values as they change. Its second half is the values.
// Node i has the better of nodes 2i and 2i+1.
type tournament[T any] []T

func (t tournament[T]) winner() T     { return t[1] }
func (t tournament[T]) leaf(i int) *T { return &t[len(t)/2+i] }

func (t tournament[T]) playAll(better func(a, b T) T) {
	for node := len(t)/2 - 1; node > 0; node-- {
		t[node] = better(t[2*node], t[2*node+1])
	}
}

func (t tournament[T]) set(i int, value T, better func(a, b T) T) {
	*t.leaf(i) = value
	for node := (len(t)/2 + i) / 2; node > 0; node /= 2 {
		t[node] = better(t[2*node], t[2*node+1])
	}
}
