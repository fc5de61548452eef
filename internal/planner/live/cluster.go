// Package live reads from a Kubernetes API server the objects that a plan needs. It only sends GET requests.
//
// It uses client-go's REST client alone. The typed and discovery clients link in every
// built-in type, which would add start-up time and memory to every command.
package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // for kubeconfigs with "auth-provider: oidc"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/version"
)

// Cluster is the API server of one kubeconfig context.
type Cluster struct {
	// Namespace is the context's namespace, or "default".
	Namespace string
	// address is for messages, and has no password.
	address string
	client  *rest.RESTClient
	timeout time.Duration
}

// Open reads a kubeconfig, and does not connect yet. An empty path or context
// means the same as it does to kubectl. The timeout is for each request.
func Open(path, contextName string, timeout time.Duration) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	rules.WarnIfAllMissing = false
	rules.MigrationRules = nil // a migration would write a file
	c := &Cluster{timeout: timeout}
	if err := c.configure(rules, contextName); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig %s: %w", prose.List(rules.GetLoadingPrecedence()), err)
	}
	return c, nil
}

func (c *Cluster) configure(rules *clientcmd.ClientConfigLoadingRules, contextName string) error {
	file, err := rules.Load()
	if err != nil {
		return err
	}
	known := slices.Sorted(maps.Keys(file.Contexts))
	contextName = cmp.Or(contextName, file.CurrentContext)
	chosen := file.Contexts[contextName]
	switch {
	case len(known) == 0:
		return errors.New("it is missing or has no contexts")
	case contextName == "":
		return fmt.Errorf("it has no current context; give --context with %s", prose.Choices(known))
	case chosen == nil:
		return fmt.Errorf("it has no context %s; it has %s", prose.Quote(contextName), prose.List(known))
	case file.Clusters[chosen.Cluster] == nil:
		return fmt.Errorf("it has no cluster %s, which context %s names",
			prose.Quote(chosen.Cluster), prose.Quote(contextName))
	}
	c.Namespace = cmp.Or(chosen.Namespace, "default")
	// Unlike the deferred loader, this one never falls back to the cluster that a pod runs in.
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, contextName, &clientcmd.ConfigOverrides{}, rules).
		ClientConfig()
	if err != nil {
		return err
	}
	return c.connect(config)
}

func (c *Cluster) connect(config *rest.Config) error {
	statusOnly := runtime.NewScheme()
	metav1.AddToGroupVersion(statusOnly, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(statusOnly).WithoutConversion()
	config.UserAgent = "umpire/" + version.String()
	config.WarningHandler = rest.NoWarnings{}
	config.QPS = -1 // the reader limits how many requests are open
	transport, err := rest.TransportFor(config)
	if err != nil {
		return err
	}
	// The transport would send the credentials to wherever a redirect points.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	httpClient := &http.Client{Transport: transport, CheckRedirect: noRedirect}
	c.client, err = rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	if err != nil {
		return err
	}
	c.address = strings.TrimSuffix(c.client.Get().URL().Redacted(), "/")
	return nil
}

// get sends a request and decodes its reply. Its errors never quote an object, which may be a Secret.
func (c *Cluster) get(ctx context.Context, request *rest.Request, into any) error {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	result := request.Do(limited)
	body, _ := result.Raw()
	err := result.Error()
	var status int
	result.StatusCode(&status)

	answered := fmt.Sprintf("the API server at %s answered GET %s with", c.address, request.URL().Path)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer from the API server at %s within %s; use a longer --timeout", c.address, c.timeout)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%s 401, so it does not accept the kubeconfig's credentials: %w", answered, err)
	case err != nil && status != 0:
		return fmt.Errorf("%s %d %s: %w", answered, status, http.StatusText(status), err)
	case err != nil:
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // without the URL
		}
		return fmt.Errorf("cannot reach the API server at %s: %w", c.address, err)
	case json.Unmarshal(body, into) != nil:
		return fmt.Errorf("%s something other than Kubernetes JSON", answered)
	}
	return nil
}
