package kubeadmiral

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/interpreter"
	"github.com/umpire/umpire/internal/kubeapi"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// inspection is what a plan learns from one cluster's object.
type inspection struct {
	request capacity.Amounts
	// broken is a field that a patch gives the wrong type, or nil.
	broken *kubeapi.Problem
}

// inspectObjects reads each cluster's request, and warns of an object that its cluster would refuse.
func (u *unit) inspectObjects(item *fleet.Item, objects []*umpirev1.RenderedObject, log *notes.Log) {
	byText := map[string]inspection{} // most clusters get the same object
	requests := map[string]capacity.Amounts{}
	for _, rendered := range objects {
		cluster := rendered.GetCluster()
		found, seen := byText[rendered.GetObjectJson()]
		if !seen && rendered.GetError() == nil {
			object := parseRendered(rendered)
			found = inspection{requestOf(object), u.brokenField(object)}
			byText[rendered.GetObjectJson()] = found
		}
		requests[cluster] = found.request
		if found.broken != nil {
			item.SetCannotRun(cluster, fleet.InvalidObject)
			log.Warnf(overrideBreaksType, cluster, "After the patches for %s, %s is not %s, so the cluster would refuse it.",
				cluster, found.broken.Field, found.broken.Want)
		}
	}
	if item.Workload != nil {
		item.Workload.RequestOn = requests
	}
}

// requestOf is what one pod takes, by Kubernetes' own rule. It is nil for a kind whose pod template is unknown.
func requestOf(object *jsontree.Node) capacity.Amounts {
	kind, _ := interpreter.For(schema.FromAPIVersionAndKind(object.TextAt("apiVersion"), object.TextAt("kind")))
	if !kind.HasReplicas() {
		return nil
	}
	workload, err := kind.Read(object)
	if err != nil || workload == nil {
		return nil
	}
	return workload.Request
}

// brokenField finds none if the template itself does not decode, because no patch is then to blame.
func (u *unit) brokenField(object *jsontree.Node) *kubeapi.Problem {
	if len(u.spec.GetOverrides()) == 0 {
		return nil
	}
	problem := firstWrongType(object)
	if problem == nil || firstWrongType(u.object.Tree.Get("spec", "template")) != nil {
		return nil
	}
	return problem
}

func firstWrongType(object *jsontree.Node) *kubeapi.Problem {
	problems := kubeapi.KindOf(object).Check(nil, object)
	if i := slices.IndexFunc(problems, func(p kubeapi.Problem) bool { return !p.IsUnknownField() }); i >= 0 {
		return &problems[i]
	}
	return nil
}

// setRoom lets the planner check that the workload fits.
// The status names the clusters that have the object, but not their replicas. So the first plan's count as running.
func (u *unit) setRoom(item *fleet.Item, s *fleet.Scenario) {
	w := item.Workload
	if w == nil {
		return
	}
	if before := s.Before(systemName, u.object.Key); before != nil && before.Workload != nil {
		w.Running = before.Workload.Running
	} else {
		w.Running = runningReplicas(item)
	}
	w.Free = func(name string) capacity.Amounts { return u.members[name].room }
	w.Available = func(name string) (int64, bool) {
		m, needs := u.members[name], w.RequestAt(name).Needs()
		available := needs.Fit(m.room, capacity.MaxAmount)
		if m.allocatable != nil {
			available = min(available, needs.Fit(m.allocatable, capacity.MaxAmount)-int64(w.Running[name]))
		}
		return available, m.room != nil
	}
}

func runningReplicas(item *fleet.Item) map[string]int32 {
	created := map[string]bool{}
	for _, t := range item.Current {
		created[t.GetName()] = true
	}
	running := map[string]int32{}
	for _, t := range item.GetTargets() {
		if created[t.GetName()] {
			running[t.GetName()] = t.GetReplicas()
		}
	}
	return running
}

// withAnyPods returns a copy that sets no limit on pods, because KubeAdmiral does not report them. Nil stays nil.
func withAnyPods(free capacity.Amounts) capacity.Amounts {
	room := maps.Clone(free)
	if room != nil {
		room[capacity.Pods] = capacity.MaxAmount
	}
	return room
}
