package kubeadmiral

import (
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// node is a federated object in the graph of leaders and followers.
type node struct {
	*unit
	// references is the Leaders in its followers' requests that stand for this node.
	references []*umpirev1.Leader
	placedOn   map[string]bool
	followers  []*node
	// unvisitedLeaders is counted down by warnCycles.
	unvisitedLeaders int
}

// resolveFollowers sets the leaders and the clusters of each unit. A leader may itself be a follower.
func resolveFollowers(units []*unit) {
	var nodes []*node
	for _, u := range units {
		nodes = append(nodes, &node{unit: u, placedOn: map[string]bool{}})
	}
	linkLeaders(nodes)
	for _, n := range nodes {
		n.placeOnOwnClusters()
	}
	for _, n := range nodes {
		n.clusters = slices.Sorted(maps.Keys(n.placedOn))
		for _, leader := range n.references {
			leader.Clusters = n.clusters
		}
	}
	warnCycles(nodes)
}

// linkLeaders sets the leaders and the followers of each node.
func linkLeaders(nodes []*node) {
	byTemplate := indexByTemplate(nodes)
	for _, n := range nodes {
		for _, ref := range n.spec.GetFollows() {
			key := manifest.Key{Group: ref.GetGroup(), Kind: ref.GetKind(), Namespace: ref.GetNamespace(), Name: ref.GetName()}
			leader := &umpirev1.Leader{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}
			if key.Namespace == "" && byTemplate[key] == nil {
				key.Namespace = n.object.Namespace
			}
			if leaderNode := byTemplate[key]; leaderNode != nil {
				leaderNode.references = append(leaderNode.references, leader)
				leaderNode.followers = append(leaderNode.followers, n)
				n.leaders = append(n.leaders, leader)
				n.unvisitedLeaders++
			}
		}
	}
}

// indexByTemplate keeps the first node for each template, and warns about the others.
func indexByTemplate(nodes []*node) map[manifest.Key]*node {
	byTemplate := map[manifest.Key]*node{}
	for _, n := range nodes {
		first := byTemplate[n.templateKey]
		if first == nil {
			byTemplate[n.templateKey] = n
		} else if n.templateKey.Name != "" {
			n.loadLog.Warn(n.object.Notef(duplicateTemplate, templatePath,
				"%s also propagates %s, and followers follow that one.", first.object, n.templateKey))
		}
	}
	return byTemplate
}

// placeOnOwnClusters places the node and its followers on the clusters in its own spec.
func (n *node) placeOnOwnClusters() {
	for _, p := range n.spec.GetPlacements() {
		if p.GetController() == followerController && len(n.spec.GetFollows()) > 0 {
			continue // the leaders' clusters replace this placement
		}
		for _, ref := range p.GetPlacement() {
			if ref.GetCluster() != "" {
				n.placeWithFollowers(ref.GetCluster())
			}
		}
	}
}

// placeWithFollowers adds a cluster to the node and to its direct and indirect followers.
// It stops at a node that has the cluster already, so it also ends on a cycle.
func (n *node) placeWithFollowers(cluster string) {
	if n.placedOn[cluster] {
		return
	}
	n.placedOn[cluster] = true
	for _, follower := range n.followers {
		follower.placeWithFollowers(cluster)
	}
}

// warnCycles visits the nodes in topological order. A node that it cannot visit is in a cycle, or follows one.
func warnCycles(nodes []*node) {
	queue := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.unvisitedLeaders > 0 })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, follower := range queue[0].followers {
			follower.unvisitedLeaders--
			if follower.unvisitedLeaders == 0 {
				queue = append(queue, follower)
			}
		}
	}
	for _, n := range nodes {
		if n.unvisitedLeaders > 0 {
			n.loadLog.Warn(n.object.Notef(followCycle, fieldpath.New("spec", "follows"),
				"it leads to a cycle of followers, so KubeAdmiral may also keep clusters that no other controller chooses."))
		}
	}
}
