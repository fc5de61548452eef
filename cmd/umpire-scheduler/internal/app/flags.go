package app

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/hub"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler"
)

// options is the flags.
type options struct {
	kubeconfig, context     string
	name                    string
	shadow                  bool
	scheduling              scheduler.Options
	server                  serverOptions
	leaderElect             bool
	leaseNamespace          string
	leaseDuration           time.Duration
	metricsAddr, healthAddr string
	logLevel, logFormat     string
	version, help           bool
}

func (o *options) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet(program, pflag.ContinueOnError)
	f.SortFlags = false
	f.StringVar(&o.kubeconfig, "kubeconfig", "",
		"the kubeconfig `FILE` of Karmada's API server (default $KUBECONFIG, ~/.kube/config or the pod's account)")
	f.StringVar(&o.context, "context", "", "the `NAME` of the kubeconfig's context (default its current context)")
	f.StringVar(&o.name, "scheduler-name", "umpire", "take the bindings whose policy has this `NAME` as schedulerName")
	f.BoolVar(&o.shadow, "shadow", false, "compare the answers of Karmada's own scheduler, and write nothing")
	s := &o.scheduling
	f.Int32Var(&s.MaxMoves, "max-moves", 0, "how many running replicas may be moved aside or preempted at a time")
	f.BoolVar(&s.Preempt, "preempt", false, "let a higher priority take the room of a lower one; needs --max-moves")
	f.DurationVar(&s.ReadyTimeout, "ready-timeout", scheduler.DefaultReadyTimeout,
		"how long new replicas have to become ready")
	f.DurationVar(&s.SummaryLag, "summary-lag", scheduler.DefaultSummaryLag,
		"how long a cluster's resource summary may lag behind its reports")
	o.server.addFlags(f)
	f.BoolVar(&o.leaderElect, "leader-elect", true, "work only while holding a lease; off with --shadow")
	f.StringVar(&o.leaseNamespace, "leader-elect-namespace", "karmada-system", "the `NAMESPACE` of the lease")
	f.DurationVar(&o.leaseDuration, "leader-elect-lease-duration", 15*time.Second,
		"how long others wait for a leader that has stopped")
	f.StringVar(&o.metricsAddr, "metrics-addr", "127.0.0.1:7610", "the `ADDRESS` of /metrics, or \"\" for none")
	f.StringVar(&o.healthAddr, "health-addr", "127.0.0.1:7611", "the `ADDRESS` of /healthz and /readyz, or \"\" for none")
	f.StringVar(&o.logLevel, "log-level", "info", "the lowest level to log: debug, info, warn, error")
	f.StringVar(&o.logFormat, "log-format", "json", "the format of the log on standard error: json, console")
	f.BoolVar(&o.version, "version", false, "print the version")
	f.BoolVarP(&o.help, "help", "h", false, "print this help")
	return f
}

func (o *options) leaseName() string { return o.name + "-scheduler" }

// check returns every mistake in the flags.
func (o *options) check() error {
	var mistakes []error
	require := func(holds bool, format string, args ...any) {
		if !holds {
			mistakes = append(mistakes, fmt.Errorf(format, args...))
		}
	}
	s := o.scheduling
	require(o.name != hub.DefaultScheduler && o.name != "karmada",
		"--scheduler-name cannot be %s: Karmada's own scheduler has that name or its lease; --shadow watches it", o.name)
	require(len(validation.IsDNS1123Subdomain(o.leaseName())) == 0,
		"--scheduler-name must be lower-case letters, digits, - and ., not %s", prose.Quote(o.name))
	require(s.MaxMoves >= 0, "--max-moves must be 0 or more")
	require(!s.Preempt || s.MaxMoves > 0, "--preempt needs --max-moves above 0")
	require(s.ReadyTimeout >= time.Second, "--ready-timeout must be 1s or more")
	require(s.SummaryLag > 0, "--summary-lag must be above 0")
	require(o.leaseDuration >= time.Second && o.leaseDuration%time.Second == 0,
		"--leader-elect-lease-duration must be whole seconds, and 1s or more")
	require(len(validation.IsDNS1123Label(o.leaseNamespace)) == 0,
		"--leader-elect-namespace must be the name of a namespace, not %s", prose.Quote(o.leaseNamespace))
	require(isAddress(o.metricsAddr), "--metrics-addr must be HOST:PORT or empty, not %s", prose.Quote(o.metricsAddr))
	require(isAddress(o.healthAddr), "--health-addr must be HOST:PORT or empty, not %s", prose.Quote(o.healthAddr))
	levels := []string{"debug", "info", "warn", "error"}
	require(slices.Contains(levels, o.logLevel), "--log-level must be one of %s", strings.Join(levels, ", "))
	require(o.logFormat == "json" || o.logFormat == "console", "--log-format must be one of json, console")
	require(o.server.address != "" || o.server == serverOptions{timeout: o.server.timeout},
		"the flags for TLS and for a token need --server")
	require(o.server.timeout > 0, "--timeout must be above 0")
	require((o.server.certFile == "") == (o.server.keyFile == ""), "give --client-cert and --client-key together")
	return errors.Join(mistakes...)
}

func isAddress(text string) bool {
	_, _, err := net.SplitHostPort(text)
	return text == "" || err == nil
}
