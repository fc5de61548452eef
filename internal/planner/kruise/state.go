package kruise

import (
	"cmp"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const subsetLabel = "apps.kruise.io/subset-name"

var labelsPath = fieldpath.New("metadata", "labels")

// child is a workload whose controller is a UnitedDeployment.
type child struct {
	*manifest.Object
	ownerUID string
}

func childrenByOwner(objects *manifest.Objects) map[manifest.Key][]child {
	children := map[manifest.Key][]child{}
	for _, kind := range workloadKinds {
		for _, o := range objects.Of(kind.Group, kind.Kind) {
			for _, ref := range o.Meta.OwnerReferences {
				owner := manifest.KeyOf(ref.APIVersion, ref.Kind, o.Namespace, ref.Name)
				if ref.Controller != nil && *ref.Controller && owner.GroupKind() == unitedDeployment.GroupKind() {
					children[owner] = append(children[owner], child{o, string(ref.UID)})
					break
				}
			}
		}
	}
	return children
}

// readState reads the state of the pods from the status.
// It reads the current replicas from the children, or from the status if there are none.
func (u *unit) readState(children []child) *umpirev1.Note {
	fromStatus, err := u.readStatus()
	if err != nil {
		return err
	}
	fromChildren, err := u.readChildren(children)
	if err != nil {
		return err
	}
	if len(fromChildren) > 0 {
		u.current = fromChildren
		u.warnMissingChildren(fromStatus)
	} else if len(fromStatus) > 0 {
		u.current = fromStatus
	}
	return nil
}

func (u *unit) warnMissingChildren(fromStatus map[string]int32) {
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(fromStatus)) {
		if _, hasChild := u.current[name]; !hasChild && fromStatus[name] > 0 {
			missing = append(missing, prose.Clip(name))
		}
	}
	if len(missing) > 0 {
		u.loadLog.Warn(u.object.Notef(childMissing, fieldpath.New("status"),
			"it reports replicas in %s, but no workload is given there, so they count as 0; "+
				"give every child workload or none.", prose.List(missing)))
	}
}

// readStatus sets u.statuses, and returns the replicas that the status reports for each subset.
func (u *unit) readStatus() (map[string]int32, *umpirev1.Note) {
	var st status
	if err := u.object.Decode(&st, "status"); err != nil {
		return nil, err
	}
	counts := map[string]int32{}
	for _, name := range slices.Sorted(maps.Keys(st.SubsetReplicas)) {
		counts[name] = st.SubsetReplicas[name]
		path := fieldpath.New("status", "subsetReplicas", prose.Clip(name))
		if err := checkCount(u.object, path, counts[name]); err != nil {
			return nil, err
		}
	}
	u.statuses = map[string]subsetStatus{}
	for i, s := range st.SubsetStatuses {
		if _, repeated := u.statuses[s.Name]; repeated {
			continue // OpenKruise reads the first one
		}
		u.statuses[s.Name] = s
		// The API server leaves out a zero, so a subset with a status always has a count.
		count := counts[s.Name]
		if s.Replicas != nil {
			count = *s.Replicas
		}
		counts[s.Name] = count
		path := fieldpath.New("status", "subsetStatuses").Index(i)
		err := cmp.Or(
			checkCount(u.object, path.Field("readyReplicas"), s.ReadyReplicas),
			checkCount(u.object, path.Field("reservedPods"), s.ReservedPods),
			checkCount(u.object, path.Field("replicas"), count),
		)
		if err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// readChildren returns the replicas of each subset that has a child workload.
func (u *unit) readChildren(children []child) (map[string]int32, *umpirev1.Note) {
	counts := map[string]int32{}
	for _, c := range children {
		if warning := u.checkOwnership(c); warning != nil {
			u.loadLog.Warn(warning)
			continue
		}
		name := c.Meta.Labels[subsetLabel]
		if name == "" {
			return nil, c.Invalidf(labelsPath,
				"%s is missing or empty, so its subset in %s is unknown.", subsetLabel, u.object)
		}
		count := defaultReplicas
		if err := c.Decode(&count, "spec", "replicas"); err != nil {
			return nil, err
		}
		if err := checkCount(c.Object, replicasPath, count); err != nil {
			return nil, err
		}
		if first, repeated := counts[name]; repeated {
			u.loadLog.Warn(c.Notef(childIgnored, labelsPath,
				"subset %s has another workload with %s, and only that one is counted; OpenKruise keeps only one.",
				prose.Quote(name), prose.Count(first, "replica")))
			continue
		}
		counts[name] = count
	}
	return counts, nil
}

// checkOwnership returns a warning if the child names this UnitedDeployment, but cannot have been made by it.
func (u *unit) checkOwnership(c child) *umpirev1.Note {
	uid := u.object.Meta.UID
	if uid != "" && c.ownerUID != "" && uid != c.ownerUID {
		return c.Notef(childIgnored, fieldpath.New("metadata", "ownerReferences"),
			"its owner's UID is not the UID of %s, so it is not counted.", u.object)
	}
	if !slices.Contains(u.spec.Template.childKinds(), c.GroupKind()) {
		return c.Notef(childIgnored, fieldpath.New("kind"),
			"the template of %s makes another kind, so it is not counted.", u.object)
	}
	return nil
}

func checkCount(o *manifest.Object, path fieldpath.Path, count int32) *umpirev1.Note {
	if count < 0 {
		return o.Invalidf(path, "must not be negative, but is %d.", count)
	}
	return nil
}
