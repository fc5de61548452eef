package kruise

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const subsetLabel = "apps.kruise.io/subset-name"

// child is a workload whose controller is a UnitedDeployment.
type child struct {
	*manifest.Object
	ownerUID string
}

func childrenByOwner(objects *manifest.Objects) map[manifest.Key][]child {
	children := map[manifest.Key][]child{}
	for _, k := range []workloadKind{statefulSet, advancedStatefulSet, cloneSet, deployment} {
		for _, o := range objects.Of(k.group, k.kind) {
			for _, ref := range o.Meta.OwnerReferences {
				owner := manifest.KeyOf(ref.APIVersion, ref.Kind, o.Namespace, ref.Name)
				if ref.Controller != nil && *ref.Controller && owner.Group == group && owner.Kind == kind {
					children[owner] = append(children[owner], child{o, string(ref.UID)})
					break
				}
			}
		}
	}
	return children
}

// readState takes pod state from the status, and counts from the children or else the status.
func (u *unit) readState(children []child) *umpirev1.Note {
	reported, fault := u.readStatus()
	if fault != nil {
		return fault
	}
	counted, fault := u.readChildren(children)
	switch {
	case fault != nil:
		return fault
	case len(counted) > 0:
		u.current = counted
		var missing []string
		for _, name := range slices.Sorted(maps.Keys(reported)) {
			if _, ok := counted[name]; !ok && reported[name] > 0 {
				missing = append(missing, prose.Clip(name))
			}
		}
		if len(missing) > 0 {
			u.warn(u.object.Notef("CHILD_MISSING", fieldpath.New("status"), "it reports replicas in %s, but no workload is given there, so they count as 0; give every child workload or none.", prose.List(missing)))
		}
	case len(reported) > 0:
		u.current = reported
	}
	return nil
}

func (u *unit) readStatus() (map[string]int32, *umpirev1.Note) {
	var st status
	fault := u.object.Decode(&st, "status")
	if fault != nil {
		return nil, fault
	}
	count := func(field string, n int32) int32 {
		fault = cmp.Or(fault, negative(u.object, field, n))
		return n
	}
	counts := map[string]int32{}
	for _, name := range slices.Sorted(maps.Keys(st.SubsetReplicas)) {
		counts[name] = count("status.subsetReplicas."+prose.Clip(name), st.SubsetReplicas[name])
	}
	u.pods = make(map[string]subsetStatus, len(st.SubsetStatuses))
	for i, s := range st.SubsetStatuses {
		if _, repeated := u.pods[s.Name]; repeated {
			continue // OpenKruise reads the first
		}
		u.pods[s.Name] = s
		at := legacy.At("status.subsetStatuses", i, "")
		count(at+".readyReplicas", s.ReadyReplicas)
		count(at+".reservedPods", s.ReservedPods)
		if s.Replicas != nil {
			counts[s.Name] = count(at+".replicas", *s.Replicas)
		} else if _, ok := counts[s.Name]; !ok {
			counts[s.Name] = 0 // the server leaves out a zero
		}
	}
	return counts, fault
}

func (u *unit) readChildren(children []child) (map[string]int32, *umpirev1.Note) {
	counts := map[string]int32{}
	for _, c := range children {
		if uid := u.object.Meta.UID; uid != "" && c.ownerUID != "" && uid != c.ownerUID {
			u.warn(c.Notef("CHILD_IGNORED", fieldpath.New("metadata", "ownerReferences"), "its owner's UID is not that of %s, so it is not counted.", u.object))
			continue
		}
		if !u.spec.Template.makes(workloadKind{c.Group, c.Kind}) {
			u.warn(c.Notef("CHILD_IGNORED", fieldpath.New("kind"), "the template of %s makes another kind, so it is not counted.", u.object))
			continue
		}
		name := c.Meta.Labels[subsetLabel]
		if name == "" {
			return nil, c.Notef("INVALID_FIELD", fieldpath.New("metadata", "labels"), "%s is missing or empty, so its subset in %s is unknown.", subsetLabel, u.object)
		}
		n := int32(1)
		if fault := c.Decode(&n, "spec", "replicas"); fault != nil {
			return nil, fault
		}
		if fault := negative(c.Object, "spec.replicas", n); fault != nil {
			return nil, fault
		}
		if first, repeated := counts[name]; repeated {
			u.warn(c.Notef("CHILD_IGNORED", fieldpath.New("metadata", "labels"), "subset %s has another workload, whose %d are counted; OpenKruise keeps only one of them.", prose.Quote(name), first))
			continue
		}
		counts[name] = n
	}
	return counts, nil
}

func negative(o *manifest.Object, field string, n int32) *umpirev1.Note {
	if n >= 0 {
		return nil
	}
	return o.Notef("INVALID_FIELD", fieldpath.Parse(field), "must not be negative, but is %d.", n)
}

// standing lists the current counts, also of subsets that the spec no longer has.
func (u *unit) standing() []*umpirev1.PlanTarget {
	now := make([]*umpirev1.PlanTarget, 0, len(u.current))
	for _, name := range slices.Sorted(maps.Keys(u.current)) {
		now = append(now, &umpirev1.PlanTarget{Name: name, Replicas: proto.Int32(u.current[name])})
	}
	return now
}
