package karmada

// addUnits gives each resource a unit.
func (h *hub) addUnits(resources []*resource) {
	for _, r := range resources {
		h.Units = append(h.Units, r)
	}
}
