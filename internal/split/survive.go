package split

// survive sets Survivors, adds the fewest replicas to Sum that they need, and lowers the domains' ceilings.
// At least Survivors replicas are left after any loss exactly if no domain has more than Sum − Survivors.
func (l *bounds) survive(minAvailable int64) {
	var room, largestRoom, largestFloor int64
	for d := range l.Domains {
		room += l.lastingRoom(d)
		largestRoom = max(largestRoom, l.lastingRoom(d))
		largestFloor = max(largestFloor, l.Domains[d].Floor)
	}
	l.Survivors = min(minAvailable, room-largestRoom)
	most := l.Sum - l.Survivors
	if room > l.Sum {
		most = l.leastDomainLimit(max(most, largestFloor))
		l.Sum = most + l.Survivors
	}
	for d := range l.Domains {
		l.Domains[d].Ceiling = min(l.Domains[d].Ceiling, most)
	}
}

// lastingRoom is the most that a domain can hold without counting on targets that drain.
func (l *bounds) lastingRoom(d int) int64 { return l.Domains[d].clamp(l.facts[d].lasting) }

// leastDomainLimit returns the least limit, from start up, at which the domains can hold limit + Survivors.
//
// Raising the limit by one adds room for a replica in each domain that is not full, and one replica to place.
// Domains only get full as it rises, so a step at the present rate never goes too far. This is Newton's method.
func (l *bounds) leastDomainLimit(start int64) int64 {
	for limit := start; ; {
		missing := limit + l.Survivors
		rate := int64(-1)
		for d := range l.Domains {
			room := l.lastingRoom(d)
			missing -= min(room, limit)
			if room > limit {
				rate++
			}
		}
		if missing <= 0 {
			return limit
		}
		// The rate is above 0, because Survivors fit in the domains other than the largest.
		limit += (missing + rate - 1) / rate
	}
}
