//go:build e2e

// Package scheduler_test runs the umpire-scheduler binary on a real API server, under the Helm chart's role.
// The tests share that server. Each has its own clusters, bindings and scheduler process.
package scheduler_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/umpire/umpire/internal/testkit"
)

const leaseNamespace = "karmada-system"

var (
	binary = filepath.Join(testkit.Root(), "bin", "test", "scheduler", "umpire-scheduler")
	// hub may do anything. A scheduler runs as one of the accounts, which have only the chart's roles.
	hub                    client.WithWatch
	account, shadowAccount *envtest.AuthenticatedUser
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return errors.New("set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd")
	}
	// The tests mostly wait, so more of them can run than there are cores. The command line still wins.
	err := flag.Set("test.parallel", "6")
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-C", testkit.Root(), raceFlag(), "-o", binary, "./cmd/umpire-scheduler")
	out, err := build.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	env := &envtest.Environment{
		UseExistingCluster: new(false), CRDDirectoryPaths: []string{"testdata/crds.yaml"}, ErrorIfCRDPathMissing: true,
	}
	defer func() { _ = env.Stop() }()
	err = startHub(env)
	if err != nil {
		return err
	}
	m.Run()
	return nil
}

// raceFlag builds the scheduler with the race detector if the tests have it.
func raceFlag() string {
	info, ok := debug.ReadBuildInfo()
	return fmt.Sprint("-race=", ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}

func startHub(env *envtest.Environment) error {
	config, err := env.Start()
	if err != nil {
		return err
	}
	hub, err = client.NewWithWatch(config, client.Options{})
	if err != nil {
		return err
	}
	err = hub.Create(context.Background(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: leaseNamespace}})
	if err != nil {
		return err
	}
	account, err = addAccount(env, "scheduler", false)
	if err != nil {
		return err
	}
	shadowAccount, err = addAccount(env, "shadow", true)
	return err
}
