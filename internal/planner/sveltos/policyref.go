package sveltos

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// isLocal reports whether the objects go to the management cluster.
func (r policyRef) isLocal() bool { return r.DeploymentType == deployLocal }

// isExternal reports whether the content comes from Flux or a URL, and not from a ConfigMap or Secret.
func (r policyRef) isExternal() bool {
	return manifest.IsSet(r.RemoteURL) || r.Kind != configMapKind && r.Kind != secretKind
}

// sourceKey is the object that the reference means on a cluster. The default namespace is the cluster's.
func (r policyRef) sourceKey(c *cluster) manifest.Key {
	return manifest.Key{
		Kind:      r.Kind,
		Namespace: c.resolveTemplates(cmp.Or(r.Namespace, c.Namespace)),
		Name:      c.resolveTemplates(r.Name),
	}
}

func hasTemplate(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "{{") })
}

var clusterTemplate = regexp.MustCompile(`\{\{\s*\.Cluster\.(metadata\.name|metadata\.namespace|kind)\s*\}\}`)

// resolveTemplates fills in the cluster's name, namespace and kind. It leaves all other templates as they are.
func (c *cluster) resolveTemplates(text string) string {
	if !hasTemplate(text) {
		return text
	}
	values := map[string]string{"metadata.name": c.Name, "metadata.namespace": c.Namespace, "kind": c.Kind}
	return clusterTemplate.ReplaceAllStringFunc(text, func(action string) string {
		return values[clusterTemplate.FindStringSubmatch(action)[1]]
	})
}

// missingSources names the sources that are not in the manifests, for each element of a profile's policyRefs.
type missingSources [][]string

// objectClaims returns the claims of a profile's policyRefs on a cluster. It adds to missing.
func (l *loader) objectClaims(p *profile, c *cluster, missing missingSources) (claims claimList) {
	claims.incomplete = manifest.IsSet(p.spec.KustomizationRefs)
	for i, ref := range p.spec.PolicyRefs {
		if ref.isLocal() {
			continue
		}
		if ref.isExternal() {
			claims.incomplete = true
			continue
		}
		key := ref.sourceKey(c)
		s := l.findSource(key)
		if s == nil {
			missing[i] = append(missing[i], prose.Clip(key.String()))
			claims.incomplete = claims.incomplete || hasTemplate(key.Namespace, key.Name)
			continue
		}
		claims.incomplete = claims.incomplete || s.incomplete
		for _, o := range s.objects {
			content := fleet.Content{Object: o.Tree, FromSecret: key.Kind == secretKind}
			claims.all = append(claims.all, &claim{profile: p, key: o.Key, apiVersion: o.APIVersion, content: content})
		}
	}
	claims.all = p.recordClaims(claims.all)
	return claims
}

func (l *loader) warnMissingSources(p *profile, missing missingSources) {
	for i, names := range missing {
		if len(names) == 0 {
			continue
		}
		path := policyRefsPath.Index(i)
		list := prose.List(sets.Of(names))
		switch {
		case hasTemplate(names...):
			l.Warn(p.Notef(templated, path,
				"the reference is a template that cannot be resolved, so its objects are not planned."))
		case p.spec.PolicyRefs[i].Optional:
			l.Warn(p.Notef(missingReference, path,
				"the manifests do not have %s. The reference is optional, so the plan assumes that it does not exist.", list))
		default:
			l.Warn(p.Notef(missingReference, path,
				"the manifests do not have %s, so the objects inside are not planned.", list))
		}
	}
}
