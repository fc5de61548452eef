//go:build e2e

// Package stored_test holds internal/kubeapi to a real API server.
package stored_test

import (
	"encoding/json"
	"os"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/yamldoc"
)

func startServer(t *testing.T) client.Client {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd")
	}
	env := &envtest.Environment{UseExistingCluster: new(false)}
	// A multi-cluster hub runs without these two, because it has no pods.
	env.ControlPlane.GetAPIServer().Configure().
		Set("disable-admission-plugins", "ServiceAccount,StorageObjectInUseProtection")
	config, err := env.Start()
	t.Cleanup(func() { _ = env.Stop() })
	testkit.Must(t, err)
	c, err := client.New(config, client.Options{})
	testkit.Must(t, err)
	return client.NewNamespacedClient(c, "default")
}

func readObjects(t *testing.T, file string) (objects []*jsontree.Node) {
	t.Helper()
	text, err := os.ReadFile(file)
	testkit.Must(t, err)
	for document := range yamldoc.Read(text) {
		object, err := jsontree.Parse(string(document.JSON), 100)
		testkit.Must(t, err)
		objects = append(objects, object)
	}
	return objects
}

func decode(t *testing.T, object *jsontree.Node) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	testkit.Must(t, json.Unmarshal([]byte(object.String()), u))
	return u
}

// stablePart drops what differs at each create, and the status, which only controllers set.
func stablePart(u *unstructured.Unstructured) map[string]any {
	for _, field := range []string{"managedFields", "namespace", "generation"} {
		unstructured.RemoveNestedField(u.Object, "metadata", field)
	}
	for _, field := range []string{"resourceVersion", "creationTimestamp"} {
		if _, found, _ := unstructured.NestedString(u.Object, "metadata", field); found {
			_ = unstructured.SetNestedField(u.Object, kubeapi.Assigned, "metadata", field)
		}
	}
	if _, found := u.Object["status"]; found {
		u.Object["status"] = kubeapi.Assigned
	}
	return u.Object
}

// anyAssignedValue lets a value that only the server can choose equal any other.
var anyAssignedValue = cmp.Options{
	cmp.Comparer(func(a, b string) bool { return a == b || a == kubeapi.Assigned || b == kubeapi.Assigned }),
	cmp.Comparer(func(a, b int64) bool { return a == b || strconv.FormatInt(min(a, b), 10) == kubeapi.AssignedPort }),
}

func TestTheServerAgrees(t *testing.T) {
	server := startServer(t)
	for _, object := range readObjects(t, "testdata/accepted.yaml") {
		stored := decode(t, object)
		t.Run("stores/"+stored.GetKind()+"/"+stored.GetName(), func(t *testing.T) {
			testkit.Must(t, server.Create(t.Context(), stored))
			testkit.Must(t, server.Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
			predicted := decode(t, kubeapi.Stored(object))
			if diff := cmp.Diff(stablePart(stored), stablePart(predicted), anyAssignedValue); diff != "" {
				t.Errorf("-server +table:\n%s", diff)
			}
			if problems := kubeapi.KindOf(object).Check(nil, object); len(problems) > 0 {
				t.Errorf("the server takes it, but Check finds %v", problems)
			}
		})
	}
	for _, object := range readObjects(t, "testdata/undecodable.yaml") {
		sent := decode(t, object)
		t.Run("refuses/"+sent.GetName(), func(t *testing.T) {
			if err := server.Create(t.Context(), sent); !apierrors.IsBadRequest(err) {
				t.Errorf("the server's answer is %v", err)
			}
			problems := kubeapi.KindOf(object).Check(nil, object)
			field := sent.GetAnnotations()["field"]
			if len(problems) != 1 || problems[0].IsUnknownField() || problems[0].Field.String() != field {
				t.Errorf("Check finds %v", problems)
			}
		})
	}
}
