//go:build e2e

package deploy

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/umpire/umpire/internal/testkit"
)

type cluster struct {
	client.Client
	env        *envtest.Environment
	kubeconfig string
}

func startCluster(t *testing.T, moreCRDs ...string) *cluster {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd")
	}
	env := &envtest.Environment{
		UseExistingCluster:    new(false),
		CRDDirectoryPaths:     append([]string{"testdata/crds.yaml"}, moreCRDs...),
		ErrorIfCRDPathMissing: true,
	}
	config, err := env.Start()
	t.Cleanup(func() { _ = env.Stop() })
	testkit.Must(t, err)
	c, err := client.New(config, client.Options{})
	testkit.Must(t, err)
	return &cluster{c, env, write(t, t.TempDir(), "kubeconfig", string(env.KubeConfig))}
}

// release is the chart, installed as umpire.
type release struct {
	*cluster
	namespace, notes string
	// deployment is the server's. It is empty if the release has none.
	deployment appsv1.Deployment
}

// install uses a new namespace that enforces the restricted Pod Security Standard.
func (c *cluster) install(t *testing.T, namespace string, values ...string) *release {
	t.Helper()
	testkit.Must(t, c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}))
	r := &release{cluster: c, namespace: namespace}
	r.helm(t, slices.Concat([]string{"install", "umpire", chart}, values)...)
	return r
}

func (r *release) helm(t *testing.T, args ...string) {
	t.Helper()
	result := run(t, []string{"KUBECONFIG=" + r.kubeconfig}, "helm", append(args, "--namespace", r.namespace)...)
	r.notes = succeeded(t, result)
	if strings.Contains(result.Err, "unknown field") {
		t.Fatal(result.Err)
	}
	r.deployment = appsv1.Deployment{}
	key := client.ObjectKey{Namespace: r.namespace, Name: "umpire"}
	testkit.Must(t, client.IgnoreNotFound(r.Get(t.Context(), key, &r.deployment)))
}

func (r *release) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.namespace, Name: name}
}

func (r *release) get(t *testing.T, name string, into client.Object) {
	t.Helper()
	testkit.Must(t, r.Get(t.Context(), client.ObjectKey{Namespace: r.namespace, Name: name}, into))
}

func (r *release) spec(t *testing.T, apiVersion, kind, name string, into any) {
	t.Helper()
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	r.get(t, name, object)
	text, err := json.Marshal(object.Object["spec"])
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal(text, into))
}

func (r *release) addSecret(t *testing.T, name string, data map[string]string) {
	t.Helper()
	testkit.Must(t, r.Create(t.Context(), &corev1.Secret{ObjectMeta: r.meta(name), StringData: data}))
}

func (r *release) secret(t *testing.T, name string) map[string][]byte {
	t.Helper()
	var secret corev1.Secret
	r.get(t, name, &secret)
	return secret.Data
}

// addPod makes a Pod from a Deployment's template, as its controller would.
func (r *release) addPod(t *testing.T, deployment *appsv1.Deployment, account string) *corev1.Pod {
	t.Helper()
	template := deployment.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = r.namespace
	pod.GenerateName = account + "-"
	pod.Spec.ServiceAccountName = account
	testkit.Must(t, r.Create(t.Context(), pod))
	return pod
}

// token is what a kubelet would project into a Pod of the account. With no audience it is for the API server.
func (r *release) token(t *testing.T, account string, audiences ...string) string {
	t.Helper()
	owner := &corev1.ServiceAccount{ObjectMeta: r.meta(account)}
	testkit.Must(t, client.IgnoreAlreadyExists(r.Create(t.Context(), owner)))
	pod := r.addPod(t, &r.deployment, account)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		Audiences: audiences,
		BoundObjectRef: &authenticationv1.BoundObjectReference{
			APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID,
		},
	}}
	testkit.Must(t, r.SubResource("token").Create(t.Context(), owner, request))
	return request.Status.Token
}

// start does what the kubelet would do: it mounts the Secrets and runs the container.
func (r *release) start(t *testing.T) *testkit.Process {
	t.Helper()
	pod := r.deployment.Spec.Template.Spec
	env, mounts := r.prepare(t, pod)
	if *pod.AutomountServiceAccountToken {
		path := kubeconfig(t, r.env.Config.Host, r.env.Config.CAData, r.token(t, pod.ServiceAccountName))
		env = append(env, "UMPIRE_TOKEN_REVIEW_KUBECONFIG="+path)
	}
	return startContainer(t, pod.Containers[0].Args, env, mounts...)
}

// prepare resolves a Pod's variables and writes its volumes. The mounts are pairs, as for startContainer.
func (r *release) prepare(t *testing.T, pod corev1.PodSpec) (env, mounts []string) {
	t.Helper()
	container := pod.Containers[0]
	for _, v := range container.Env {
		if v.ValueFrom != nil {
			v.Value = string(r.secret(t, v.ValueFrom.SecretKeyRef.Name)[v.ValueFrom.SecretKeyRef.Key])
		}
		env = append(env, v.Name+"="+v.Value)
	}
	for _, mount := range container.VolumeMounts {
		dir := t.TempDir()
		volume := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		mounts = append(mounts, mount.MountPath+"/", dir+"/")
		if projected := pod.Volumes[volume].Projected; projected != nil {
			request := projected.Sources[0].ServiceAccountToken
			write(t, dir, request.Path, r.token(t, pod.ServiceAccountName, request.Audience))
			continue
		}
		source := pod.Volumes[volume].Secret
		data := r.secret(t, source.SecretName)
		for _, item := range source.Items {
			write(t, dir, item.Path, string(data[item.Key]))
		}
		for key, value := range data {
			if len(source.Items) == 0 {
				write(t, dir, key, string(value))
			}
		}
	}
	return env, mounts
}

func kubeconfig(t *testing.T, server string, ca []byte, token string) string {
	t.Helper()
	text, err := clientcmd.Write(clientapi.Config{
		Clusters:       map[string]*clientapi.Cluster{"test": {Server: server, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientapi.AuthInfo{"test": {Token: token}},
		Contexts:       map[string]*clientapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	})
	testkit.Must(t, err)
	return write(t, t.TempDir(), "kubeconfig", string(text))
}
