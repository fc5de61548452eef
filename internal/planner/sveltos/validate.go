package sveltos

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// validate returns the first reason for Sveltos to refuse the profile, or nil. The spec must have been decoded.
func (p *profile) validate() *umpirev1.Note {
	if p.APIVersion != profileAPIVersion && !p.isV1alpha1() {
		err := p.Invalidf(fieldpath.New("apiVersion"), "Sveltos does not serve this version; use %s.", profileAPIVersion)
		return notes.WithSuggestion(err, profileAPIVersion)
	}
	if len(validation.IsDNS1123Subdomain(p.Name)) > 0 {
		return p.Invalidf(fieldpath.New("metadata", "name"), "must be at most 253 lowercase letters, digits, "+
			"dashes and dots, and each part must start and end with a letter or digit.")
	}
	if v := specField(member(p.Tree, "spec")).check(); v != nil {
		return notes.WithSuggestion(p.Invalidf(v.path, "%s", v.cause), v.suggestion)
	}
	return nil
}

func (syncMode) checkRule(f field) *violation {
	return f.checkOneOf(syncOneTime, "Continuous", "ContinuousWithDriftDetection", syncDryRun)
}

func (stopBehavior) checkRule(f field) *violation {
	return f.checkOneOf("WithdrawPolicies", leavePolicies)
}

var countOrPercent = regexp.MustCompile(`^(\d+|\d\d?%|100%)$`)

func (maxUpdate) checkRule(f field) *violation {
	if text, isText := f.node.Text(); isText && !countOrPercent.MatchString(text) {
		return f.violates("must be a whole number, or a percentage from 0% to 100%.")
	}
	return nil
}

func (templateResourceRefs) checkRule(f field) *violation {
	seen := map[string]bool{}
	for _, ref := range f.children() {
		identifier := ref.node.TextAt("identifier")
		if seen[identifier] {
			return &violation{path: ref.path.Field("identifier"), cause: prose.Quote(identifier) + " is used twice."}
		}
		seen[identifier] = true
	}
	return nil
}

func (namespaceName) checkRule(f field) *violation {
	if len([]rune(f.node.TextAt())) > validation.DNS1123LabelMaxLength {
		return f.violates("must be at most 63 characters.")
	}
	return nil
}

func (sourceURL) checkRule(f field) *violation {
	scheme, _, found := strings.Cut(f.node.TextAt(), "://")
	if !found || !slices.Contains([]string{"http", "https", "oci"}, scheme) {
		return f.violates("must start with http://, https:// or oci://.")
	}
	return nil
}

func (contentRef) checkRule(f field) *violation {
	switch hasKind, hasURL := member(f.node, "kind") != nil, member(f.node, "remoteURL") != nil; {
	case hasKind && hasURL:
		return &violation{path: f.path.Field("remoteURL"), cause: "cannot be set together with kind."}
	case !hasKind && !hasURL:
		return &violation{path: f.path.Field("kind"), cause: "is required, unless remoteURL is set."}
	}
	return nil
}

func (healthCheck) checkRule(f field) *violation {
	if member(f.node, "jobCheck") != nil && cmp.Or(member(f.node, "script"), member(f.node, "evaluateCEL")) != nil {
		return &violation{path: f.path.Field("jobCheck"), cause: "cannot be set together with script or evaluateCEL."}
	}
	return nil
}

// checkRule lets an entry pass that names a release and no chart. That is a sketch, and gets a warning instead.
func (helmChart) checkRule(f field) *violation {
	url := f.node.TextAt("repositoryURL")
	if url == "" && f.node.TextAt("chartName")+f.node.TextAt("repositoryName") != "" {
		return &violation{path: f.path.Field("repositoryURL"), cause: "is required."}
	}
	if !strings.HasPrefix(url, "http") && !strings.HasPrefix(url, "oci") {
		return nil
	}
	for _, name := range []string{"repositoryName", "chartName", "chartVersion"} {
		if f.node.TextAt(name) == "" {
			return &violation{path: f.path.Field(name), cause: "is required for an HTTP or OCI repository."}
		}
	}
	return nil
}
