package app

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestLogsAndErrorsAreEscaped(t *testing.T) {
	const hostile, escaped = "a\u009b\u202e", `a\u009b\u202e`
	for _, format := range []string{"json", "console"} {
		var out strings.Builder
		o := options{logLevel: "info", logFormat: format}
		o.newLogger(&out).Info(hostile, zap.String("binding", hostile))
		if strings.Count(out.String(), escaped) != 2 {
			t.Errorf("%s: got %+q", format, out.String())
		}
	}
	for _, arg := range []string{"--" + hostile, "--kubeconfig=" + filepath.Join(t.TempDir(), hostile)} {
		var stdout, stderr strings.Builder
		Main([]string{arg}, &stdout, &stderr)
		testkit.Contains(t, stderr.String(), escaped)
	}
}

func TestABadFlagIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for args, want := range map[string]string{
		"--nope":                               "unknown flag: --nope",
		"run":                                  `not "run"`,
		"--preempt":                            "--preempt needs --max-moves",
		"--max-moves=-1":                       "--max-moves must",
		"--ready-timeout=0":                    "--ready-timeout must",
		"--summary-lag=0":                      "--summary-lag must",
		"--scheduler-name=":                    "--scheduler-name must",
		"--scheduler-name=default-scheduler":   "--scheduler-name cannot",
		"--scheduler-name=karmada":             "--scheduler-name cannot",
		"--leader-elect-lease-duration=1500ms": "whole seconds",
		"--leader-elect-namespace=":            "--leader-elect-namespace must",
		"--metrics-addr=7610":                  "--metrics-addr must",
		"--health-addr=7611":                   "--health-addr must",
		"--log-level=loud":                     "--log-level must",
		"--log-format=xml":                     "--log-format must",
		"--tls":                                "need --server",
		"--client-cert=x":                      "--client-key together",
	} {
		var stdout, stderr strings.Builder
		code := Main([]string{"--kubeconfig", missing, args}, &stdout, &stderr)
		if code != exitBadFlags || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: exit code %d and %q", args, code, stderr.String())
		}
	}
}

func TestByDefaultItElectsALeaderAndListensOnLoopback(t *testing.T) {
	var o options
	testkit.Must(t, errors.Join(o.flags().Parse(nil), o.check()))
	settings := o.managerOptions()
	if !settings.LeaderElection || settings.LeaderElectionID != "umpire-scheduler" {
		t.Errorf("election is %t, with the lease %q", settings.LeaderElection, settings.LeaderElectionID)
	}
	for _, address := range []string{settings.Metrics.BindAddress, settings.HealthProbeBindAddress} {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			t.Error("it listens on", address)
		}
	}
}

func TestTheManualHasEveryFlag(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "scheduler-running.md"))
	testkit.Must(t, err)
	new(options).flags().VisitAll(func(f *pflag.Flag) { testkit.Contains(t, string(manual), "`--"+f.Name+"`") })
}

func TestAHubThatCannotBeUsedIsExplained(t *testing.T) {
	for code, want := range map[int]string{
		http.StatusNotFound: "must name Karmada's API server", http.StatusForbidden: "cannot list the kind ResourceBinding",
	} {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
		err := checkHub(t.Context(), &rest.Config{Host: api.URL})
		api.Close()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d: got %v", code, err)
		}
	}
}

func TestOnlyADecisionOfAServerHasAnID(t *testing.T) {
	request := &umpirev1.ScheduleFleetRequest{
		Clusters:  []*umpirev1.FleetCluster{{Name: "east"}},
		Workloads: []*umpirev1.Workload{{Name: "web", Replicas: new(int32(1))}},
	}
	running := testkit.Start(t, server.Config{})
	for address, want := range map[string]struct{ hasID, fellBack bool }{
		"": {}, running.GRPCAddr(): {hasID: true}, testkit.ReserveAddr(t): {fellBack: true},
	} {
		s := serverOptions{address: address, timeout: 10 * time.Second}
		fellBack := false
		c, err := s.newClient(func(client.Fallback) { fellBack = true })
		testkit.Must(t, err)
		reply, id, err := s.ask(c)(t.Context(), request)
		testkit.Must(t, errors.Join(err, c.Close()))
		if len(reply.GetWorkloads()) != 1 || (id != "") != want.hasID || fellBack != want.fellBack {
			t.Errorf("server %q: got %v with id %q; it fell back: %t", address, reply, id, fellBack)
		}
	}
}

type fakeLock struct {
	resourcelock.Interface
	holder string
	err    error
}

func (*fakeLock) Identity() string { return "us" }

func (f *fakeLock) Get(context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	return &resourcelock.LeaderElectionRecord{HolderIdentity: f.holder}, nil, nil
}

func (f *fakeLock) Update(context.Context, resourcelock.LeaderElectionRecord) error { return f.err }

func TestTheLeaseIsHeldOnlyAfterARecentRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lock := &fakeLock{}
		l := &lease{Interface: lock, validFor: 10 * time.Second}
		want := func(step string, want bool) {
			if l.isHeld() != want {
				t.Errorf("%s: held is %t", step, !want)
			}
		}
		ours := resourcelock.LeaderElectionRecord{HolderIdentity: "us"}
		want("at the start", false)
		testkit.Must(t, l.Update(t.Context(), ours))
		time.Sleep(9 * time.Second)
		want("after a renewal", true)
		lock.err = errors.New("no answer")
		_ = l.Update(t.Context(), ours) // it returns that error
		time.Sleep(time.Second)
		want("after a failed renewal", false)

		lock.err, lock.holder = nil, "other"
		testkit.Must(t, l.Update(t.Context(), ours))
		_, _, err := l.Get(t.Context())
		testkit.Must(t, err)
		want("after it has seen another holder", false)
	})
}
