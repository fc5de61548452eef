package live

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// pageSize is the same as kubectl's.
	pageSize = 500
	// listAttempts is how often a list is started, if it keeps expiring before its last page.
	listAttempts = 4
)

// query is one get or one list. An empty field does not narrow it.
type query struct {
	*resource
	namespace, name, labels string
}

// isGet reports whether the query names one object. A name in any namespace needs a list.
func (q query) isGet() bool { return q.name != "" && (q.namespace != "" || !q.namespaced) }

func (q query) permission() string {
	action := "list " + q.String()
	if q.isGet() {
		action = "get " + q.String() + " named " + prose.Quote(q.name)
	}
	switch {
	case q.namespace != "":
		return action + " in the namespace " + prose.Clip(q.namespace)
	case q.namespaced:
		return action + " in all namespaces"
	}
	return action + " at the cluster scope"
}

func (r *reader) request(q query) *rest.Request {
	return r.client.Get().AbsPath(apiPath(q.GroupVersion())).
		NamespaceIfScoped(q.namespace, q.namespace != "").Resource(q.plural)
}

// objectFilter decides whether to keep an object. It runs on each page, so a long list need not fit in memory.
type objectFilter func(*manifest.Object) bool

// fetch runs a query. If that is forbidden, it warns and returns nothing.
func (r *reader) fetch(ctx context.Context, q query, keep objectFilter) (objects []*manifest.Object, err error) {
	if len(rest.IsValidPathSegmentName(q.namespace))+len(rest.IsValidPathSegmentName(q.name)) > 0 {
		return nil, nil // no object has such a name
	}
	if q.isGet() {
		objects, err = r.getOne(ctx, q, keep)
	} else {
		objects, err = r.list(ctx, q, keep)
	}
	if apierrors.IsForbidden(err) {
		r.warnForbidden(q.String(), q.permission())
		return nil, nil
	}
	return objects, err
}

func (r *reader) getOne(ctx context.Context, q query, keep objectFilter) ([]*manifest.Object, error) {
	r.progress("getting "+q.String(), 0, 0)
	var item json.RawMessage
	err := r.get(ctx, r.request(q).Name(q.name), &item)
	if apierrors.IsNotFound(err) {
		return nil, nil // the plan says what is missing
	}
	if err != nil {
		return nil, err
	}
	return r.parse(ctx, q.resource, []json.RawMessage{item}, keep)
}

// list starts again if its continue token expires, because pages of two snapshots could miss objects.
func (r *reader) list(ctx context.Context, q query, keep objectFilter) (objects []*manifest.Object, err error) {
	for range listAttempts {
		objects, err = r.listPages(ctx, q, keep)
		if !apierrors.IsResourceExpired(err) && !apierrors.IsGone(err) {
			return objects, err
		}
	}
	return nil, fmt.Errorf("the list of %s expired %d times before its last page: %w", q, listAttempts, err)
}

func (r *reader) listPages(ctx context.Context, q query, keep objectFilter) ([]*manifest.Object, error) {
	parameters := map[string]string{"limit": strconv.Itoa(pageSize), "labelSelector": q.labels}
	if q.name != "" {
		parameters["fieldSelector"] = fields.OneTermEqualSelector("metadata.name", q.name).String()
	}
	r.progress("listing "+q.String(), 0, 0)
	var objects []*manifest.Object
	for done := 0; ; {
		request := r.request(q)
		for name, value := range parameters {
			if value != "" {
				request.Param(name, value)
			}
		}
		var page struct {
			Metadata metav1.ListMeta   `json:"metadata"`
			Items    []json.RawMessage `json:"items"`
		}
		if err := r.get(ctx, request, &page); err != nil {
			return nil, err
		}
		kept, err := r.parse(ctx, q.resource, page.Items, keep)
		objects = append(objects, kept...)
		if err != nil || page.Metadata.Continue == "" {
			return objects, err
		}
		parameters["continue"] = page.Metadata.Continue
		done += len(page.Items)
		if remaining := page.Metadata.RemainingItemCount; remaining != nil {
			r.progress("listing "+q.String(), done, done+int(*remaining))
		}
	}
}

// parse reads the server's objects with the reader that files go through.
func (r *reader) parse(
	ctx context.Context, res *resource, items []json.RawMessage, keep objectFilter,
) ([]*manifest.Object, error) {
	var parsed manifest.Parsed
	for _, item := range items {
		// An item of a list has no type, and gets it from a typed list around it.
		// With a list for each item, an object that is dropped frees its memory.
		list := fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"items":[%s]}`, res.GroupVersion(), res.Kind+"List", item)
		if err := parsed.Add(ctx, &umpirev1.File{Name: fileName(res), Content: list}); err != nil {
			return nil, err
		}
	}
	r.errors = append(r.errors, parsed.Errors...)
	return slices.DeleteFunc(parsed.Objects, func(o *manifest.Object) bool { return !keep(o) }), nil
}

func fileName(res *resource) string { return "live " + res.String() }
