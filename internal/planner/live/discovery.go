package live

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// resource is a kind as the server serves it at one version.
type resource struct {
	Plural     string `json:"name"`
	Kind       string `json:"kind"`
	Namespaced bool   `json:"namespaced"`
	apiVersion string
}

// String is the resource's name in RBAC, such as deployments.apps.
func (r *resource) String() string {
	return strings.TrimSuffix(r.Plural+"."+groupOf(r.apiVersion), ".")
}

func (r *resource) path(namespace string) string {
	if namespace == "" {
		return pathOf(r.apiVersion) + "/" + r.Plural
	}
	return pathOf(r.apiVersion) + "/namespaces/" + namespace + "/" + r.Plural
}

func groupOf(apiVersion string) string {
	return apiVersion[:max(0, strings.Index(apiVersion, "/"))]
}

func pathOf(apiVersion string) string {
	if groupOf(apiVersion) == "" {
		return "/api/" + apiVersion
	}
	return "/apis/" + apiVersion
}

// discoverGroups learns which groups are installed.
func (r *reader) discoverGroups(ctx context.Context) error {
	type version struct {
		GroupVersion string `json:"groupVersion"`
	}
	var list struct {
		Kind   string `json:"kind"`
		Groups []struct {
			Name      string    `json:"name"`
			Preferred version   `json:"preferredVersion"`
			Versions  []version `json:"versions"`
		} `json:"groups"`
	}
	r.progress("connecting to "+r.base.Host, 0, 0)
	if err := r.getJSON(ctx, "/apis", nil, &list); err != nil {
		return err
	}
	if list.Kind != "APIGroupList" {
		return fmt.Errorf("the server at %s is not a Kubernetes API server: GET /apis gave no list of API groups", r.base.Redacted())
	}
	r.versions = map[string][]string{"": {"v1"}}
	for _, group := range list.Groups {
		for _, v := range append([]version{group.Preferred}, group.Versions...) {
			if v.GroupVersion != "" && !slices.Contains(r.versions[group.Name], v.GroupVersion) {
				r.versions[group.Name] = append(r.versions[group.Name], v.GroupVersion)
			}
		}
	}
	return nil
}

// resourceAt finds a kind at one API version. It is nil if that is not served, or cannot be discovered.
func (r *reader) resourceAt(ctx context.Context, apiVersion, kind string) (*resource, error) {
	if !slices.Contains(r.versions[groupOf(apiVersion)], apiVersion) {
		return nil, nil
	}
	if _, asked := r.served[apiVersion]; !asked {
		if err := r.discover(ctx, apiVersion); err != nil {
			return nil, err
		}
	}
	return r.served[apiVersion][kind], nil
}

func (r *reader) discover(ctx context.Context, apiVersion string) error {
	var list struct {
		Resources []resource `json:"resources"`
	}
	r.served[apiVersion] = nil
	switch err := r.getJSON(ctx, pathOf(apiVersion), nil, &list); {
	case err == nil:
		r.served[apiVersion] = map[string]*resource{}
		for _, res := range list.Resources {
			if res.apiVersion = apiVersion; !strings.Contains(res.Plural, "/") { // not a subresource
				r.served[apiVersion][res.Kind] = &res
			}
		}
	case ctx.Err() != nil, codeOf(err) == http.StatusUnauthorized:
		return err
	case codeOf(err) == http.StatusForbidden:
		r.log.Warnf("FORBIDDEN", apiVersion, "The plan may be incomplete: it needs permission to get the URL %s.", pathOf(apiVersion))
	default: // an aggregated server that is down may also hang
		r.log.Warnf("DISCOVERY_FAILED", apiVersion, "The plan may be incomplete: %s is installed, but %s.", apiVersion, err)
	}
	return nil
}

// resourceOf finds a kind at the most preferred version that serves it, or is nil.
func (r *reader) resourceOf(ctx context.Context, k groupKind) (*resource, error) {
	for _, apiVersion := range r.versions[k.group] {
		if res, err := r.resourceAt(ctx, apiVersion, k.kind); res != nil || err != nil {
			return res, err
		}
	}
	return nil, nil
}
