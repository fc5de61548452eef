package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/planner/karmada"
	"github.com/umpire/umpire/internal/planner/kruise"
	"github.com/umpire/umpire/internal/planner/kubeadmiral"
	"github.com/umpire/umpire/internal/planner/sveltos"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// load reads the request's manifests. Before is nil unless they describe a change.
func (j *job) load(ctx context.Context) (before, after *fleet.Fleet, err error) {
	groups := [][]*umpirev1.File{j.req.GetLive(), j.req.GetBase(), j.req.GetFiles()}
	parsed := make([]*manifest.Parsed, len(groups))
	done, total := 0, len(slices.Concat(groups...))
	for i, files := range groups {
		parsed[i] = &manifest.Parsed{}
		for _, file := range files {
			j.progress("reading", done, total)
			if done++; file.GetName() == "" {
				file = &umpirev1.File{Name: fmt.Sprintf("file %d", done), Content: file.GetContent()}
			}
			if err := parsed[i].Add(ctx, file); err != nil {
				return nil, nil, err
			}
		}
	}
	if own := parsed[2]; len(j.req.GetFiles()) > 0 && len(own.Objects)+len(own.Errors)+len(own.Others)+len(own.Warnings) == 0 {
		// This is what a pipe gives when the command before it has failed, and a gate must not pass on it.
		own.Errors = append(own.Errors, notes.Newf("NO_INPUT", "", "The files hold no documents."))
	}
	scope := manifest.ScopeOf(parsed...)
	collect := func(p *manifest.Parsed) *manifest.Objects {
		objects, duplicates := manifest.Collect(p.Objects, scope, cmp.Or(j.req.GetNamespace(), "default"))
		j.reply.Errors = append(j.reply.Errors, p.Errors...)
		if p != parsed[1] { // what the change has mended is no longer news
			j.warn(slices.Concat(p.Warnings, duplicates)...)
		}
		return objects
	}
	live, base, files := collect(parsed[0]), collect(parsed[1]), collect(parsed[2])
	if others := sets.Of(parsed[2].Others); len(others) > 0 {
		j.warn(notes.Newf("NOT_AN_OBJECT", "", "Passed over %s with no apiVersion and kind of a Kubernetes object: %s.", prose.Count(len(parsed[2].Others), "document"), prose.List(others)))
	}
	base.KeepServerFields(live)
	files.KeepServerFields(live)
	base.Inherit(live)
	earlier := base.Over(live, nil)
	files.Inherit(earlier)
	after = j.loadFleet(files.Over(live, base))
	warnOfSlips(after)
	j.warn(after.Log.Warnings...)
	j.reply.Errors = append(j.reply.Errors, after.Errors...)
	if len(j.req.GetBase()) > 0 || len(j.req.GetLive()) > 0 && len(j.req.GetFiles()) > 0 {
		before = j.loadFleet(earlier)
		j.reply.Errors = append(j.reply.Errors, before.Errors...)
	}
	if len(after.Units) == 0 && before == nil && len(j.reply.GetErrors()) == 0 {
		j.warn(notes.Newf("NOTHING_TO_PLAN", "", "There is nothing to plan in %s: no Karmada policy or Sveltos profile applies, and there is no UnitedDeployment or FederatedObject.",
			prose.Count(len(after.Objects.All()), "object")))
	}
	return before, after, ctx.Err()
}

func (j *job) loadFleet(objects *manifest.Objects) *fleet.Fleet {
	f := &fleet.Fleet{Objects: objects}
	karmada.Load(f)
	kruise.Load(f)
	kubeadmiral.Load(f)
	sveltos.Load(f)
	f.Clusters = sets.Of(f.Clusters)
	for _, object := range f.Confidential {
		j.confidential[object] = true
	}
	return f
}
