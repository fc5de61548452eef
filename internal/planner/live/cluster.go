// Package live reads from a Kubernetes API server the objects that a plan rests on.
//
// It sends plain GET requests. client-go's typed, dynamic and discovery clients
// would add their start-up time and memory to every command.
package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/version"
)

// attempts is how often a request that is throttled, or a list that expires, is tried.
const attempts = 4

// Cluster is the API server of one kubeconfig context.
type Cluster struct {
	// Namespace is the context's namespace, or "default".
	Namespace string
	base      *url.URL
	client    *http.Client
}

// Open reads a kubeconfig, and does not connect yet. An empty path or context
// means what it does to kubectl. The timeout is for each request.
func Open(path, contextName string, timeout time.Duration) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = path, nil, false // migrating would write a file
	c, err := open(rules, contextName, timeout)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig %s: %w", prose.List(rules.GetLoadingPrecedence()), err)
	}
	return c, nil
}

func open(rules *clientcmd.ClientConfigLoadingRules, contextName string, timeout time.Duration) (*Cluster, error) {
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(file.Contexts))
	switch contextName = cmp.Or(contextName, file.CurrentContext); {
	case len(known) == 0:
		return nil, errors.New("it is missing or has no contexts")
	case contextName == "":
		return nil, fmt.Errorf("it has no current context; give --context, from %s", prose.List(known))
	case file.Contexts[contextName] == nil:
		return nil, fmt.Errorf("it has no context %s; it has %s", prose.Quote(contextName), prose.List(known))
	case file.Clusters[file.Contexts[contextName].Cluster] == nil:
		return nil, fmt.Errorf("it has no cluster %s, which context %s names", prose.Quote(file.Contexts[contextName].Cluster), prose.Quote(contextName))
	}
	// Unlike the deferred loader, this never falls back to the cluster that a pod runs in.
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, contextName, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.UserAgent = "umpire/" + version.String()
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	// The transport would hand the credentials to wherever a redirect points.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Cluster{
		Namespace: cmp.Or(file.Contexts[contextName].Namespace, "default"),
		base:      base,
		client:    &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stay},
	}, nil
}

// statusError is an answer other than 200.
type statusError struct {
	code    int
	message string
}

func (e *statusError) Error() string { return e.message }

// codeOf is an error's HTTP status, or 0 if the server did not answer.
func codeOf(err error) int {
	if e := (*statusError)(nil); errors.As(err, &e) {
		return e.code
	}
	return 0
}

// get returns the body at a path, waiting whenever the server asks it to.
func (c *Cluster) get(ctx context.Context, path string, query url.Values) ([]byte, error) {
	address := *c.base
	address.Path, address.RawQuery = strings.TrimSuffix(address.Path, "/")+path, query.Encode()
	for attempt := 1; ; attempt++ {
		code, header, body, err := c.send(ctx, address.String())
		if err != nil {
			return nil, c.unanswered(ctx, err)
		}
		if code == http.StatusOK {
			return body, nil
		}
		seconds, err := strconv.Atoi(header.Get("Retry-After"))
		if err != nil || attempt == attempts {
			return nil, c.refused(path, code, body)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Duration(min(seconds, 10)) * time.Second):
		}
	}
}

func (c *Cluster) send(ctx context.Context, address string) (code int, header http.Header, body []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, nil, err
	}
	req.Header.Set("Accept", "application/json")
	res, err := c.client.Do(req)
	if err != nil {
		return 0, nil, nil, err
	}
	defer res.Body.Close()
	body, err = io.ReadAll(res.Body)
	return res.StatusCode, res.Header, body, err
}

func (c *Cluster) unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer from the API server at %s within %s; --timeout allows longer", c.base.Redacted(), c.client.Timeout)
	}
	if e := (*url.Error)(nil); errors.As(err, &e) {
		err = e.Err
	}
	return fmt.Errorf("cannot reach the API server at %s: %w", c.base.Redacted(), err)
}

func (c *Cluster) refused(path string, code int, body []byte) error {
	message := fmt.Sprintf("the API server at %s answered GET %s with %d %s", c.base.Redacted(), path, code, http.StatusText(code))
	var status struct {
		Message string `json:"message"`
	}
	if code == http.StatusUnauthorized {
		message += ": it does not accept the kubeconfig's credentials"
	} else if json.Unmarshal(body, &status) == nil && status.Message != "" {
		message += ": " + strings.TrimSuffix(status.Message, ".")
	}
	return &statusError{code, message}
}

// getJSON decodes the body at a path. Its errors never quote the body, which may be a Secret's.
func (c *Cluster) getJSON(ctx context.Context, path string, query url.Values, into any) error {
	body, err := c.get(ctx, path, query)
	if err == nil && json.Unmarshal(body, into) != nil {
		return &statusError{http.StatusOK, fmt.Sprintf("the server at %s answered GET %s with something other than Kubernetes JSON", c.base.Redacted(), path)}
	}
	return err
}
