//go:build e2e

package scheduler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/umpire/umpire/internal/testkit"
)

// addAccount makes a user who has the role that the Helm chart gives to the scheduler, and no other.
func addAccount(env *envtest.Environment, name string, shadow bool) (*envtest.AuthenticatedUser, error) {
	values := fmt.Sprintf("scheduler.enabled=true,scheduler.rbac.only=true,scheduler.rbac.user=%s,scheduler.shadow=%t",
		name, shadow)
	helm := exec.Command("helm", "template", name, filepath.Join(testkit.Root(), "deploy/helm/umpire"), "--set", values)
	out, err := helm.Output()
	failure, failed := errors.AsType[*exec.ExitError](err)
	if failed {
		return nil, fmt.Errorf("helm template: %s", failure.Stderr)
	}
	if err != nil {
		return nil, err
	}
	err = createAll(string(out))
	if err != nil {
		return nil, err
	}
	user, err := env.AddUser(envtest.User{Name: name}, nil)
	if err != nil {
		return nil, err
	}
	return user, awaitRole(user)
}

func createAll(documents string) error {
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents))
	for {
		o := &unstructured.Unstructured{}
		err := decoder.Decode(o)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		err = hub.Create(context.Background(), o)
		if err != nil {
			return err
		}
	}
}

// awaitRole waits for the API server's cache of roles.
func awaitRole(user *envtest.AuthenticatedUser) error {
	c, err := client.New(user.Config(), client.Options{})
	if err != nil {
		return err
	}
	clusters := &unstructured.UnstructuredList{
		Object: fields{"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "ClusterList"},
	}
	mayList := func(ctx context.Context) (bool, error) { return c.List(ctx, clusters) == nil, nil }
	return wait.PollUntilContextTimeout(context.Background(), 20*time.Millisecond, time.Minute, true, mayList)
}
