package manifest

import (
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/secrets"
)

// KeepServerFields gives each object of a built-in kind the fields of its live
// spec that its file leaves out and that `kubectl apply` would keep: defaults, or
// replicas that an autoscaler sets. A field that was applied before is removed.
func (s *Objects) KeepServerFields(live *Objects) {
	for _, o := range s.all {
		old := live.Get(o.Key)
		if builtIn := !strings.Contains(o.Group, ".") || strings.HasSuffix(o.Group, ".k8s.io"); old == nil || !builtIn {
			continue
		}
		applied, _ := jsontree.Parse(old.Meta.Annotations[secrets.LastApplied], MaxDepth) // nil if there is none
		o.edit(func(d *jsontree.Draft) {
			keep(d, jsontree.Pointer{"spec"}, o.Tree.Get("spec"), old.Tree.Get("spec"), applied.Get("spec"))
		})
	}
}

func keep(d *jsontree.Draft, path jsontree.Pointer, file, live, applied *jsontree.Node) {
	switch {
	case file.IsObject() && live.IsObject():
		for key, value := range live.All() {
			if own := file.Get(key); own != nil {
				keep(d, append(path, key), own, value, applied.Get(key))
			} else if applied.Get(key) == nil {
				_ = d.Add(append(path, key), value) // its parent is the file's object
			}
		}
	case file.IsArray() && live.IsArray():
		wasLive, wasApplied, i := elements(live), elements(applied), 0
		for _, element := range file.All() {
			id := elementID(element, i)
			keep(d, append(path, strconv.Itoa(i)), element, wasLive[id], wasApplied[id])
			i++
		}
	}
}

func elements(list *jsontree.Node) map[string]*jsontree.Node {
	byID, i := map[string]*jsontree.Node{}, 0
	for _, element := range list.All() {
		byID[elementID(element, i)] = element
		i++
	}
	return byID
}

// elementID tells a list's elements apart by name, or else by place.
func elementID(element *jsontree.Node, i int) string {
	if name := element.Get("name"); name != nil {
		return name.String()
	}
	return strconv.Itoa(i)
}
