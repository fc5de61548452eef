//go:build e2e

package deploy

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/testkit"
)

// One API server stands for both the host cluster and Karmada.
func TestSchedulerRuns(t *testing.T) {
	c := startCluster(t, "../scheduler/testdata/crds.yaml")
	c.startTokenController(t)
	binary := filepath.Join(t.TempDir(), "umpire-scheduler")
	build := exec.Command("go", "build", "-C", testkit.Root(), "-o", binary, "./cmd/umpire-scheduler")
	succeeded(t, testkit.Run(t, build))
	binding := c.addObjects(t, read(t, "test/e2e/deploy/testdata/hub.yaml"))

	inKarmada := []string{"--set=scheduler.rbac.only=true,scheduler.rbac.url=" + c.env.Config.Host}
	const shadow = "--set=scheduler.shadow=true"
	hub := c.install(t, "karmada-system", append(inKarmada, shadow)...)
	testkit.Contains(t, hub.notes, "and write nothing", "get secret umpire-scheduler")
	host := c.install(t, "host", shadow, "--set=server.enabled=false,"+scheduler)
	host.addSecret(t, "karmada", map[string]string{"kubeconfig": hub.schedulerKubeconfig(t)})
	const account = "system:serviceaccount:karmada-system:umpire-scheduler"

	t.Run("roles", c.testRoles)
	t.Run("shadow", func(t *testing.T) {
		c.requireAllowed(t, account, reading)
		c.requireAllowed(t, "system:serviceaccount:host:umpire-scheduler", nil)
		deployment := host.scheduler(t)
		if *deployment.Spec.Replicas != 1 || *deployment.Spec.Template.Spec.AutomountServiceAccountToken {
			t.Errorf("want one replica with no token for the host cluster, got %v", deployment.Spec)
		}
		if host.deployment.Name != "" {
			t.Error("the server is installed")
		}
		metrics := host.startScheduler(t, binary)
		awaitMetric(t, metrics, "umpire_scheduler_shadow_bindings{")
	})
	t.Run("with the server", func(t *testing.T) {
		hub.helm(t, append([]string{"upgrade", "umpire", chart}, inKarmada...)...)
		c.requireAllowed(t, account, scheduling)
		host.testSchedulerWithServer(t, binary)
		testkit.Must(t, c.Get(t.Context(), client.ObjectKeyFromObject(binding), binding))
		clusters, _, _ := unstructured.NestedSlice(binding.Object, "spec", "clusters")
		testkit.Contains(t, fmt.Sprint(clusters), "[map[name:east replicas:3]]")
	})
}

func (r *release) testSchedulerWithServer(t *testing.T, binary string) {
	serving := newIdentity(t, "umpire", "localhost")
	r.addSecret(t, "tls", map[string]string{"tls.crt": serving.cert, "tls.key": serving.key, "ca.crt": serving.cert})
	r.helm(t, "upgrade", "umpire", chart,
		"--set="+scheduler+",scheduler.server.enabled=true,scheduler.maxMoves=1000000,scheduler.preempt=true",
		"--set=tls.secret=tls,shutdown.delaySeconds=0,auth.allowHistory={system:serviceaccount:host:reader}",
		"--set=serviceMonitor.enabled=true,auth.openMetrics=true,networkPolicy.enabled=true",
		"--set-json=networkPolicy.grpcFrom=[]")
	r.testSchedulerSelectors(t)
	server := r.start(t)
	_, port, err := net.SplitHostPort(server.GRPCAddr)
	testkit.Must(t, err)
	metrics := r.startScheduler(t, binary, "umpire-headless.host.svc:7600", "localhost:"+port)
	awaitMetric(t, metrics, `umpire_scheduler_writes_total{part="status",result="ok"} 1`)
	reader := caller{server.URL, r.token(t, "reader", "umpire"), trusting(serving.cert, "localhost")}
	testkit.Eventually(t, "the server has recorded the scheduler's decision", func() bool {
		history := reader.expect(t, http.StatusOK, "/v1/decisions", "")
		return strings.Contains(history, `"system:serviceaccount:host:umpire-scheduler"`)
	})

	awaitMetric(t, metrics, "\nworkqueue_longest_running_processor_seconds{")
	p := launchPrometheus(t, fmt.Sprintf(`{job_name: umpire-scheduler, scrape_interval: 1s,
     static_configs: [{targets: [%q], labels: {namespace: host}}]}`, metrics))
	for _, a := range alerts(t, schedulerAlerts) {
		p.checkNames(t, a.Expr, a.Annotations.Summary)
		if firing := p.query(t, a.Expr); len(firing) > 0 {
			t.Errorf("%s holds for a healthy scheduler: %v", a.Alert, firing)
		}
	}
}

