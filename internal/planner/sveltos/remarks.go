package sveltos

import (
	"fmt"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// remarks gathers notes about clusters, so that one that holds for many is made once.
type remarks struct {
	order    []remark
	clusters map[remark][]string
}

type remark struct{ code, text string }

func (r *remarks) add(cluster, code, text string) {
	if r.clusters == nil {
		r.clusters = map[remark][]string{}
	}
	key := remark{code, text}
	if r.clusters[key] == nil {
		r.order = append(r.order, key)
	}
	r.clusters[key] = append(r.clusters[key], cluster)
}

func (r *remarks) addf(cluster, code, format string, args ...any) {
	r.add(cluster, code, fmt.Sprintf(format, args...))
}

// notes gives each remark, with its cluster as the target if it has only one.
func (r *remarks) notes() (made []*umpirev1.Note) {
	for _, key := range r.order {
		target, clusters := "", r.clusters[key]
		if len(clusters) == 1 {
			target = clusters[0]
		}
		made = append(made, notes.Newf(notes.Code(key.code), target, "On %s, %s", prose.List(clusters), key.text))
	}
	return made
}
