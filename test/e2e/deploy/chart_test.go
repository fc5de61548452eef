//go:build e2e

package deploy

import (
	"crypto/rand"
	"crypto/tls"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/grpc"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

func TestChartRuns(t *testing.T) {
	c := startCluster(t)
	t.Run("default", c.testDefault)
	t.Run("everything", c.testEverything)
	t.Run("insecure", c.testInsecure)
}

func (c *cluster) testDefault(t *testing.T) {
	r := c.install(t, "plain")
	testkit.Contains(t, r.notes,
		"umpire-headless.plain.svc:7600", "Nobody may decide yet", "WithPlaintextToken", "Each replica has its own")
	if n := *r.deployment.Spec.Replicas; n != 2 {
		t.Errorf("want 2 replicas, got %d", n)
	}
	pod := r.addPod(t, &r.deployment, "umpire")
	unrestricted := &corev1.Pod{ObjectMeta: r.meta("unrestricted"), Spec: *pod.Spec.DeepCopy()}
	unrestricted.Spec.SecurityContext = nil
	if err := r.Create(t.Context(), unrestricted); err == nil || !strings.Contains(err.Error(), "restricted") {
		t.Fatalf("the namespace should refuse a Pod with no security context, but: %v", err)
	}

	var normal, headless corev1.Service
	var budget policyv1.PodDisruptionBudget
	r.get(t, "umpire", &normal)
	r.get(t, "umpire-headless", &headless)
	r.get(t, "umpire", &budget)
	selectors := []map[string]string{normal.Spec.Selector, headless.Spec.Selector, budget.Spec.Selector.MatchLabels}
	for _, selector := range selectors {
		if len(selector) == 0 || !labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels)) {
			t.Errorf("%v does not select the Pod", selector)
		}
	}
	if headless.Spec.ClusterIP != corev1.ClusterIPNone || normal.Spec.SessionAffinity != corev1.ServiceAffinityClientIP {
		t.Errorf("want one headless Service and one that keeps a reader on its replica, got %v and %v",
			headless.Spec, normal.Spec)
	}
	r.testTokenReview(t)
}

func (r *release) testTokenReview(t *testing.T) {
	// Allow a caller with the value that the notes give.
	grant := regexp.MustCompile(`--set '(.*)'`).FindStringSubmatch(r.notes)[1]
	grant = strings.Replace(grant, "NAMESPACE:NAME", "plain:controller", 1)
	r.helm(t, "upgrade", "umpire", chart, "--reuse-values", "--set", grant)
	server := r.start(t)
	anyone := caller{url: server.URL}
	r.probe(t, anyone)
	controller := anyone.with(r.token(t, "controller", "umpire"))
	reply := controller.expect(t, http.StatusOK, splitPath, split)
	testkit.Contains(t, strings.ReplaceAll(reply, " ", ""), `"name":"east","replicas":7`)
	controller.expect(t, http.StatusForbidden, "/v1/decisions", "")
	anyone.expect(t, http.StatusUnauthorized, splitPath, split)
	anyone.expect(t, http.StatusUnauthorized, "/metrics", "")
	anyone.with(r.token(t, "controller")).expect(t, http.StatusUnauthorized, splitPath, split)
	anyone.with(r.token(t, "stranger", "umpire")).expect(t, http.StatusForbidden, splitPath, split)

	// The chart's one binding is what lets the server review tokens.
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: "umpire:plain:umpire"}}
	testkit.Must(t, r.Delete(t.Context(), binding))
	testkit.Eventually(t, "the API server has noticed that the binding is deleted", func() bool {
		fresh := "Bearer " + r.token(t, "controller", "umpire")
		reply := testkit.HTTP(t, http.MethodPost, server.URL+splitPath, split, "Authorization", fresh)
		return reply.Status == http.StatusServiceUnavailable
	})
	testkit.Must(t, server.Stop())
}

