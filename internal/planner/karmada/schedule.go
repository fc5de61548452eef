package karmada

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

// schedule tries each term in turn, and takes the first that succeeds.
func (n *run) schedule() (binding, *umpirev1.Note) {
	p := &n.policy.Placement
	first := -1 // clusterAffinity
	if len(p.Terms) > 0 {
		if first = max(0, p.termNamed(n.now.observed)); n.now.fresh {
			first = 0
		}
	}
	var causes []string
	for term := first; term < len(p.Terms); term++ {
		name := ""
		if term >= 0 {
			name = p.Terms[term].Name
			n.log.Explainf("TERM", name, "The affinity term %s is tried.", name)
		}
		shares, err := n.attempt(term)
		if err == nil {
			return binding{shares: shares, observed: name}, nil
		}
		cause := err.Error()
		if term >= 0 {
			n.log.Explainf("TERM_FAILED", name, "The affinity term %s fails: %s.", name, cause)
			cause = "under the term " + name + ", " + cause
		}
		causes = append(causes, cause)
	}
	return binding{}, notes.Newf("UNSCHEDULABLE", n.String(), "%s cannot be placed: %s.", n.Object, strings.Join(causes, "; "))
}

func (n *run) attempt(term int) ([]share, error) {
	selected, err := n.candidates(term)
	if err == nil {
		selected, err = n.spread(selected)
	}
	if err != nil {
		return nil, err
	}
	if n.counted {
		return n.split(selected)
	}
	shares := make([]share, len(selected))
	for i, c := range selected {
		if shares[i].Name = c.Name; n.log.Explaining {
			n.log.Explainf("SELECTED", c.Name, "%s receives it: it is selected, and there are no replicas to split.", c.Name)
		}
	}
	return shares, nil
}

// split asks SplitReplicas, sending only what the strategy reads.
func (n *run) split(selected []candidate) ([]share, error) {
	req := &umpirev1.SplitReplicasRequest{Replicas: &n.total, Key: n.Meta.UID, Explain: n.log.Explaining}
	strategy := n.policy.Placement.strategy()
	switch strategy {
	case duplicate:
		req.Strategy = &umpirev1.SplitReplicasRequest_Duplicate{}
	case staticWeight:
		req.Strategy = &umpirev1.SplitReplicasRequest_StaticWeight{}
	case dynamicWeight:
		req.Strategy = &umpirev1.SplitReplicasRequest_DynamicWeight{DynamicWeight: &umpirev1.DynamicWeight{Fresh: n.now.fresh}}
	case aggregated:
		req.Strategy = &umpirev1.SplitReplicasRequest_Aggregated{Aggregated: &umpirev1.Aggregated{Fresh: n.now.fresh}}
		n.orderShrinking(selected)
	}
	block := make([]struct {
		target   umpirev1.Target
		weight   int64
		capacity int32
	}, len(selected))
	req.Targets = make([]*umpirev1.Target, len(selected))
	for i, c := range selected {
		b := &block[i]
		if b.target.Name, req.Targets[i] = c.Name, &b.target; strategy == staticWeight {
			b.weight, b.target.Weight = n.policy.weightOf(c.cluster), &b.weight
		} else if strategy != duplicate {
			b.capacity, b.target.Capacity, b.target.Current, b.target.Tier = int32(min(c.room, math.MaxInt32)), &b.capacity, c.current, c.tier
		}
	}
	reply, err := replicas.Split(req)
	if err != nil {
		return nil, refusal.From(err)
	}
	n.log.Explanation = append(n.log.Explanation, reply.GetExplanation()...)
	if req.GetKey() == "" && strategy != duplicate {
		n.warnOfTie(req, reply)
	}
	var shares []share
	var overfull []string
	for i, a := range reply.GetTargets() {
		if a.GetReplicas() > 0 {
			shares = append(shares, share{a.GetName(), a.GetReplicas()})
		}
		if c := selected[i]; int64(a.GetReplicas()) > c.room && c.left != nil {
			overfull = append(overfull, fmt.Sprintf("%s (%d, with room for %d)", c.Name, a.GetReplicas(), c.room))
		}
	}
	if len(overfull) > 0 {
		slices.Sort(overfull)
		n.log.Warnf(fleet.NoRoom, n.String(), "Karmada sends %s more replicas than fit to %s; the rest would stay pending.", n.Object, prose.List(overfull))
	}
	return shares, nil
}

// oddKey is a key whose hash makes Karmada break ties the other way from none.
const oddKey = "b"

// warnOfTie says so if the answer depends on the UID that the resource lacks.
func (n *run) warnOfTie(req *umpirev1.SplitReplicasRequest, reply *umpirev1.SplitReplicasResponse) {
	req.Key, req.Explain = oddKey, false
	other, err := replicas.Split(req)
	if err == nil && !slices.EqualFunc(reply.GetTargets(), other.GetTargets(), func(a, b *umpirev1.Assignment) bool { return a.GetReplicas() == b.GetReplicas() }) {
		n.log.Warnf("NO_UID", n.String(), "Karmada breaks a tie by the resource's uid, which the manifest lacks, so an odd replica may go to another of the tied clusters.")
	}
}

// orderShrinking puts the clusters of each tier that scales down in the binding's order, which breaks aggregated's ties.
func (n *run) orderShrinking(selected []candidate) {
	if n.now.fresh || len(n.now.shares) == 0 {
		return
	}
	place := make(map[string]int, len(n.now.shares))
	for i, s := range n.now.shares {
		place[s.Name] = i
	}
	slices.SortStableFunc(selected, func(a, b candidate) int { return cmp.Compare(a.tier, b.tier) })
	for left := int64(n.total); len(selected) > 0; {
		var current, room int64
		end := 0
		for ; end < len(selected) && selected[end].tier == selected[0].tier; end++ {
			c := selected[end]
			current, room = current+int64(c.current), room+max(c.room, int64(c.current))
		}
		if current > left {
			slices.SortStableFunc(selected[:end], func(a, b candidate) int { return cmp.Compare(place[a.Name], place[b.Name]) })
		}
		selected, left = selected[end:], left-min(left, room)
	}
}

// weightOf is the largest static weight among the rules that a cluster matches.
func (p *policy) weightOf(c *cluster) int64 {
	weight, known := p.weights[c]
	if w := p.Placement.Scheduling.Weights; !known && w != nil {
		for i := range w.Static {
			if w.Static[i].Target.Rejects(&c.Cluster) == "" {
				weight = max(weight, w.Static[i].Weight)
			}
		}
		p.weights[c] = weight
	}
	return weight
}
