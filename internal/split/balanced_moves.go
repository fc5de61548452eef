package split

// BalancedWouldMove reports whether Balanced, with no options, would move a replica if the targets ran these counts
// and the total were their sum. It takes at most one pass over the targets, and does not split.
func BalancedWouldMove(targets []Target, counts []int64) bool {
	var isOutOfBounds bool
	// bestNew is the first replica that Balanced would add, and worstRunning the first that it would remove.
	var bestNew, worstRunning rank
	for i := range targets {
		t := &targets[i]
		count := counts[i]
		r := t.balancedRangeAt(count)
		isOutOfBounds = isOutOfBounds || count != r.clamp(count)
		if next := (rank{t, count}); count < r.Ceiling && (bestNew.target == nil || next.isAbove(bestNew)) {
			bestNew = next
		}
		if last := (rank{t, count - 1}); count > r.Floor && (worstRunning.target == nil || worstRunning.isAbove(last)) {
			worstRunning = last
		}
		// A move is one gain and one loss. In a tie the running replica stays.
		canMove := bestNew.target != nil && worstRunning.target != nil
		if canMove && (isOutOfBounds || bestNew.isAbove(worstRunning)) {
			return true
		}
	}
	return false
}

// rank is the place, in Balanced's order, of the next replica of a target that already has held replicas.
type rank struct {
	target *Target
	held   int64
}

// isAbove compares by class and then by quotient. It is false for a tie.
func (a rank) isAbove(b rank) bool {
	if order := compareClasses(a.target, b.target); order != 0 {
		return order < 0
	}
	return compareQuotients(max(1, a.target.Weight), a.held, max(1, b.target.Weight), b.held) > 0
}
