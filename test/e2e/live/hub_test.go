//go:build e2e

// Package live_test runs umpire plan against a real API server.
package live_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata, omitStages: [ResponseComplete]}]`

// hub is an API server with some of the systems' kinds, which logs every request.
type hub struct {
	env      *envtest.Environment
	client   client.Client
	auditLog string
	// admin and limited are kubeconfig files. The limited user may read almost nothing.
	admin, limited string
}

func crd(
	group, kind, plural string, scope apiextensions.ResourceScope, versions ...string,
) *apiextensions.CustomResourceDefinition {
	d := &apiextensions.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + "." + group},
		Spec: apiextensions.CustomResourceDefinitionSpec{
			Group: group, Scope: scope, Names: apiextensions.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
		},
	}
	anyObject := &apiextensions.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	for i, name := range versions {
		d.Spec.Versions = append(d.Spec.Versions, apiextensions.CustomResourceDefinitionVersion{
			Name: name, Served: true, Storage: i == 0,
			Schema: &apiextensions.CustomResourceValidation{OpenAPIV3Schema: anyObject},
		})
	}
	return d
}

func startHub(t *testing.T) *hub {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd")
	}
	const namespaced, clusterWide = apiextensions.NamespaceScoped, apiextensions.ClusterScoped
	h := &hub{auditLog: filepath.Join(t.TempDir(), "audit.log"), env: &envtest.Environment{UseExistingCluster: new(false)}}
	h.env.CRDs = []*apiextensions.CustomResourceDefinition{
		crd("cluster.karmada.io", "Cluster", "clusters", clusterWide, "v1alpha1"),
		crd("policy.karmada.io", "PropagationPolicy", "propagationpolicies", namespaced, "v1alpha1"),
		crd("policy.karmada.io", "ClusterPropagationPolicy", "clusterpropagationpolicies", clusterWide, "v1alpha1"),
		crd("apps.kruise.io", "UnitedDeployment", "uniteddeployments", namespaced, "v1alpha1"),
		crd("config.projectsveltos.io", "ClusterProfile", "clusterprofiles", clusterWide, "v1beta1"),
		crd("lib.projectsveltos.io", "SveltosCluster", "sveltosclusters", namespaced, "v1beta1"),
		crd("example.com", "Widget", "widgets", clusterWide, "v1", "v1beta1"),
	}
	h.env.ControlPlane.GetAPIServer().Configure().Set("audit-log-path", h.auditLog).
		Set("audit-policy-file", write(t, auditPolicy))
	config, err := h.env.Start()
	t.Cleanup(func() { _ = h.env.Stop() })
	testkit.Must(t, err)
	h.client, err = client.New(config, client.Options{})
	testkit.Must(t, err)
	return h
}

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (h *hub) create(t *testing.T, documents string) {
	t.Helper()
	for document := range strings.SplitSeq(documents, "\n---\n") {
		o := &unstructured.Unstructured{}
		testkit.Must(t, yaml.Unmarshal([]byte(document), o))
		testkit.Must(t, h.client.Create(t.Context(), o))
	}
}

// kubeconfig is the path of a new user's kubeconfig, whose context hub has the namespace shop.
func (h *hub) kubeconfig(t *testing.T, name string, groups ...string) string {
	t.Helper()
	user, err := h.env.AddUser(envtest.User{Name: name, Groups: groups}, nil)
	testkit.Must(t, err)
	text, err := user.KubeConfig()
	testkit.Must(t, err)
	config, err := clientcmd.Load(text)
	testkit.Must(t, err)
	config.Contexts["hub"] = config.Contexts[config.CurrentContext]
	config.Contexts["hub"].Namespace = "shop"
	text, err = clientcmd.Write(*config)
	testkit.Must(t, err)
	return write(t, string(text))
}

// requests is what umpire has sent, each as its verb and URI.
func (h *hub) requests(t *testing.T) (requests []string) {
	t.Helper()
	log, err := os.ReadFile(h.auditLog)
	testkit.Must(t, err)
	for line := range bytes.Lines(log) {
		if bytes.Contains(line, []byte(`"userAgent":"umpire/`)) {
			var event struct{ Verb, RequestURI string }
			testkit.Must(t, json.Unmarshal(line, &event))
			requests = append(requests, event.Verb+" "+event.RequestURI)
		}
	}
	return requests
}

func plan(t *testing.T, stdin string, args ...string) (*umpirev1.PlanResponse, map[string]*umpirev1.PlanItem) {
	t.Helper()
	result := testkit.Umpire(t, stdin, append([]string{"plan", "-o", "json"}, args...)...)
	if result.Status != 0 {
		t.Fatalf("exit %d: %s%.4000s", result.Status, result.Err, result.Out)
	}
	reply, items := &umpirev1.PlanResponse{}, map[string]*umpirev1.PlanItem{}
	testkit.Must(t, protojson.Unmarshal([]byte(result.Out), reply))
	for _, item := range reply.GetItems() {
		items[item.GetKind()+"/"+item.GetNamespace()+"/"+item.GetName()] = item
	}
	return reply, items
}
