//go:build e2e

package access_test

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kube "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	kubelog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/umpire/umpire/internal/testkit"
)

func TestTokenReviewOnARealAPIServer(t *testing.T) {
	t.Parallel()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd")
	}
	kubelog.SetLogger(logr.Discard())
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: hangTimeout}
	audit := write(t, "")
	env.ControlPlane.GetAPIServer().Configure().Set("audit-log-path", audit).Set("audit-policy-file", write(t, `
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - level: Metadata
    omitStages: [ResponseComplete]
    resources: [{group: authentication.k8s.io, resources: [tokenreviews]}]`))
	config, err := env.Start()
	stopAPIServer := sync.OnceValue(env.Stop)
	t.Cleanup(func() { _ = stopAPIServer() })
	testkit.Must(t, err)
	api, err := kube.New(config, kube.Options{})
	testkit.Must(t, err)

	newAccount := func(name string, audiences ...string) caller {
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
		testkit.Must(t, api.Create(t.Context(), account))
		request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: audiences}}
		testkit.Must(t, api.SubResource("token").Create(t.Context(), account, request))
		return caller{token: request.Status.Token}
	}
	expectReviews := func(want int) {
		t.Helper()
		if got := strings.Count(read(t, audit), "\n"); got != want {
			t.Errorf("the API server has seen %d reviews, want %d", got, want)
		}
	}
	const accounts = "system:serviceaccount:default:"
	scheduler := newAccount("fleet-scheduler", "umpire")
	reader := newAccount("on-call", "umpire")
	unseen := newAccount("fleet-unseen", "umpire")
	forVault := newAccount("fleet-vault", "vault")
	forKubernetes := newAccount("fleet-plain")
	p := testkit.Serve(t, "--log-level=debug",
		"--token-review", "--token-review-kubeconfig", write(t, string(env.KubeConfig)),
		"--allow-decide", accounts+"fleet-*", "--allow-history", accounts+"on-call")

	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() { scheduler.expect(t, p, http.StatusOK) })
	}
	callers.Wait()
	expectReviews(1)
	reader.awaitRecords(t, p, accounts+"fleet-scheduler", 20)
	reader.expect(t, p, http.StatusForbidden)
	expectReviews(2)

	// A token of another kind is not passed on, and a refusal is cached too.
	newTokenCaller().expect(t, p, http.StatusUnauthorized)
	forVault.expect(t, p, http.StatusUnauthorized)
	forKubernetes.expect(t, p, http.StatusUnauthorized)
	expectReviews(4)
	testkit.Contains(t, forVault.http(t, p.URL+splitPath, splitJSON).Body, "audience umpire")

	testkit.Must(t, stopAPIServer())
	scheduler.expect(t, p, http.StatusOK)
	unseen.expect(t, p, http.StatusServiceUnavailable)
	caller{}.await(t, p.URL+"/readyz", "ok")
	testkit.Contains(t, p.Log(t), "could not be reviewed")
	expectNoToken(t, "the log", p.Log(t), scheduler.token, reader.token, unseen.token, forVault.token, forKubernetes.token)
}
