package spread

import (
	_ "embed" // for CRDs
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/umpire/umpire/client/kube"
)

// CRDs defines Spread, Member and Bundle, for the hub.
//
//go:embed crds.yaml
var CRDs []byte

var groupVersion = schema.GroupVersion{Group: "demo.example.com", Version: "v1"}

// Scheme knows Kubernetes' types and this package's.
func Scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	scheme.AddKnownTypes(groupVersion, &Spread{}, &Member{})
	scheme.AddKnownTypeWithName(groupVersion.WithKind("SpreadList"), &list[Spread]{})
	scheme.AddKnownTypeWithName(groupVersion.WithKind("MemberList"), &list[Member]{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	return scheme
}

// Spread spreads a Deployment over member clusters.
type Spread struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status,omitzero"`
}

// Spec is what a Spread asks for. crds.yaml describes the fields.
type Spec struct {
	Deployment string               `json:"deployment"`
	Tier       int32                `json:"tier,omitempty"`
	Replicas   int32                `json:"replicas"`
	DrainAfter metav1.Duration      `json:"drainAfter,omitzero"`
	Template   runtime.RawExtension `json:"template"`
	Members    []Share              `json:"members"`
}

// Share is one member's part in a Spread.
type Share struct {
	Name    string              `json:"name"`
	Weight  *int64              `json:"weight,omitempty"`
	Max     *intstr.IntOrString `json:"max,omitempty"`
	Patches []kube.Patch        `json:"patches,omitempty"`
}

// Status holds a Spread's condition Placed, or a Member's condition Healthy.
type Status struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Member reports a member cluster's health. Something else, such as a prober, writes it.
type Member struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`
	Status            Status `json:"status,omitzero"`
}

// NewBundle returns a Bundle with only a name. A Bundle is the federated object that Spreads compete for.
func NewBundle(namespace, name string) *unstructured.Unstructured {
	bundle := &unstructured.Unstructured{}
	bundle.SetGroupVersionKind(groupVersion.WithKind("Bundle"))
	bundle.SetNamespace(namespace)
	bundle.SetName(name)
	return bundle
}

type list[T Spread | Member] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []T `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (s *Spread) DeepCopyObject() runtime.Object { return deepCopy(s) }

// DeepCopyObject implements runtime.Object.
func (m *Member) DeepCopyObject() runtime.Object { return deepCopy(m) }

func (l *list[T]) DeepCopyObject() runtime.Object { return deepCopy(l) }

// deepCopy lets the example work without a code generator. A real controller runs controller-gen.
func deepCopy[T any](from *T) *T {
	text, err := json.Marshal(from)
	utilruntime.Must(err)
	to := new(T)
	utilruntime.Must(json.Unmarshal(text, to))
	return to
}
