// Package kubeapi knows what the API server of Kubernetes 1.34 does with an object of a built-in kind:
// what it stores, and what it cannot decode. It knows no multi-cluster system.
package kubeapi

import (
	"encoding/json"
	"reflect"
	"sync"

	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	certificates "k8s.io/api/certificates/v1"
	coordination "k8s.io/api/coordination/v1"
	core "k8s.io/api/core/v1"
	discovery "k8s.io/api/discovery/v1"
	flowcontrol "k8s.io/api/flowcontrol/v1"
	networking "k8s.io/api/networking/v1"
	nodes "k8s.io/api/node/v1"
	policy "k8s.io/api/policy/v1"
	rbac "k8s.io/api/rbac/v1"
	devices "k8s.io/api/resource/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/umpire/umpire/internal/jsontree"
)

// maxDepth is how deep this package's own JSON may nest.
const maxDepth = 20

var knownTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	groups := runtime.NewSchemeBuilder(
		admission.AddToScheme, apps.AddToScheme, autoscalingv1.AddToScheme, autoscaling.AddToScheme, batch.AddToScheme,
		certificates.AddToScheme, coordination.AddToScheme, core.AddToScheme, devices.AddToScheme, discovery.AddToScheme,
		extensions.AddToScheme, flowcontrol.AddToScheme, networking.AddToScheme, nodes.AddToScheme, policy.AddToScheme,
		rbac.AddToScheme, scheduling.AddToScheme, storage.AddToScheme,
	)
	scheme := runtime.NewScheme()
	utilruntime.Must(groups.AddToScheme(scheme))
	return scheme.AllKnownTypes()
})

// Kind is a kind at one API version. The zero value is any kind that is not built in.
type Kind struct{ goType reflect.Type }

// KindOf reads an object's apiVersion and kind.
func KindOf(object *jsontree.Node) Kind {
	return Kind{knownTypes()[schema.FromAPIVersionAndKind(object.TextAt("apiVersion"), object.TextAt("kind"))]}
}

// IsBuiltIn reports whether this package knows the kind's fields and defaults.
func (k Kind) IsBuiltIn() bool { return k.goType != nil }

// zeros keeps the results of zeroOf, by reflect.Type.
var zeros sync.Map

// zeroOf returns a JSON object of the fields that a struct has even when they are not set.
func zeroOf(structType reflect.Type) string {
	cached, _ := zeros.Load(structType)
	zero, found := cached.(string)
	if !found {
		zero = toJSON(reflect.New(structType).Interface())
		zeros.Store(structType, zero)
	}
	return zero
}

// toJSON takes only values that can be encoded.
func toJSON(value any) string {
	text, err := json.Marshal(value)
	utilruntime.Must(err)
	return string(text)
}

// parse takes only this package's own JSON.
func parse(text string) *jsontree.Node {
	node, err := jsontree.Parse(text, maxDepth)
	utilruntime.Must(err)
	return node
}
