package live

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	kfields "k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	"github.com/umpire/umpire/internal/prose"
)

// pageSize is kubectl's.
const pageSize = 500

// query asks for one object, or with no name for a list. No namespace means all.
type query struct {
	*resource
	namespace, name, labels string
}

// single reports whether a get answers the query. A name in any namespace takes a list.
func (q query) single() bool { return q.name != "" && (q.namespace != "" || !q.Namespaced) }

// fetch returns the objects of a query that keep accepts. What is forbidden is a warning.
func (r *reader) fetch(ctx context.Context, q query, keep func(*object) bool) (objects []*object, err error) {
	if len(rest.IsValidPathSegmentName(q.namespace))+len(rest.IsValidPathSegmentName(q.name)) > 0 {
		return nil, nil // no object has such a name, and it would change the path
	}
	if q.single() {
		objects, err = r.one(ctx, q, keep)
	} else {
		objects, err = r.list(ctx, q, keep)
	}
	if codeOf(err) == http.StatusForbidden {
		r.log.Warnf("FORBIDDEN", q.String(), "The plan may be incomplete: it needs permission to %s.", q.permission())
		return nil, nil
	}
	return objects, err
}

func (q query) permission() string {
	action := "list " + q.String()
	if q.single() {
		action = "get " + q.String() + " named " + prose.Quote(q.name)
	}
	switch {
	case q.namespace != "":
		return action + " in the namespace " + prose.Clip(q.namespace)
	case q.Namespaced:
		return action + " in all namespaces"
	}
	return action + " at the cluster scope"
}

func (r *reader) one(ctx context.Context, q query, keep func(*object) bool) ([]*object, error) {
	r.progress("getting "+q.String(), 0, 0)
	var f fields
	switch err := r.getJSON(ctx, q.path(q.namespace)+"/"+q.name, nil, &f); {
	case codeOf(err) == http.StatusNotFound:
		return nil, nil // planning says what is missing
	case err != nil:
		return nil, err
	}
	o, err := received(q.resource, f)
	if err != nil || !keep(o) {
		return nil, err
	}
	return []*object{o}, nil
}

// list starts again if its continue token expires, since pages of two snapshots could miss objects.
func (r *reader) list(ctx context.Context, q query, keep func(*object) bool) (objects []*object, err error) {
	for range attempts {
		if objects, err = r.pages(ctx, q, keep); codeOf(err) != http.StatusGone {
			return objects, err
		}
	}
	return nil, fmt.Errorf("the list of %s expired %d times before its last page: %w", q, attempts, err)
}

func (r *reader) pages(ctx context.Context, q query, keep func(*object) bool) (objects []*object, err error) {
	values := url.Values{"limit": {strconv.Itoa(pageSize)}}
	if q.labels != "" {
		values.Set("labelSelector", q.labels)
	}
	if q.name != "" {
		values.Set("fieldSelector", "metadata.name="+kfields.EscapeValue(q.name))
	}
	r.progress("listing "+q.String(), 0, 0)
	for done := 0; ; {
		var page struct {
			Meta struct {
				Continue  string `json:"continue"`
				Remaining int    `json:"remainingItemCount"`
			} `json:"metadata"`
			Items []fields `json:"items"`
		}
		if err := r.getJSON(ctx, q.path(q.namespace), values, &page); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			o, err := received(q.resource, item)
			if err != nil {
				return nil, err
			}
			if keep(o) {
				objects = append(objects, o)
			}
		}
		if page.Meta.Continue == "" {
			return objects, nil
		}
		values.Set("continue", page.Meta.Continue)
		if done += len(page.Items); page.Meta.Remaining > 0 {
			r.progress("listing "+q.String(), done, done+page.Meta.Remaining)
		}
	}
}
