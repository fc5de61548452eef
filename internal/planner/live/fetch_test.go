package live

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/testkit"
)

func TestManyObjectsByName(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(path.Base(r.URL.Path))
		w.WriteHeader([]int{http.StatusOK, http.StatusNotFound, http.StatusForbidden}[number%3])
		fmt.Fprintf(w, `{"metadata":{"name":"%d"}}`, number)
	}))
	defer server.Close()
	r := &reader{Cluster: &Cluster{timeout: time.Minute}, progress: func(string, int, int) {}}
	testkit.Must(t, r.connect(&rest.Config{Host: server.URL}))
	secrets := &resource{schema.GroupVersionKind{Version: "v1", Kind: "Secret"}, "secrets", true}
	var queries []query
	for i := range 300 {
		queries = append(queries, query{resource: secrets, namespace: "a", name: strconv.Itoa(i)})
	}

	objects, err := r.fetch(t.Context(), queries, func(*manifest.Object) bool { return true })
	testkit.Must(t, err)
	if len(objects) != 100 || objects[99].Name != "297" || len(r.log.Warnings) != 1 {
		t.Fatalf("got %d objects, and the warnings %v", len(objects), r.log.Warnings)
	}
	testkit.Contains(t, r.log.Warnings[0].GetMessage(), `get secrets named "2", "5"`, "in the namespace a")
}
