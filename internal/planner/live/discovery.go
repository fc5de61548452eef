package live

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/prose"
)

// resource is a kind as the server serves it at one version.
type resource struct {
	schema.GroupVersionKind
	plural     string
	namespaced bool
}

// String is the resource's name in RBAC, such as deployments.apps.
func (r *resource) String() string {
	return schema.GroupResource{Group: r.Group, Resource: r.plural}.String()
}

func apiPath(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.Version
	}
	return "/apis/" + version.String()
}

// discoverGroups learns which API groups are installed.
func (r *reader) discoverGroups(ctx context.Context) error {
	r.progress("connecting to "+r.address, 0, 0)
	var list metav1.APIGroupList
	if err := r.get(ctx, r.client.Get().AbsPath("/apis"), &list); err != nil {
		return err
	}
	if list.Kind != "APIGroupList" {
		return fmt.Errorf("the server at %s is not a Kubernetes API server: GET /apis gave no API groups", r.address)
	}
	r.versions = map[string][]string{"": {"v1"}}
	for _, group := range list.Groups {
		for _, v := range slices.Insert(group.Versions, 0, group.PreferredVersion) {
			if v.Version != "" && !slices.Contains(r.versions[group.Name], v.Version) {
				r.versions[group.Name] = append(r.versions[group.Name], v.Version)
			}
		}
	}
	return nil
}

// findResource returns nil if the kind is not served, or cannot be discovered.
// For a kind with no version it takes the most preferred version that serves it.
func (r *reader) findResource(ctx context.Context, kind schema.GroupVersionKind, isSelected bool) (*resource, error) {
	for _, version := range r.versions[kind.Group] {
		if kind.Version != "" && kind.Version != version {
			continue
		}
		served, err := r.discover(ctx, schema.GroupVersion{Group: kind.Group, Version: version})
		if served[kind.Kind] != nil || err != nil {
			return served[kind.Kind], err
		}
		if served == nil && kind.Version != "" {
			return nil, nil // discover has warned
		}
	}
	// A group that is not installed has no objects, so it needs no warning.
	if isSelected && kind.Version != "" && r.versions[kind.Group] != nil && !r.unserved[kind] {
		r.unserved[kind] = true
		r.log.Warnf(notServed, prose.Clip(kind.Kind), "A policy selects the kind %s in %s, which the server does not serve.",
			prose.Quote(kind.Kind), prose.Clip(kind.GroupVersion().String()))
	}
	return nil, nil
}

// discover returns the resources of an API version by kind. If it cannot, it warns once and returns nil.
func (r *reader) discover(ctx context.Context, version schema.GroupVersion) (map[string]*resource, error) {
	if served, asked := r.served[version]; asked {
		return served, nil
	}
	var served map[string]*resource
	var list metav1.APIResourceList
	switch err := r.get(ctx, r.client.Get().AbsPath(apiPath(version)), &list); {
	case err == nil:
		served = map[string]*resource{}
		for _, res := range list.APIResources {
			if isSubresource := strings.Contains(res.Name, "/"); !isSubresource {
				served[res.Kind] = &resource{version.WithKind(res.Kind), res.Name, res.Namespaced}
			}
		}
	case ctx.Err() != nil, apierrors.IsUnauthorized(err):
		return nil, err
	case apierrors.IsForbidden(err):
		r.warnForbidden(version.String(), "get the URL "+apiPath(version))
	default: // such as an aggregated API server that is down
		r.log.Warnf(discoveryFailed, version.String(), "The plan may be incomplete: %s is installed, but %s.", version, err)
	}
	r.served[version] = served
	return served, nil
}

func (r *reader) warnForbidden(target, permission string) {
	r.log.Warnf(forbidden, target, "The plan may be incomplete: it needs permission to %s.", permission)
}
