//go:build e2e

package scheduler_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/umpire/umpire/internal/testkit"
)

// process is a running umpire-scheduler.
type process struct {
	*fleet
	*proxy
	cmd                   *exec.Cmd
	exited                chan struct{}
	healthURL, metricsURL string
	logPath               string
}

// start runs a scheduler behind a proxy of its own. The arguments replace the settings here.
func (f *fleet) start(args ...string) *process {
	f.Helper()
	proxy := newProxy(f, account)
	settings := []string{"--leader-elect=false", "--summary-lag=1s", "--scheduler-name=" + f.schedulerName}
	p := f.launch(proxy.kubeconfig, append(settings, args...)...)
	p.proxy = proxy
	testkit.Eventually(f, "the scheduler is ready", p.isReady)
	return p
}

func (f *fleet) launch(kubeconfig []byte, args ...string) *process {
	f.Helper()
	dir := f.TempDir()
	kubeconfigPath := filepath.Join(dir, "kubeconfig")
	testkit.Must(f, os.WriteFile(kubeconfigPath, kubeconfig, 0o600))
	log, err := os.Create(filepath.Join(dir, "log"))
	testkit.Must(f, err)
	defer log.Close()

	health, metrics := testkit.ReserveAddr(f), testkit.ReserveAddr(f)
	cmd := exec.Command(binary, "--kubeconfig", kubeconfigPath, "--health-addr", health, "--metrics-addr", metrics)
	cmd.Args = append(cmd.Args, args...)
	cmd.Env = []string{"HOME=" + dir} // so that it can find no real cluster
	cmd.Stdout, cmd.Stderr = log, log
	testkit.Must(f, cmd.Start())
	p := &process{
		fleet: f, cmd: cmd, exited: make(chan struct{}), logPath: log.Name(),
		healthURL: "http://" + health, metricsURL: "http://" + metrics + "/metrics",
	}
	go func() {
		_ = cmd.Wait() // the status is in cmd.ProcessState
		close(p.exited)
	}()
	f.Cleanup(func() {
		p.kill()
		_, race, found := strings.Cut(p.log(), "WARNING: DATA RACE")
		if found {
			f.Errorf("the scheduler has a data race:%.6000s", race)
		}
		if f.Failed() {
			f.Logf("the scheduler's log:\n%.6000s", p.log())
		}
	})
	return p
}

func (p *process) isReady() bool {
	if p.hasExited() {
		p.Fatal("the scheduler has exited:", p.cmd.ProcessState)
	}
	reply, err := http.Get(p.healthURL + "/readyz")
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have exited
	<-p.exited
}

// stop requires a clean exit on SIGTERM.
func (p *process) stop() {
	p.Helper()
	testkit.Must(p, p.cmd.Process.Signal(syscall.SIGTERM))
	testkit.Eventually(p, "the scheduler exits", p.hasExited)
	if !p.cmd.ProcessState.Success() {
		p.Error("after SIGTERM:", p.cmd.ProcessState)
	}
}

func (p *process) log() string {
	text, err := os.ReadFile(p.logPath)
	testkit.Must(p, err)
	return string(text)
}

// metric returns the value of one series, or 0 if it is absent.
func (p *process) metric(series string) float64 {
	page := testkit.HTTP(p, http.MethodGet, p.metricsURL, "").Body
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindStringSubmatch(page)
	if match == nil {
		return 0
	}
	value, err := strconv.ParseFloat(match[1], 64)
	testkit.Must(p, err)
	return value
}

func (p *process) awaitMetric(series string, want float64) {
	p.Helper()
	testkit.Eventually(p, series+" is as expected", func() bool { return p.metric(series) == want })
}
