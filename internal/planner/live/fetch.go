package live

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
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
	// parallelGets is how many objects are asked for at a time.
	parallelGets = 8
)

// query is one get or one list. An empty field does not narrow it.
type query struct {
	*resource
	namespace, name, labels string
}

// isGet reports whether the query names one object. A name in any namespace needs a list.
func (q query) isGet() bool { return q.name != "" && (q.namespace != "" || !q.namespaced) }

// permission is what is needed to get the objects with these quoted names, or to list if there are none.
func (q query) permission(names []string) string {
	action := "list " + q.String()
	if len(names) > 0 {
		action = "get " + q.String() + " named " + prose.List(names)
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

// fetch runs the queries of one resource. It warns of those that are forbidden.
func (r *reader) fetch(ctx context.Context, queries []query, keep objectFilter) ([]*manifest.Object, error) {
	var objects []*manifest.Object
	var gets []query
	for _, q := range queries {
		if len(rest.IsValidPathSegmentName(q.namespace))+len(rest.IsValidPathSegmentName(q.name)) > 0 {
			continue // no object has such a name
		}
		if q.isGet() {
			gets = append(gets, q)
			continue
		}
		listed, err := r.list(ctx, q, keep)
		if apierrors.IsForbidden(err) {
			r.warnForbidden(q.String(), q.permission(nil))
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, listed...)
	}
	if len(gets) == 0 {
		return objects, nil
	}
	items, err := r.getAll(ctx, gets)
	if err != nil {
		return nil, err
	}
	named, err := r.parse(ctx, gets[0].resource, items, keep)
	return append(objects, named...), err
}

// getAll gets several objects at a time, since a hub can need thousands by name. The plan says which are missing.
func (r *reader) getAll(ctx context.Context, gets []query) ([]json.RawMessage, error) {
	items, isForbidden := make([]json.RawMessage, len(gets)), make([]bool, len(gets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelGets)
	for i, q := range gets {
		r.progress("getting "+q.String(), i, len(gets))
		group.Go(func() error {
			err := r.get(ctx, r.request(q).Name(q.name), &items[i])
			isForbidden[i] = apierrors.IsForbidden(err)
			if isForbidden[i] || apierrors.IsNotFound(err) {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	forbiddenIn := map[string][]string{}
	for i, q := range gets {
		if isForbidden[i] {
			forbiddenIn[q.namespace] = append(forbiddenIn[q.namespace], prose.Quote(q.name))
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(forbiddenIn)) {
		q := query{resource: gets[0].resource, namespace: namespace}
		r.warnForbidden(q.String(), q.permission(forbiddenIn[namespace]))
	}
	return slices.DeleteFunc(items, func(item json.RawMessage) bool { return item == nil }), nil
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
