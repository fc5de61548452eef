package interpreter

import (
	"math"
	"strconv"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/jsontree"
)

// Workload is what Karmada reads from an object that has replicas.
type Workload struct {
	// Count is the replicas that the object asks for, before Limit.
	Count int32
	// Completions is set only for a Job that has them.
	Completions *int32
	Pod
}

// Limit lowers a count to a Job's completions.
func (w *Workload) Limit(count int32) int32 {
	if w.Completions == nil {
		return count
	}
	return min(count, *w.Completions)
}

// FieldError is a field that the interpreter fails on. Karmada then makes no binding, or leaves the old one.
type FieldError struct {
	Path []string
	// Into is a pointer to the type that the field does not decode as. It is nil if Message says what is wrong.
	Into    any
	Message string
}

// Read returns nil and no error for a kind that has no replicas.
func (k Kind) Read(object *jsontree.Node) (*Workload, *FieldError) {
	if k.read == nil {
		return nil, nil
	}
	r := &reader{object: object}
	w := k.read(r)
	if w.Limit(w.Count) < 0 {
		path := "spec"
		if k.CountField != "" {
			path += "." + k.CountField
		}
		r.fail(path, "the count must not be negative, but is "+strconv.Itoa(int(w.Limit(w.Count))))
	}
	if r.err != nil {
		return nil, r.err
	}
	return w, nil
}

// Write puts a cluster's share into its copy of the object. The kind must be one that WritesReplicas.
func (k Kind) Write(draft *jsontree.Draft, replicas int32) { k.write(draft, replicas) }

// reader decodes fields, which it names by paths with dots. It keeps the first error.
type reader struct {
	object *jsontree.Node
	err    *FieldError
}

func (r *reader) decode(into any, path string) {
	fields := strings.Split(path, ".")
	node := r.object.Get(fields...)
	if node == nil || r.err != nil {
		return
	}
	if kjson.UnmarshalCaseSensitivePreserveInts([]byte(node.String()), into) != nil {
		r.err = &FieldError{Path: fields, Into: into}
	}
}

func (r *reader) fail(path, message string) {
	if r.err == nil {
		r.err = &FieldError{Path: strings.Split(path, "."), Message: message}
	}
}

func (r *reader) require(path string) {
	node := r.object.Get(strings.Split(path, ".")...)
	if node == nil || node.String() == "null" {
		r.fail(path, "it is missing, and Karmada's interpreter for this kind fails without it")
	}
}

// workload reads a count that is 1 by default, and a pod spec.
func (r *reader) workload(countPath, podPath string) *Workload {
	w := &Workload{Count: 1}
	if countPath != "" {
		r.decode(&w.Count, countPath)
	}
	var spec podSpec
	r.decode(&spec, podPath)
	w.Pod = spec.summary()
	return w
}

func readPod(r *reader) *Workload { return r.workload("", "spec") }

func readBuiltIn(r *reader) *Workload { return r.workload("spec.replicas", podTemplate) }

func readJob(r *reader) *Workload {
	w := r.workload("spec.parallelism", podTemplate)
	r.decode(&w.Completions, "spec.completions")
	return w
}

// readKruise needs the replicas. Their default comes from Kruise's webhook, and a hub has only Kruise's CRDs.
func readKruise(r *reader) *Workload {
	r.require("spec.replicas")
	r.require("spec.template")
	return readBuiltIn(r)
}

func readBroadcastJob(r *reader) *Workload {
	r.require("spec.template")
	return r.workload("spec.parallelism", podTemplate)
}

func readNotebook(r *reader) *Workload {
	r.require("spec.template")
	return r.workload("", podTemplate)
}

func readWorkflow(r *reader) *Workload {
	w := &Workload{Count: 1}
	var terms nodeTerms
	r.require("spec")
	r.decode(&w.Count, "spec.parallelism")
	r.decode(&terms, "spec")
	w.HasRequirements = terms.isSet()
	return w
}

func readFlink(r *reader) *Workload {
	spec := r.object.Get("spec")
	taskManagers, given := number(spec.Get("taskManager", "replicas"))
	if !given {
		taskManagers = 1
		parallelism, hasParallelism := number(spec.Get("job", "parallelism"))
		slots, _ := number(spec.Get("flinkConfiguration", "taskmanager.numberOfTaskSlots"))
		if hasParallelism && slots != 0 {
			taskManagers = math.Ceil(parallelism / slots)
		}
	}
	jobManagers, given := number(spec.Get("jobManager", "replicas"))
	if !given {
		jobManagers = 1
	}

	// The memory is read as a Kubernetes quantity, so Flink's own "2048m" is about 2 bytes, and "2g" fails.
	request := capacity.Amounts{}
	for _, manager := range []string{"jobManager", "taskManager"} {
		for _, name := range []string{capacity.CPU, memory} {
			var q capacity.Quantity
			r.decode(&q, "spec."+manager+".resource."+name)
			request[name] = max(request[name], q.Amount(name))
		}
	}
	pod := Pod{Estimate: request, Request: request, HasRequirements: true}
	return &Workload{Count: r.total("spec", jobManagers+taskManagers), Pod: pod}
}

// number reads a number, or a string that holds one.
func number(node *jsontree.Node) (value float64, ok bool) {
	if node == nil {
		return 0, false
	}
	text, isText := node.Text()
	if !isText {
		text = node.String()
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil
}

// total checks a count that several fields add up to.
func (r *reader) total(path string, count float64) int32 {
	if math.IsNaN(count) || math.Abs(count) > math.MaxInt32 {
		r.fail(path, "its replicas add up to a number that is out of range")
		return 0
	}
	return int32(count)
}

type writer func(draft *jsontree.Draft, replicas int32)

func writeField(field string) writer {
	return func(draft *jsontree.Draft, replicas int32) {
		draft.Put(jsontree.Pointer{"spec", field}, jsontree.Int(int64(replicas)))
	}
}
