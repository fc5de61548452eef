package kubeadmiral

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// node is a federated object among its leaders and followers.
type node struct {
	*unit
	clusters  map[string]bool
	followers []*node
	// waiting counts the leaders that warnCycles has not reached.
	waiting int
}

// follow gives each unit its leaders and the clusters chosen for it. A leader may
// itself be a follower, so clusters are passed down until none is new; each
// crosses each link once, which also ends a cycle.
func follow(units []*unit) {
	nodes := make([]*node, len(units))
	byTemplate := make(map[manifest.Key]*node, len(units))
	for i, u := range units {
		nodes[i] = &node{unit: u, clusters: map[string]bool{}}
		if first := byTemplate[u.template]; first == nil {
			byTemplate[u.template] = nodes[i]
		} else if u.template.Name != "" {
			u.warn(u.object.Notef("DUPLICATE_TEMPLATE", fieldpath.New("spec", "template"), "%s also propagates %s, and is the one that followers follow.", first.object, u.template))
		}
	}
	links := map[*umpirev1.Leader]*node{}
	for _, n := range nodes {
		for _, ref := range n.spec.GetFollows() {
			key := manifest.Key{Group: ref.GetGroup(), Kind: ref.GetKind(), Namespace: ref.GetNamespace(), Name: ref.GetName()}
			if key.Namespace == "" && byTemplate[key] == nil {
				key.Namespace = n.object.Namespace
			}
			if leader := byTemplate[key]; leader != nil {
				link := &umpirev1.Leader{Group: ref.GetGroup(), Kind: ref.GetKind(), Namespace: ref.GetNamespace(), Name: ref.GetName()}
				links[link], n.leaders = leader, append(n.leaders, link)
				leader.followers = append(leader.followers, n)
				n.waiting++
			}
		}
	}
	for _, n := range nodes {
		n.spreadOwn()
	}
	for _, n := range nodes {
		n.chosen = slices.Sorted(maps.Keys(n.clusters))
	}
	for link, leader := range links {
		link.Clusters = leader.chosen
	}
	warnCycles(nodes)
}

// spreadOwn passes the clusters that the node does not owe to a leader to all below it.
func (n *node) spreadOwn() {
	for _, p := range n.spec.GetPlacements() {
		if p.GetController() == followerController && len(n.spec.GetFollows()) > 0 {
			continue
		}
		for _, ref := range p.GetPlacement() {
			cluster := ref.GetCluster()
			for queue := []*node{n}; cluster != "" && len(queue) > 0; queue = queue[1:] {
				if next := queue[0]; !next.clusters[cluster] {
					next.clusters[cluster] = true
					queue = append(queue, next.followers...)
				}
			}
		}
	}
}

// warnCycles peels off the nodes whose leaders are all peeled off. The rest are in or below a cycle.
func warnCycles(nodes []*node) {
	queue := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.waiting > 0 })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, follower := range queue[0].followers {
			if follower.waiting--; follower.waiting == 0 {
				queue = append(queue, follower)
			}
		}
	}
	for _, n := range nodes {
		if n.waiting > 0 {
			n.warn(n.object.Notef("FOLLOW_CYCLE", fieldpath.New("spec", "follows"), "it leads to a cycle of followers, where KubeAdmiral may also keep clusters that no other controller chooses any more."))
		}
	}
}
