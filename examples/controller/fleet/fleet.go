// Package fleet starts a hub and two members on loopback, for the demo and its
// tests. Each is a real kube-apiserver and etcd with no nodes, so no pod runs.
package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/umpire/umpire/examples/controller/spread"
)

// Cluster is one API server.
type Cluster struct {
	ctrlclient.WithWatch
	Config *rest.Config
	env    envtest.Environment
}

// Fleet is a hub with the example's CRDs, and two members.
type Fleet struct{ Hub, East, West Cluster }

// Start starts the fleet with the programs in $KUBEBUILDER_ASSETS.
func Start() (*Fleet, error) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		return nil, errors.New("set KUBEBUILDER_ASSETS to a directory with kube-apiserver and etcd; see docs/controllers.md")
	}
	f := &Fleet{}
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(spread.CRDs))
	for {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		err := decoder.Decode(crd)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		f.Hub.env.CRDs = append(f.Hub.env.CRDs, crd)
	}
	if err := f.inParallel((*Cluster).start); err != nil {
		return nil, errors.Join(err, f.Stop())
	}
	return f, nil
}

// Stop ends the fleet's processes and removes their files.
func (f *Fleet) Stop() error {
	return f.inParallel(func(c *Cluster) error {
		if c.env.Config == nil {
			return nil // it never started
		}
		return c.env.Stop()
	})
}

func (f *Fleet) inParallel(do func(*Cluster) error) error {
	var group errgroup.Group
	for _, c := range []*Cluster{&f.Hub, &f.East, &f.West} {
		group.Go(func() error { return do(c) })
	}
	return group.Wait()
}

func (c *Cluster) start() (err error) {
	c.env.UseExistingCluster = new(false) // never use the user's cluster, even if the environment asks for it
	c.env.Scheme = spread.Scheme()
	c.env.ControlPlaneStartTimeout = 2 * time.Minute
	c.env.ControlPlaneStopTimeout = time.Minute
	c.env.CRDInstallOptions.MaxTime = time.Minute
	c.Config, err = c.env.Start()
	if err != nil {
		return err
	}
	c.WithWatch, err = ctrlclient.NewWithWatch(c.Config, ctrlclient.Options{Scheme: c.env.Scheme})
	return err
}

// Members returns a copy of each member's configuration, by name.
func (f *Fleet) Members() map[string]*rest.Config {
	return map[string]*rest.Config{"east": rest.CopyConfig(f.East.Config), "west": rest.CopyConfig(f.West.Config)}
}

// NewSpread spreads an image evenly over both members, in the namespace default.
func NewSpread(name, deployment, image string, tier, replicas int32) *spread.Spread {
	template := fmt.Appendf(nil, `{
		"selector": {"matchLabels": {"app": %[1]q}},
		"template": {
			"metadata": {"labels": {"app": %[1]q}},
			"spec": {"containers": [{"name": "app", "image": %[2]q}]}
		}
	}`, deployment, image)
	return &spread.Spread{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec: spread.Spec{
			Deployment: deployment,
			Tier:       tier,
			Replicas:   replicas,
			Template:   runtime.RawExtension{Raw: template},
			Members:    []spread.Share{{Name: "east"}, {Name: "west"}},
		},
	}
}

// Scale sets a Spread's replicas.
func (f *Fleet) Scale(ctx context.Context, s *spread.Spread, replicas int32) error {
	patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)
	return f.Hub.Patch(ctx, s, ctrlclient.RawPatch(types.MergePatchType, patch))
}

// SetHealthy reports a member's health, as a prober would.
func (f *Fleet) SetHealthy(ctx context.Context, name string, status metav1.ConditionStatus) error {
	member := &spread.Member{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if _, err := controllerutil.CreateOrUpdate(ctx, f.Hub, member, func() error { return nil }); err != nil {
		return err
	}
	meta.SetStatusCondition(&member.Status.Conditions, metav1.Condition{Type: "Healthy", Status: status, Reason: "Probed"})
	return f.Hub.Status().Update(ctx, member)
}

// Describe gives the state of a Deployment on each member, and of each named Spread:
// "east 2 x web:1, west 2 x web:1; base Delivered".
func (f *Fleet) Describe(ctx context.Context, deployment string, spreads ...string) (string, error) {
	east, err := f.East.describeDeployment(ctx, deployment)
	if err != nil {
		return "", err
	}
	west, err := f.West.describeDeployment(ctx, deployment)
	if err != nil {
		return "", err
	}
	text := "east " + east + ", west " + west
	for _, name := range spreads {
		state, err := f.Hub.describeSpread(ctx, name)
		if err != nil {
			return "", err
		}
		text += "; " + name + " " + state
	}
	return text, nil
}

func (c *Cluster) describeDeployment(ctx context.Context, name string) (string, error) {
	var d appsv1.Deployment
	if err := c.Get(ctx, ctrlclient.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}, &d); err != nil {
		return "none", ctrlclient.IgnoreNotFound(err)
	}
	return fmt.Sprintf("%d x %s", *d.Spec.Replicas, d.Spec.Template.Spec.Containers[0].Image), nil
}

func (c *Cluster) describeSpread(ctx context.Context, name string) (string, error) {
	var s spread.Spread
	if err := c.Get(ctx, ctrlclient.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}, &s); err != nil {
		return "gone", ctrlclient.IgnoreNotFound(err)
	}
	placed := meta.FindStatusCondition(s.Status.Conditions, "Placed")
	if placed == nil || placed.ObservedGeneration != s.Generation {
		return "pending", nil
	}
	return placed.Reason, nil
}
