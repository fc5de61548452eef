// Package kubeapply works out what `kubectl apply` leaves on an API server, client-side or server-side.
// docs/plan-apply.md has the rules, and test/e2e/live holds them to a real server.
package kubeapply

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
	"github.com/umpire/umpire/internal/secrets"
)

// Live is an object that a file is laid over.
type Live struct {
	Object *jsontree.Node
	// ManagedFields is the JSON of metadata.managedFields, or empty.
	ManagedFields string
}

// HasRecord reports whether the object says who set its fields.
func (l Live) HasRecord() bool {
	return l.ManagedFields != "" || l.Object.Get(lastAppliedPath...) != nil
}

// IsExport reports whether the object was read from a server.
func (l Live) IsExport() bool {
	return l.HasRecord() || l.Object.TextAt("metadata", "uid")+l.Object.TextAt("metadata", "resourceVersion") != ""
}

var (
	lastAppliedPath = jsontree.Pointer{"metadata", "annotations", secrets.LastApplied}
	// statedFields are set by a server. A file may still state them, to describe a situation to a plan.
	statedFields = []jsontree.Pointer{
		{"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "deletionTimestamp"}, {"status"},
	}
	// recordFields are kept up by a server and by kubectl, whatever a file says.
	recordFields = []jsontree.Pointer{
		{"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "namespace"}, lastAppliedPath,
	}
	// controllerFields are nearly always set by a controller.
	controllerFields = []jsontree.Pointer{{"metadata", "finalizers"}, {"metadata", "ownerReferences"}}
)

// Server stands for an API server. No method changes its arguments.
type Server struct {
	isControllerKey func(key string) bool
	// schemas is the OpenAPI schema of each custom kind whose definition is known.
	schemas map[schema.GroupVersionKind]*jsontree.Node
}

// NewServer takes a test for the labels and annotations that controllers set, and CustomResourceDefinitions.
func NewServer(isControllerKey func(key string) bool, definitions []*jsontree.Node) *Server {
	s := &Server{isControllerKey: isControllerKey, schemas: map[schema.GroupVersionKind]*jsontree.Node{}}
	for _, definition := range definitions {
		spec := definition.Get("spec")
		kind := schema.GroupKind{Group: spec.TextAt("group"), Kind: spec.TextAt("names", "kind")}
		for _, version := range spec.Get("versions").All() {
			s.schemas[kind.WithVersion(version.TextAt("name"))] = version.Get("schema", "openAPIV3Schema")
		}
	}
	return s
}

// Apply gives the object after the file is applied in the way that the live object last was.
func (s *Server) Apply(file *jsontree.Node, live Live) *jsontree.Node {
	return s.apply(file, live, readRecord(file, live))
}

// ApplyAfter is Apply for a file that follows another. Current is the live object after that earlier file.
func (s *Server) ApplyAfter(file, earlierFile, current *jsontree.Node, live Live) *jsontree.Node {
	r := readRecord(file, live)
	if r.serverSide || (Live{Object: earlierFile}).IsExport() {
		return s.apply(file, live, r)
	}
	r.lastApplied = earlierFile
	return s.apply(file, Live{current, live.ManagedFields}, r)
}

func (s *Server) apply(file *jsontree.Node, live Live, r record) *jsontree.Node {
	// Without its conversion, another version cannot be merged. And without any record, a merge would keep
	// every field that the file drops from a policy.
	otherVersion := file.TextAt("apiVersion") != live.Object.TextAt("apiVersion")
	unknowable := !live.HasRecord() && r.lastApplied == nil && !kubeapi.KindOf(file).IsBuiltIn()
	if otherVersion || unknowable {
		return s.Replace(file, live)
	}
	var merged *jsontree.Node
	if r.serverSide {
		merged = r.owners.merge(configuration(file), live.Object)
	} else {
		merged = mergeClientSide(configuration(file), configuration(r.lastApplied), live.Object, r.owners)
	}
	return withStatedFields(s.store(merged, live.Object), file)
}

// Replace gives the file's object, with what a server or a controller had set on the earlier one.
func (s *Server) Replace(file *jsontree.Node, earlier Live) *jsontree.Node {
	kept := slices.Clone(statedFields)
	for _, field := range []string{"annotations", "labels"} {
		for key := range earlier.Object.Get("metadata", field).All() {
			if s.isControllerKey(key) {
				kept = append(kept, jsontree.Pointer{"metadata", field, key})
			}
		}
	}
	overExport := earlier.IsExport() && !(Live{Object: file}).IsExport()
	if overExport {
		kept = slices.Concat(kept, recordFields, controllerFields)
	}
	d := jsontree.Draft{Root: file}
	for _, path := range kept {
		if value := earlier.Object.Get(path...); value != nil && isEmpty(file.Get(path...)) {
			d.Put(path, value)
		}
	}
	if overExport && file.TextAt("apiVersion") == earlier.Object.TextAt("apiVersion") {
		return s.store(d.Root.Snapshot(), earlier.Object)
	}
	return d.Root.Snapshot()
}

// configuration is the part of a file that an apply merges. It accepts nil.
func configuration(file *jsontree.Node) *jsontree.Node {
	if file == nil {
		return nil
	}
	d := jsontree.Draft{Root: file}
	for _, path := range slices.Concat(statedFields, recordFields) {
		if file.Get(path...) != nil {
			_, _ = d.Remove(path) // it exists
		}
	}
	if isEmpty(d.Root.Get("metadata", "annotations")) {
		// kubectl always sends an annotation of its own, so a file cannot clear the whole map.
		d.Put(jsontree.Pointer{"metadata", "annotations"}, jsontree.EmptyObject())
	}
	return d.Root.Snapshot()
}

func withStatedFields(object, file *jsontree.Node) *jsontree.Node {
	d := jsontree.Draft{Root: object}
	for _, path := range statedFields {
		// Generators write "status: {}" and "creationTimestamp: null", which state nothing.
		if value := file.Get(path...); !statesNothing(value) {
			d.Put(path, value)
		}
	}
	return d.Root.Snapshot()
}

// statesNothing is also true of the status that a Go struct has when it is not set, such as {"loadBalancer":{}}.
func statesNothing(value *jsontree.Node) bool {
	if !value.IsObject() {
		return isEmpty(value)
	}
	for _, field := range value.All() {
		if !statesNothing(field) {
			return false
		}
	}
	return true
}
