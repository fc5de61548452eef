package shadow

import (
	"context"
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

// withBalanced returns the bindings' reports, with what balanced would do if it had them all and could rebalance.
func withBalanced(ctx context.Context, ask policysplit.Ask, now *view, news []*followed) ([]Report, error) {
	reports := make([]Report, len(news))
	var items []*policysplit.Item
	var itemReports []*Report
	parsed := map[string]*policysplit.Settings{}
	for i, f := range news {
		reports[i] = f.report
		item, err := f.item(now, parsed)
		if err != nil {
			reports[i].addNote("The annotation %s is invalid: %s", policysplit.Key, sentence(err.Error()))
		}
		if item != nil {
			items, itemReports = append(items, item), append(itemReports, &reports[i])
		}
	}
	if len(items) == 0 {
		return reports, nil
	}
	answers, err := policysplit.Schedule(ctx, ask, now.clusters, items, policysplit.Options{DryRun: true})
	if err != nil {
		return nil, err
	}
	for i, a := range answers {
		itemReports[i].setBalanced(a, items[i].Binding.Clusters)
	}
	return reports, nil
}

// item returns nil if balanced does not apply. The error is that of the policy's annotation.
// parsed has the annotations that were read before.
func (f *followed) item(now *view, parsed map[string]*policysplit.Settings) (*policysplit.Item, error) {
	b := f.seen
	s, _ := now.compile(b) // the report has the error
	if s == nil || b.Replicas == 0 {
		return nil, nil
	}
	text := "{}"
	strategy := s.Placement().Strategy()
	if b.Policy.Split != nil {
		text = *b.Policy.Split
	} else if strategy == karmada.Duplicated || strategy == karmada.Aggregated {
		return nil, nil
	}
	if parsed[text] == nil {
		settings, err := policysplit.Parse(text)
		if err != nil {
			return nil, err
		}
		parsed[text] = settings
	}
	request := requestOf(b, b)
	request.Running = f.running
	return &policysplit.Item{
		Name: b.Key, Scheduler: s, Binding: request, Settings: parsed[text], Priority: b.Priority,
		Choice: policysplit.Rebalance,
	}, nil
}

func (r *Report) setBalanced(a policysplit.Answer, current []karmada.TargetCluster) {
	if a.Err != nil {
		r.addNote("balanced has no answer: %s", sentence(a.Err.Error()))
		return
	}
	r.Balanced = describe(a.Clusters, true)
	r.Moves = min(excess(current, a.Clusters), excess(a.Clusters, current))
	if a.Unplaced > 0 {
		r.addNote("balanced would leave %s unplaced.", prose.Count(int64(a.Unplaced), "replica"))
	}
	for _, warning := range a.Warnings {
		r.addNote("%s", warning.GetMessage())
	}
}

// excess counts the replicas that one split has beyond another, cluster by cluster.
func excess(split, other []karmada.TargetCluster) (sum int64) {
	replicas := karmada.ReplicasByCluster(other)
	for _, t := range split {
		sum += int64(max(0, t.Replicas-replicas[t.Name]))
	}
	return sum
}

func (r *Report) addNote(format string, args ...any) {
	r.Note = strings.TrimSpace(r.Note + " " + fmt.Sprintf(format, args...))
}
