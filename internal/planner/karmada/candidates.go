package karmada

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// boundScore is the score of a cluster that is in the binding now. Any other has 0.
const boundScore = 100

// candidate is a cluster that has passed every test.
type candidate struct {
	*cluster
	tier, current int32
	score, room   int64
}

// byRank is the order in which Karmada prefers candidates.
func byRank(a, b candidate) int {
	if order := cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(b.score, a.score), cmp.Compare(b.room, a.room)); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// admission is a policy's view of a cluster. Each string is why it fails that test, if it does.
type admission struct {
	affinity, taint, topology string
	// tier is the first overflow group that admits a cluster which affinity does not, from 1.
	tier int32
}

// admit tests every cluster against one of the terms, or with term -1 against clusterAffinity.
func (p *policy) admit(cs *clusters, term int) []admission {
	if known, ok := p.admissions[term]; ok {
		return known
	}
	affinity, overflow := p.Placement.Affinity, []namedAffinity(nil)
	if term >= 0 {
		affinity, overflow = &p.Placement.Terms[term].Affinity, p.Placement.Terms[term].Overflow
	}
	all := make([]admission, len(cs.all))
	for i, c := range cs.all {
		a := &all[i]
		if cs.invented && !sets.Has(p.names, c.Name) {
			a.affinity = "no Cluster is given, and the policy does not name it"
			continue
		}
		if a.affinity = affinity.Rejects(&c.Cluster); a.affinity != "" {
			a.tier = int32(1 + slices.IndexFunc(overflow, func(o namedAffinity) bool { return o.Rejects(&c.Cluster) == "" }))
		}
		a.taint, a.topology = p.Placement.untolerated(c), p.Placement.lacks(c)
	}
	p.admissions[term] = all
	return all
}

func (p *placement) untolerated(c *cluster) string {
	for _, taint := range c.taints {
		blocks := taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute
		if blocks && !slices.ContainsFunc(p.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) }) {
			return "its taint " + taint.ToString() + " is not tolerated"
		}
	}
	return ""
}

// tolerates is Kubernetes' rule. Its own method for it changes signature between the versions that umpire builds with.
func tolerates(t corev1.Toleration, taint corev1.Taint) bool {
	if t.Effect != "" && t.Effect != taint.Effect || t.Key != "" && t.Key != taint.Key {
		return false
	}
	return t.Operator == corev1.TolerationOpExists || (t.Operator == "" || t.Operator == corev1.TolerationOpEqual) && t.Value == taint.Value
}

func (p *placement) lacks(c *cluster) string {
	for _, s := range p.Spread {
		if s.Field == "provider" && c.Provider == "" || s.Field == "region" && c.Region == "" || s.Field == "zone" && len(c.Zones) == 0 {
			return "it has no " + s.Field + " to spread by"
		}
	}
	return ""
}

// rejection names the first test that a cluster fails, and why.
func (n *run) rejection(c *cluster, a admission, bound bool) (test, why string) {
	switch {
	case n.scenario.Removed(c.Name):
		return "presence", "it is removed"
	case c.deleting:
		return "presence", "it is being deleted"
	case a.affinity != "" && (a.tier == 0 || !n.counted):
		return "affinity", a.affinity
	case a.taint != "" && !bound:
		return "taint", a.taint
	case !c.assumed && !bound && !c.apis[[2]string{n.APIVersion, n.Kind}]:
		return "API", "its status.apiEnablements does not list the resource's API"
	case a.topology != "":
		return "topology", a.topology
	case slices.Contains(n.now.evicted, c.Name):
		return "eviction", "the resource is being evicted from it"
	}
	return "", ""
}

// candidates returns the clusters that pass under one term, in rank, or says why there are none.
func (n *run) candidates(term int) ([]candidate, error) {
	admissions := n.policy.admit(n.clusters, term)
	passed := make([]candidate, 0, len(admissions))
	for i, c := range n.clusters.all {
		current, bound := n.current[c.Name]
		if test, why := n.rejection(c, admissions[i], bound); test != "" {
			if n.log.Explaining {
				n.log.Explainf(notes.Code("REJECTED_"+strings.ToUpper(test)), c.Name, "%s fails the %s test: %s.", c.Name, test, why)
			}
			continue
		}
		k := candidate{cluster: c, tier: admissions[i].tier, current: current, room: boundless + int64(current)}
		if bound {
			k.score = boundScore
		}
		if n.total > 0 && !c.assumed {
			// The summary has not seen a first plan's replicas, so they must not add to the room.
			k.room = c.free(n.workload) + int64(n.running[c.Name])
		}
		passed = append(passed, k)
	}
	if len(passed) == 0 {
		return nil, n.noCandidate(admissions)
	}
	slices.SortFunc(passed, byRank)
	return passed, nil
}

func (n *run) noCandidate(admissions []admission) error {
	if n.clusters.invented && (len(n.policy.names) == 0 || len(n.scenario.Without) == 0) {
		return fmt.Errorf("the policy needs Cluster objects to choose among, and none is given; export them with `%s`", exportClusters)
	}
	failed := map[string][]string{}
	for i, c := range n.clusters.all {
		_, bound := n.current[c.Name]
		_, why := n.rejection(c, admissions[i], bound)
		failed[why] = append(failed[why], c.Name)
	}
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(failed)) {
		parts = append(parts, fmt.Sprintf("%s (%s)", prose.List(failed[why]), why))
	}
	return fmt.Errorf("no cluster passes the policy's tests: %s", prose.List(parts))
}