func (c *cluster) testEverything(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	collector := grpc.NewServer()
	go func() { _ = collector.Serve(listener) }()
	t.Cleanup(collector.Stop)
	r := c.install(t, "everything", everything, "--set=otlpEndpoint=http://"+listener.Addr().String())

	// Do what cert-manager would do.
	var certificate struct {
		SecretName string
		DNSNames   []string
	}
	r.spec(t, "cert-manager.io/v1", "Certificate", "umpire", &certificate)
	serving := newIdentity(t, "umpire", certificate.DNSNames...)
	certified := newIdentity(t, "certified")
	scrapeToken := rand.Text()
	r.addSecret(t, certificate.SecretName,
		map[string]string{"tls.crt": serving.cert, "tls.key": serving.key, "ca.crt": serving.cert})
	r.addSecret(t, "clients", map[string]string{"ca.crt": certified.cert})
	r.addSecret(t, "tokens", map[string]string{"tokens": "prometheus " + scrapeToken})
	r.addSecret(t, "scrape", map[string]string{"token": scrapeToken})
	r.addSecret(t, "database", map[string]string{"url": testkit.StartPostgres(t).URL})

	first, second := r.start(t), r.start(t)
	anyone := caller{url: first.URL, tls: trusting(serving.cert, "umpire-headless.everything.svc")}
	r.probe(t, anyone)
	r.scrape(t, first)
	anyone.with(r.token(t, "controller", "fleet")).expect(t, http.StatusOK, splitPath, split)
	anyone.with(r.token(t, "controller", "umpire")).expect(t, http.StatusUnauthorized, splitPath, split)
	pair, err := tls.X509KeyPair([]byte(certified.cert), []byte(certified.key))
	testkit.Must(t, err)
	holder := caller{url: first.URL, tls: anyone.tls.Clone()}
	holder.tls.Certificates = []tls.Certificate{pair}
	holder.expect(t, http.StatusOK, splitPath, split)

	// A stop flushes to the history that the replicas share.
	testkit.Must(t, first.Stop())
	reader := caller{second.URL, r.token(t, "reader", "fleet"), anyone.tls}
	testkit.Contains(t, reader.expect(t, http.StatusOK, "/v1/decisions", ""),
		`"system:serviceaccount:everything:controller"`, `"certified"`)
	testkit.Contains(t, reader.expect(t, http.StatusOK, "/v1/placements:summary", ""), `"east"`, `"172800s"`)

	var policy networkingv1.NetworkPolicy
	r.get(t, "umpire", &policy)
	rules := policy.Spec.Ingress
	if len(rules) != 1 || rules[0].Ports[0].Port.String() != "http" || len(rules[0].From) != 1 {
		t.Errorf("a port with no peers should be closed, but the rules are %v", rules)
	}
	var scaler struct{ ScaleTargetRef struct{ Name string } }
	r.spec(t, "autoscaling/v2", "HorizontalPodAutoscaler", "umpire", &scaler)
	if scaler.ScaleTargetRef.Name != r.deployment.Name || *r.deployment.Spec.Replicas != 1 {
		t.Errorf("the autoscaler alone should set the replicas, but it scales %v and the chart asks for %d",
			scaler, *r.deployment.Spec.Replicas)
	}
}

func (c *cluster) testInsecure(t *testing.T) {
	r := c.install(t, "open", "--set=auth.insecure=true,auth.tokenReview.enabled=false",
		"--set=history.enabled=false,shutdown.delaySeconds=0")
	testkit.Contains(t, r.notes, "Authentication is off")
	err := r.Get(t.Context(), client.ObjectKey{Name: "umpire:open:umpire"}, &rbacv1.ClusterRole{})
	if err == nil || *r.deployment.Spec.Template.Spec.AutomountServiceAccountToken {
		t.Error("without token review the server should have no role and no token")
	}
	caller{url: r.start(t).URL}.expect(t, http.StatusOK, splitPath, split)
}

// probe makes the kubelet's checks, which carry no credentials.
func (r *release) probe(t *testing.T, anyone caller) {
	t.Helper()
	container := r.deployment.Spec.Template.Spec.Containers[0]
	_, address, _ := strings.Cut(anyone.url, "://")
	for _, probe := range []*corev1.Probe{container.ReadinessProbe, container.LivenessProbe} {
		anyone.url = strings.ToLower(string(probe.HTTPGet.Scheme)) + "://" + address
		anyone.expect(t, http.StatusOK, probe.HTTPGet.Path, "")
	}
}

// scrape does what the ServiceMonitor describes.
func (r *release) scrape(t *testing.T, server *testkit.Process) {
	t.Helper()
	type key struct{ Name, Key string }
	var monitor struct {
		JobLabel  string
		Selector  metav1.LabelSelector
		Endpoints []struct {
			Scheme, Path  string
			Authorization struct{ Credentials key }
			TLSConfig     struct {
				ServerName string
				CA         struct{ Secret key }
			}
		}
	}
	r.spec(t, "monitoring.coreos.com/v1", "ServiceMonitor", "umpire", &monitor)
	var services corev1.ServiceList
	testkit.Must(t, r.List(t.Context(), &services,
		client.InNamespace(r.namespace), client.MatchingLabels(monitor.Selector.MatchLabels)))
	if len(services.Items) != 1 || services.Items[0].Labels[monitor.JobLabel] != "umpire" {
		t.Errorf("want each replica scraped once, as the job umpire, but the monitor selects %v", services.Items)
	}
	value := func(k key) string { return string(r.secret(t, k.Name)[k.Key]) }
	e := monitor.Endpoints[0]
	_, address, _ := strings.Cut(server.URL, "://")
	prometheus := caller{
		url:   e.Scheme + "://" + address,
		token: value(e.Authorization.Credentials),
		tls:   trusting(value(e.TLSConfig.CA.Secret), e.TLSConfig.ServerName),
	}
	testkit.Contains(t, prometheus.expect(t, http.StatusOK, e.Path, ""), "umpire_build_info")
}
