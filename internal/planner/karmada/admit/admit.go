// Package admit does to a policy or a Remedy what Karmada's API server and webhooks do when it is created.
//
// The order is theirs: prune and default, mutate, check the schema, and validate. The rules of a placement that
// scheduling itself depends on are in NewScheduler of internal/karmada, and are not repeated here.
package admit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// servedVersion is the only version of every kind that this package admits.
const servedVersion = "v1alpha1"

var specPath = fieldpath.New("spec")

// Result is what Karmada makes of an object.
type Result struct {
	// Refused has the fields for which Karmada refuses the object.
	Refused refusal.Fields
	// Pruned has the fields of the spec that Karmada does not know.
	Pruned refusal.Fields
	// Unusable has the fields that admission accepts, but leaves without their effect.
	Unusable refusal.Fields

	spec jsontree.Draft
}

// Decode reads the spec as Karmada stores it, without the defaults that no plan reads and those that
// Placement.WithDefaults sets. The spec of a refused object has the values that could be read.
// The struct must agree with the CRD: then every value has the type of its field, and decoding cannot fail.
func (r *Result) Decode(into any) {
	if err := json.Unmarshal([]byte(r.spec.Root.String()), into); err != nil {
		r.Refused.Addf(specPath, "cannot be decoded: %s", prose.Clip(err.Error()))
	}
}

// Remedy admits a Remedy. It has no webhook.
func Remedy(o *manifest.Object) *Result { return store(o, remedySchema, false) }

// store does the API server's part. hasMutatingWebhook is explained at the type reader.
func store(o *manifest.Object, spec *schema, hasMutatingWebhook bool) *Result {
	r := &Result{}
	if served := o.Group + "/" + servedVersion; o.APIVersion != served {
		r.Refused.CheckOneOf(fieldpath.New("apiVersion"), o.APIVersion, served)
	}
	r.checkMetadata(o)
	rd := reader{&r.Refused, &r.Pruned, hasMutatingWebhook}
	text := rd.member(required("spec", spec), o.Tree.Get("spec"), specPath)
	root, err := jsontree.Parse(text, jsontree.Depth(text))
	if err != nil { // the spec is missing or is not an object, which the reader has reported
		root = jsontree.EmptyObject()
	}
	r.spec.Root = root
	return r
}

func (r *Result) checkMetadata(o *manifest.Object) {
	meta := metav1.ObjectMeta{
		Name: o.Name, Namespace: o.Namespace, Labels: o.Meta.Labels, Annotations: o.Meta.Annotations,
		OwnerReferences: o.Meta.OwnerReferences,
	}
	meta.GenerateName, _ = o.Tree.Get("metadata", "generateName").Text()
	for _, node := range o.Tree.Get("metadata", "finalizers").All() {
		finalizer, _ := node.Text()
		meta.Finalizers = append(meta.Finalizers, finalizer)
	}
	errs := apivalidation.ValidateObjectMeta(&meta, o.Namespace != "", apivalidation.NameIsDNSSubdomain, nil)
	for _, err := range sorted(errs) {
		name, _, _ := strings.Cut(err.Field, "[")
		r.addLibraryError(fieldpath.New("metadata").Field(strings.Split(name, ".")...), err)
	}
}

// sorted gives a fixed order to errors that come from a map.
func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// addLibraryError records an error of Kubernetes' own validation.
func (r *Result) addLibraryError(path fieldpath.Path, err *field.Error) {
	// The rest of the detail has examples and a regular expression.
	rule, _, _ := strings.Cut(err.Detail, " (e.g.")
	value, isText := err.BadValue.(string)
	if isText && err.Type == field.ErrorTypeInvalid {
		r.Refused.Addf(path, "%s is not valid: %s", prose.Quote(value), rule)
	} else {
		r.Refused.Addf(path, "%s", rule)
	}
}

// admitNamespaces gives a namespaced policy's selectors its namespace, and refuses any other.
func (r *Result) admitNamespaces(namespace string) {
	if namespace == "" {
		return
	}
	const list = "resourceSelectors"
	for i, selector := range r.spec.Root.Get(list).Children() {
		given, _ := selector.Get("namespace").Text()
		path := specPath.Field(list).Index(i).Field("namespace")
		if given != "" && given != namespace {
			r.Refused.Addf(path, "is %s, but a policy selects only in its own namespace, which is %s",
				prose.Quote(given), prose.Quote(namespace))
			continue
		}
		err := r.spec.Add(jsontree.Pointer{list, strconv.Itoa(i), "namespace"}, jsontree.String(namespace))
		if err != nil {
			r.Refused.Addf(path, "%v", err)
		}
	}
}
