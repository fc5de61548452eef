package sveltos

import (
	"cmp"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// isLocal reports whether the objects go to the management cluster.
func (r policyRef) isLocal() bool { return r.DeploymentType == deployLocal }

// isExternal reports whether the content comes from Flux or a URL, and not from a ConfigMap or Secret.
func (r policyRef) isExternal() bool { return r.Kind != configMapKind && r.Kind != secretKind }

func (r policyRef) tier() int32 { return cmp.Or(r.Tier, defaultTier) }

func (r policyRef) source() sourceRef {
	return sourceRef{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Optional: r.Optional}
}

// objectClaims returns the claims of a profile's policyRefs on a cluster.
func (l *loader) objectClaims(p *profile, c *cluster, patches patchList) (claims claimList) {
	failedStep, failure := 0, ""
	for i, ref := range p.spec.PolicyRefs {
		key := ref.source().keyOn(c)
		switch s := l.sources[key]; {
		case ref.isLocal():
		case ref.isExternal():
			claims.incomplete = true
		case s == nil:
			claims.incomplete = claims.incomplete || ref.source().mayHide(key)
		default:
			claims.incomplete = claims.incomplete || s.incomplete
			cause := l.claimSource(&claims, claim{profile: p, step: i, source: key}, patches)
			if failure == "" {
				failedStep, failure = i, cause
			}
		}
	}
	if claims.incomplete {
		p.partlyFollowed["policyRefs"] = true
	}
	claims.incomplete = claims.incomplete || len(p.spec.KustomizationRefs) > 0
	if failure != "" {
		claims.failAt(failedStep, len(p.spec.PolicyRefs), failure)
	}
	claims.removeRepeats()
	return claims
}

// claimSource adds a copy of common for each object in its source. It returns why Sveltos fails there, or "".
func (l *loader) claimSource(claims *claimList, common claim, patches patchList) (failure string) {
	s := l.sources[common.source]
	failure = cmp.Or(s.failure, s.objectsFailure, patches.failure)
	for _, o := range s.objects {
		c := common
		c.entry = o.entry
		c.content = fleet.Content{Object: o.Tree, FromSecret: s.Kind == secretKind}
		failure = cmp.Or(failure, l.applyPatches(&c, patches))
		c.addExtraMetadata()
		l.identify(&c)
		claims.all = append(claims.all, &c)
	}
	return failure
}

func (c *claim) addExtraMetadata() {
	draft := jsontree.Draft{Root: c.content.Object}
	for key, value := range c.profile.normalSpec.Get("extraLabels").All() {
		draft.Put(jsontree.Pointer{"metadata", "labels", key}, value)
	}
	for key, value := range c.profile.normalSpec.Get("extraAnnotations").All() {
		draft.Put(jsontree.Pointer{"metadata", "annotations", key}, value)
	}
	c.content.Object = draft.Root.Snapshot()
}

// identify sets a claim's key from its patched object, and gives the object the namespace that Sveltos gives it.
func (l *loader) identify(c *claim) {
	object := c.content.Object
	c.apiVersion = object.TextAt("apiVersion")
	c.key = manifest.KeyOf(c.apiVersion, object.TextAt("kind"), "", object.TextAt("metadata", "name"))
	draft := jsontree.Draft{Root: object}
	path := jsontree.Pointer{"metadata", "namespace"}
	if l.scope.IsClusterScoped(c.key.GroupKind()) {
		_, _ = draft.Remove(path) // it need not be there
	} else {
		c.key.Namespace = cmp.Or(object.TextAt(path...), "default")
		draft.Put(path, jsontree.String(c.key.Namespace))
	}
	c.content.Object = draft.Root.Snapshot()
}
