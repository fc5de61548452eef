package hubmodel

import "time"

// delayed is a value whose changes arrive late, in the order that they were sent.
type delayed[T comparable] struct {
	value T
	queue []change[T]
}

type change[T comparable] struct {
	value   T
	arrival time.Time
}

// latest returns the value that was sent last.
func (d *delayed[T]) latest() T {
	if len(d.queue) > 0 {
		return d.queue[len(d.queue)-1].value
	}
	return d.value
}

func (d *delayed[T]) send(value T, arrival time.Time) {
	if value != d.latest() {
		d.queue = append(d.queue, change[T]{value, arrival})
	}
}

// receive takes the changes that have arrived, and reports whether the value differs.
func (d *delayed[T]) receive(now time.Time) bool {
	before := d.value
	for len(d.queue) > 0 && !now.Before(d.queue[0].arrival) {
		d.value, d.queue = d.queue[0].value, d.queue[1:]
	}
	return d.value != before
}
