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
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(spread.CRDs)); ; {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := decoder.Decode(crd); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		f.Hub.env.CRDs = append(f.Hub.env.CRDs, crd)
	}
	if err := f.each((*Cluster).start); err != nil {
		return nil, errors.Join(err, f.Stop())
	}
	return f, nil
}

// Stop ends the fleet's processes and removes their files.
func (f *Fleet) Stop() error {
	return f.each(func(c *Cluster) error {
		if c.env.Config == nil {
			return nil // it never started
		}
		return c.env.Stop()
	})
}

func (f *Fleet) each(do func(*Cluster) error) error {
	var wait sync.WaitGroup
	failures := make([]error, 3)
	for i, c := range []*Cluster{&f.Hub, &f.East, &f.West} {
		wait.Go(func() { failures[i] = do(c) })
	}
	wait.Wait()
	return errors.Join(failures...)
}

func (c *Cluster) start() (err error) {
	c.env.UseExistingCluster = new(false) // never the user's own, whatever the environment says
	c.env.Scheme = spread.Scheme()
	c.env.ControlPlaneStartTimeout, c.env.ControlPlaneStopTimeout = 2*time.Minute, time.Minute
	c.env.CRDInstallOptions.MaxTime = time.Minute
	if c.Config, err = c.env.Start(); err != nil {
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
	template := fmt.Appendf(nil, `{"selector": {"matchLabels": {"app": %[1]q}}, "template": {
		"metadata": {"labels": {"app": %[1]q}}, "spec": {"containers": [{"name": "app", "image": %[2]q}]}}}`, deployment, image)
	return &spread.Spread{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec: spread.Spec{
			Deployment: deployment, Tier: tier, Replicas: replicas, Template: runtime.RawExtension{Raw: template},
			Members: []spread.Share{{Name: "east"}, {Name: "west"}},
		},
	}
}

// Scale sets a Spread's replicas.
func (f *Fleet) Scale(ctx context.Context, s *spread.Spread, replicas int32) error {
	return f.Hub.Patch(ctx, s, ctrlclient.RawPatch("application/merge-patch+json", fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)))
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

// Describe says what the members hold of a Deployment, and how each Spread stands:
// "east 2 x web:1, west 2 x web:1; base Delivered".
func (f *Fleet) Describe(ctx context.Context, deployment string, spreads ...string) (string, error) {
	var members []string
	for i, member := range []*Cluster{&f.East, &f.West} {
		var d appsv1.Deployment
		state := "none"
		if err := member.Get(ctx, ctrlclient.ObjectKey{Namespace: metav1.NamespaceDefault, Name: deployment}, &d); err == nil {
			state = fmt.Sprintf("%d x %s", *d.Spec.Replicas, d.Spec.Template.Spec.Containers[0].Image)
		} else if ctrlclient.IgnoreNotFound(err) != nil {
			return "", err
		}
		members = append(members, []string{"east", "west"}[i]+" "+state)
	}
	text := strings.Join(members, ", ")
	for _, name := range spreads {
		var s spread.Spread
		state := "pending"
		if err := f.Hub.Get(ctx, ctrlclient.ObjectKey{Namespace: metav1.NamespaceDefault, Name: name}, &s); ctrlclient.IgnoreNotFound(err) != nil {
			return "", err
		} else if err != nil {
			state = "gone"
		} else if c := meta.FindStatusCondition(s.Status.Conditions, "Placed"); c != nil && c.ObservedGeneration == s.Generation {
			state = c.Reason
		}
		text += "; " + name + " " + state
	}
	return text, nil
}
