package view

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const useBarWidth = 10

// clusterUseTable has a row for each cluster and a column for each resource, if that fits the width.
// Otherwise it has a row for each resource of each cluster.
func clusterUseTable(clusters []*umpirev1.ScheduledCluster, width int) *table {
	var resources []string
	tall := newTable("CLUSTER", "RESOURCE", "USE")
	for _, c := range clusters {
		names := resourcesOf(c)
		if len(names) == 0 {
			tall.add(text(c.GetName()), dash, dash)
		}
		for _, name := range names {
			tall.add(text(c.GetName()), text(name), useBar(c, name))
		}
		resources = append(resources, names...)
	}
	resources = sets.Of(resources)
	if len(resources)*useBarWidth > width {
		return tall
	}

	wide := newTable(slices.Concat([]string{"CLUSTER"}, resources)...)
	for _, c := range clusters {
		row := []cell{text(c.GetName())}
		for _, name := range resources {
			row = append(row, useBar(c, name))
		}
		wide.add(row...)
	}
	if wide.width() > width {
		return tall
	}
	return wide
}

func resourcesOf(c *umpirev1.ScheduledCluster) []string {
	return sets.Of(slices.AppendSeq(slices.Collect(maps.Keys(c.GetUsed())), maps.Keys(c.GetFree())))
}

// useBar gives text such as "███████░░░ 6 of 8". The bar is full only if nothing is free,
// and empty only if nothing is used.
func useBar(c *umpirev1.ScheduledCluster, name string) cell {
	usedText, isUsed := c.GetUsed()[name]
	freeText, isBounded := c.GetFree()[name]
	if !isUsed && !isBounded {
		return dash
	}
	usedText = cmp.Or(usedText, "0")
	used, usedOK := parseAmount(usedText)
	free, freeOK := parseAmount(freeText)
	switch {
	case usedOK && !isBounded:
		return text(formatAmount(name, used) + ", no limit")
	case !usedOK || !freeOK: // a record from a file can hold any text
		return text(usedText + " used, " + freeText + " free")
	}

	filled, colour := 0, cyan
	if used > 0 && free > 0 {
		filled = min(max(1, int(useBarWidth*used/(used+free))), useBarWidth-1)
	} else if used > 0 {
		filled, colour = useBarWidth, yellow
	}
	blocks := strings.Repeat("█", filled) + strings.Repeat("░", useBarWidth-filled)
	return styled(colour, fmt.Sprintf("%s %s of %s", blocks, formatAmount(name, used), formatAmount(name, used+free)))
}

func parseAmount(quantity string) (amount float64, ok bool) {
	var q capacity.Quantity
	err := q.UnmarshalJSON([]byte(quantity))
	return q.AsApproximateFloat64(), err == nil
}

// formatAmount writes a large amount of anything but CPUs and pods in binary units, as it is nearly always bytes.
func formatAmount(name string, amount float64) string {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	round := func(n, scale float64) string { return strconv.FormatFloat(math.Round(n*scale)/scale, 'f', -1, 64) }
	switch {
	case name == capacity.CPU || name == capacity.Pods || amount < mebibyte:
		return round(amount, 1000)
	case amount < gibibyte:
		return round(amount/mebibyte, 10) + "Mi"
	}
	return round(amount/gibibyte, 10) + "Gi"
}
