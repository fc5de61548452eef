package planner

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	added   = umpirev1.ChangeType_CHANGE_TYPE_ADDED
	edited  = umpirev1.ChangeType_CHANGE_TYPE_EDITED
	deleted = umpirev1.ChangeType_CHANGE_TYPE_DELETED
)

// ChangeVerb is the word for a type of change, such as "edited".
func ChangeVerb(t umpirev1.ChangeType) string {
	return strings.ToLower(strings.TrimPrefix(t.String(), "CHANGE_TYPE_"))
}

// objectChange has the object after the change, or before it if it is deleted.
type objectChange struct {
	*manifest.Object
	changeType umpirev1.ChangeType
}

func objectChanges(before, after *manifest.Objects) []objectChange {
	var changes []objectChange
	for _, o := range after.All() {
		switch old := before.Get(o.Key); {
		case old == nil:
			changes = append(changes, objectChange{o, added})
		case !sameContent(old.Tree, o.Tree):
			changes = append(changes, objectChange{o, edited})
		}
	}
	for _, o := range before.All() {
		if after.Get(o.Key) == nil {
			changes = append(changes, objectChange{o, deleted})
		}
	}
	slices.SortFunc(changes, func(a, b objectChange) int { return a.Compare(b.Key) })
	return changes
}

// sameContent compares the status too, because a cluster's room is there.
func sameContent(old, next *jsontree.Node) bool {
	if old == next || jsontree.Equal(old, next) {
		return true
	}
	oldStatus, nextStatus := old.Get("status"), next.Get("status")
	sameStatus := oldStatus == nil || nextStatus == nil || jsontree.Equal(oldStatus, nextStatus)
	return sameStatus && jsontree.Equal(withoutServerFields(old), withoutServerFields(next))
}

// addOtherChanges reports each changed object that no item in the reply accounts for.
func (j *job) addOtherChanges(first, final *pass, isShown func(entry) bool) {
	isReported := map[manifest.Key]bool{}
	for _, e := range final.entries {
		key := e.Key().Key
		if final.hasItem[key] && e.GetChanged() && isShown(e) {
			isReported[key] = true
		}
	}
	isRead := modelledKinds()
	for _, c := range objectChanges(first.fleet.Objects, final.fleet.Objects) {
		if isReported[c.Key] || c.changeType == deleted && len(j.reply.GetErrors()) > 0 { // it may only be unreadable
			continue
		}
		planned := isRead[c.GroupKind()] || first.uses(c.Key) || final.uses(c.Key)
		j.reply.OtherChanges = append(j.reply.OtherChanges, &umpirev1.ObjectChange{
			ApiVersion: c.APIVersion, Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Type: c.changeType, Planned: planned,
		})
		if !planned {
			j.warn(c.Notef(ChangeNotPlanned, nil, "it is %s, and the plan does not know what that does.",
				ChangeVerb(c.changeType)))
		}
	}
}

// modelledKinds is the systems' own kinds for which a plan knows what a change does.
func modelledKinds() map[schema.GroupKind]bool {
	modelled := map[schema.GroupKind]bool{}
	for _, kind := range Kinds() {
		modelled[kind.GroupKind()] = !kind.Ignored && !kind.Unmodelled
	}
	return modelled
}

// deletedClusters lists the clusters that a change deletes.
func (j *job) deletedClusters(before, after *fleet.Fleet) []string {
	if len(j.reply.GetErrors()) > 0 {
		return nil // a missing cluster may only be unreadable
	}
	remaining := clustersByName(after)
	var names []string
	for _, c := range before.Clusters {
		if _, remains := remaining[c.Name]; !remains {
			names = append(names, c.Name)
		}
	}
	return names
}