func (r *release) testSchedulerSelectors(t *testing.T) {
	deployment := r.scheduler(t)
	if n := *deployment.Spec.Replicas; n != 2 {
		t.Errorf("want 2 replicas, got %d", n)
	}
	pod := labels.Set(deployment.Spec.Template.Labels)
	var services corev1.ServiceList
	testkit.Must(t, r.List(t.Context(), &services, client.InNamespace(r.namespace)))
	var monitor struct {
		JobLabel string
		Selector metav1.LabelSelector
	}
	r.spec(t, "monitoring.coreos.com/v1", "ServiceMonitor", "umpire-scheduler", &monitor)
	var jobs []string
	for _, service := range services.Items {
		selectsPod := labels.SelectorFromSet(service.Spec.Selector).Matches(pod)
		if selectsPod != labels.SelectorFromSet(monitor.Selector.MatchLabels).Matches(labels.Set(service.Labels)) {
			t.Errorf("only the Service that is scraped should select the scheduler, but see %s", service.Name)
		}
		if selectsPod {
			jobs = append(jobs, service.Labels[monitor.JobLabel])
		}
	}
	testkit.Contains(t, fmt.Sprint(jobs), "[umpire-scheduler]")

	var policy networkingv1.NetworkPolicy
	r.get(t, "umpire", &policy)
	last := policy.Spec.Ingress[len(policy.Spec.Ingress)-1]
	allowed := labels.SelectorFromSet(last.From[0].PodSelector.MatchLabels)
	if last.Ports[0].Port.String() != "grpc" || !allowed.Matches(pod) {
		t.Errorf("the scheduler should reach the server, but the rules are %v", policy.Spec.Ingress)
	}
}

func (r *release) scheduler(t *testing.T) *appsv1.Deployment {
	t.Helper()
	deployment := &appsv1.Deployment{}
	r.get(t, "umpire-scheduler", deployment)
	return deployment
}

// startScheduler does what the kubelet would do, until the probes pass. It returns the address of the metrics.
// The replacements are pairs of old and new text in the arguments.
func (r *release) startScheduler(t *testing.T, binary string, replacements ...string) string {
	t.Helper()
	pod := r.addPod(t, r.scheduler(t), "umpire-scheduler").Spec
	container := pod.Containers[0]
	testkit.Contains(t, fmt.Sprint(container.Command), "[/"+filepath.Base(binary)+"]")
	addresses := map[string]string{}
	for _, port := range container.Ports {
		addresses[port.Name] = testkit.ReserveAddr(t)
		replacements = append(replacements, fmt.Sprint("-addr=:", port.ContainerPort), "-addr="+addresses[port.Name])
	}
	env, mounts := r.prepare(t, r.scheduler(t).Spec.Template.Spec)
	moved := strings.NewReplacer(append(replacements, mounts...)...)
	cmd := exec.Command(binary)
	for _, arg := range container.Args {
		cmd.Args = append(cmd.Args, moved.Replace(arg))
	}
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	background(t, cmd)
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		awaitOK(t, "http://"+addresses[probe.HTTPGet.Port.String()]+probe.HTTPGet.Path)
	}
	awaitOK(t, "http://"+addresses["metrics"]+"/metrics")
	return addresses["metrics"]
}

func awaitMetric(t *testing.T, address, text string) {
	t.Helper()
	testkit.Eventually(t, "the metrics have "+text, func() bool {
		return strings.Contains(testkit.HTTP(t, http.MethodGet, "http://"+address+"/metrics", "").Body, text)
	})
}

// startTokenController runs the part of Karmada's control plane that fills in a token Secret.
func (c *cluster) startTokenController(t *testing.T) {
	t.Helper()
	cmd := exec.Command(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-controller-manager"),
		"--kubeconfig="+c.kubeconfig, "--controllers=serviceaccount-token", "--leader-elect=false", "--secure-port=0",
		"--root-ca-file="+write(t, t.TempDir(), "ca.crt", string(c.env.Config.CAData)),
		"--service-account-private-key-file="+filepath.Join(c.env.ControlPlane.APIServer.CertDir, "sa-signer.key"))
	cmd.Env = []string{}
	background(t, cmd)
}

// schedulerKubeconfig does what kubectl get secret -o go-template-file does.
func (r *release) schedulerKubeconfig(t *testing.T) string {
	t.Helper()
	testkit.Eventually(t, "the Secret has a token", func() bool { return r.secret(t, "umpire-scheduler")["token"] != nil })
	secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret"}}
	r.get(t, "umpire-scheduler", secret)
	decode := func(text string) (string, error) {
		data, err := base64.StdEncoding.DecodeString(text)
		return string(data), err
	}
	functions := template.FuncMap{"base64decode": decode}
	format, err := template.New("").Funcs(functions).Parse(read(t, "deploy/karmada-kubeconfig.tmpl"))
	testkit.Must(t, err)
	var out strings.Builder
	testkit.Must(t, format.Execute(&out, secret.Object))
	return out.String()
}

// addObjects creates each document with its status, and returns the last.
func (c *cluster) addObjects(t *testing.T, documents string) (object *unstructured.Unstructured) {
	t.Helper()
	for document := range strings.SplitSeq(documents, "\n---\n") {
		object = &unstructured.Unstructured{}
		testkit.Must(t, yaml.Unmarshal([]byte(document), object))
		status := object.Object["status"]
		testkit.Must(t, c.Create(t.Context(), object))
		if status != nil {
			object.Object["status"] = status
			testkit.Must(t, c.Status().Update(t.Context(), object))
		}
	}
	return object
}
