package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// listFile lists the newest records of a decision log.
func (o *historyOptions) listFile(cmd *cobra.Command, filter historyfilter.Filter) error {
	bad := &badRecords{cmd: cmd}
	var records []*umpirev1.Decision
	more := false
	// Logs may have been joined in any order.
	keepNewest := func() {
		slices.SortStableFunc(records, func(a, b *umpirev1.Decision) int { return strings.Compare(b.GetId(), a.GetId()) })
		more = more || len(records) > o.limit
		records = records[:min(len(records), o.limit)]
	}
	for d, err := range logRecords(cmd, o.file, filter, bad) {
		if err != nil {
			return err
		}
		records = append(records, d)
		if len(records)/2 > o.limit {
			keepNewest()
		}
	}
	keepNewest()
	if err := o.printList(cmd, &umpirev1.ListDecisionsResponse{Decisions: records}, more); err != nil {
		return err
	}
	return bad.err()
}

// showFromFile shows one record of a decision log, as it was recorded.
func (o *historyOptions) showFromFile(cmd *cobra.Command, id string) error {
	for d, err := range logRecords(cmd, o.file, historyfilter.Filter{}, &badRecords{cmd: cmd}) {
		if err != nil {
			return err
		}
		if d.GetId() == id {
			return view.New(cmd.OutOrStdout()).Record(&umpirev1.GetDecisionResponse{Decision: d}, o.output)
		}
	}
	return fmt.Errorf("there is no decision %s in %s", prose.Quote(id), displayName(o.file))
}
