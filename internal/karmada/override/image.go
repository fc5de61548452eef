package override

import (
	_ "crypto/sha256" // a digest parses only if its hash is linked in
	_ "crypto/sha512"
	"fmt"
	"regexp"
	"strings"

	"github.com/distribution/reference"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
)

type imageOverrider struct {
	Predicate *struct {
		Path string `json:"path"`
	} `json:"predicate"`
	Component string `json:"component"`
	Operator  string `json:"operator"`
	Value     string `json:"value"`
}

// The components of an image.
const (
	registry   = "Registry"
	repository = "Repository"
	tag        = "Tag"
)

func (c *compiler) image(field fieldpath.Path, o *imageOverrider) applyFunc {
	c.bad.CheckOneOf(field.Field("component"), o.Component, registry, repository, tag)
	c.bad.CheckOneOf(field.Field("operator"), o.Operator, add, remove, replace)
	if o.Predicate != nil {
		path := c.editedPath(field.Field("predicate", "path"), o.Predicate.Path)
		return func(r *rendering) error { return r.editImage(path, o) }
	}
	return func(r *rendering) error {
		if err := r.checkDecodesForImages(); err != nil {
			return err
		}
		return r.editContainers(func(container jsontree.Pointer) error { return r.editImage(below(container, "image"), o) })
	}
}

type imageKey struct {
	overrider *imageOverrider
	image     string
}

// editedImage is an image after one overrider.
type editedImage struct {
	// image is nil if the image is not a valid reference.
	image *jsontree.Node
	// oldPart and newPart are the values of the component. oldPart is nil if the overrider only appends to it.
	oldPart, newPart        *jsontree.Node
	dropsDigest, invalidTag bool
}

func (r *rendering) editImage(path jsontree.Pointer, o *imageOverrider) error {
	image, err := r.stringAt(path)
	if err != nil {
		return err
	}
	edited := cached(r.images, imageKey{o, image}, func() editedImage { return o.edit(image) })
	if edited.image == nil {
		return fmt.Errorf("%s is not a valid image reference, as given or as an earlier overrider left it",
			prose.Clip(path.String()))
	}
	if edited.dropsDigest {
		r.warnf(digestDropped, "the image at %s has both a tag and a digest, and Karmada drops the digest at any edit",
			prose.Clip(path.String()))
	}
	if edited.invalidTag {
		r.warnf(overrideNoEffect, "would give the image at %s neither a valid tag nor a valid digest, "+
			"so Karmada does not change its Tag", prose.Clip(path.String()))
	} else {
		r.recordWrite(path, edited.oldPart, edited.newPart, o.Component)
	}
	return r.set(path, edited.image)
}

var tagOrDigest = regexp.MustCompile(fmt.Sprintf("^(?:%s|%s)$", reference.TagRegexp, reference.DigestRegexp))

func (o *imageOverrider) edit(image string) editedImage {
	if _, err := reference.Parse(image); err != nil {
		return editedImage{} // the error may quote the value
	}
	parts, dropsDigest := splitImage(image)
	edited := editedImage{dropsDigest: dropsDigest}
	old := parts[o.Component]
	var next string
	switch o.Operator {
	case add:
		next = old + o.Value
	case replace:
		next = o.Value
	}
	if o.Operator != add {
		edited.oldPart = jsontree.String(old)
	}
	edited.invalidTag = o.Component == tag && o.Operator != remove && !tagOrDigest.MatchString(next)
	if !edited.invalidTag {
		parts[o.Component] = next
	}
	edited.newPart = jsontree.String(next)
	edited.image = jsontree.String(parts.String())
	return edited
}

// imageParts is an image by component. Its Tag is a tag or a digest.
type imageParts map[string]string

// splitImage takes a valid reference. If that has both a tag and a digest, only the tag is kept.
func splitImage(image string) (parts imageParts, dropsDigest bool) {
	name, digest, _ := strings.Cut(image, "@")
	parts = imageParts{tag: digest}
	if host, rest, found := strings.Cut(name, "/"); found && (strings.ContainsAny(host, ".:") || host == "localhost") {
		parts[registry] = host
		name = rest
	}
	name, version, hasTag := strings.Cut(name, ":")
	parts[repository] = name
	if hasTag {
		parts[tag] = version
	}
	return parts, hasTag && digest != ""
}

func (p imageParts) String() string {
	image := p[repository]
	if p[registry] != "" {
		image = p[registry] + "/" + image
	}
	switch {
	case p[tag] == "":
		return image
	case strings.Contains(p[tag], ":"):
		return image + "@" + p[tag]
	}
	return image + ":" + p[tag]
}
