//go:build e2e

package deploy

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

const (
	chart      = "deploy/helm/umpire"
	everything = "--values=test/e2e/deploy/testdata/everything.yaml"
	// scheduler is the least that turns the scheduler on.
	scheduler = "scheduler.enabled=true,scheduler.kubeconfig.secret=karmada"
)

func TestChartLints(t *testing.T) {
	succeeded(t, run(t, nil, "helm", "lint", "--strict", chart))
	succeeded(t, run(t, nil, "helm", "lint", "--strict", chart, everything))
	succeeded(t, run(t, nil, "helm", "lint", "--strict", chart, everything, "--set", scheduler))
	succeeded(t, run(t, nil, "helm", "lint", "--strict", chart, "--set", "scheduler.rbac.only=true"))
}

func TestBadValuesAreRefused(t *testing.T) {
	for _, c := range []struct{ set, want string }{
		{"replicaCount=3", "replicaCount"},
		{"auth.alowDecide={a}", "alowDecide"},
		{"auth.allowDecide=a", "allowDecide"},
		{"auth.allowDecide={system:serviceaccount:*:web}", "allowDecide"},
		{`auth.allowHistory={a\,b}`, "allowHistory"},
		{"auth.tokenReview.audience=", "audience"},
		{"replicas=-1", "replicas"},
		{"history.record=some", "record"},
		{"history.stateRetention=30d", "stateRetention"},
		{"history.postgres.retention=7d", "retention"},
		{"history.postgres.url=postgres://db", "url"},
		{"memoryLimit=lots", "memoryLimit"},
		{"otlpEndpoint=collector:4317", "otlpEndpoint"},
		{"networkPolicy.grpcFrom[0].podSelector.app=web", "podSelector"},
		{"auth.tokenReview.enabled=false", "auth: no caller could authenticate"},
		{"auth.insecure=true", "auth.insecure: allows anyone"},
		{"tls.clientCASecret=clients", "tls.clientCASecret: needs"},
		{"tls.certManager.enabled=true", "issuerRef.name: is required"},
		{"tls.certManager.enabled=true,tls.secret=mine", "tls.secret: cannot"},
		{"history.enabled=false,history.postgres.secret=db", "needs history.enabled"},
		{"shutdown.delaySeconds=11", "at least twice"},
		{"autoscaling.enabled=true,autoscaling.minReplicas=7", "autoscaling.minReplicas: must not"},
		{"autoscaling.enabled=true,resources.requests=null", "resources.requests.cpu: is required"},
		{"serviceMonitor.enabled=true", "every scrape would be denied"},
		{`podLabels.app\.kubernetes\.io/name=other`, "is set by the chart"},
		{"server.enabled=false", "nothing to install"},
		{"scheduler.enabled=true", "scheduler.kubeconfig.secret: is required"},
		{scheduler + ",scheduler.maxMove=1", "maxMove"},
		{scheduler + ",scheduler.maxMoves=-1", "maxMoves"},
		{scheduler + ",scheduler.readyTimeout=soon", "readyTimeout"},
		{scheduler + ",scheduler.preempt=true", "scheduler.preempt: needs scheduler.maxMoves"},
		{scheduler + ",scheduler.name=default-scheduler", "is Karmada's own"},
		{scheduler + ",scheduler.name=karmada", "the lease karmada-scheduler"},
		{scheduler + ",scheduler.inCluster=true", "scheduler.inCluster: uses"},
		{"scheduler.rbac.only=true,scheduler.inCluster=true", "scheduler.inCluster: uses"},
		{scheduler + ",scheduler.extraArgs={--leader-elect=false}", "must agree with the role"},
		{scheduler + ",scheduler.server.tokenSecret=token", "need scheduler.server.enabled"},
		{scheduler + ",scheduler.server.enabled=true,server.enabled=false", "needs server.enabled"},
		{scheduler + ",scheduler.server.enabled=true,scheduler.server.tokenSecret=token", "needs auth.tokenSecret"},
		{scheduler + ",scheduler.server.enabled=true,scheduler.server.caSecret=ca", "caSecret: needs tls.secret"},
		{
			scheduler + ",scheduler.server.enabled=true,auth.tokenReview.enabled=false,auth.tokenSecret=tokens",
			"every call would be denied",
		},
	} {
		t.Run(c.set, func(t *testing.T) {
			r := run(t, nil, "helm", "template", "umpire", chart, "--set", c.set)
			if r.Status == 0 {
				t.Fatal("it was accepted")
			}
			testkit.Contains(t, r.Err, c.want)
		})
	}
}

func TestLongNamesAndImageDigests(t *testing.T) {
	release := strings.Repeat("a", 53)
	digest := "sha256:" + strings.Repeat("0", 64)
	out := succeeded(t, run(t, nil, "helm", "template", release, chart,
		"--set", "image.digest="+digest, "--set", scheduler))
	testkit.Contains(t, out, "name: "+release+"-headless\n", `image: "umpire@`+digest+`"`,
		`name: "`+release+`-scheduler"`)
}

// helm upgrade --reuse-values gives the values of the older chart, without the newer chart's defaults.
func TestValuesFromBeforeTheSchedulerGiveTheSameObjects(t *testing.T) {
	now := succeeded(t, run(t, nil, "helm", "template", "umpire", chart))
	before := succeeded(t, run(t, nil, "helm", "template", "umpire", chart, "--set", "server=null,scheduler=null"))
	if before != now || strings.Contains(now, "scheduler") {
		t.Errorf("want the server alone both times, got:\n%s\nand:\n%s", before, now)
	}
}
