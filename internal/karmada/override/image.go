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
	Component component `json:"component"`
	Operator  operator  `json:"operator"`
	Value     string    `json:"value"`
}

type component string

const (
	registry   component = "Registry"
	repository component = "Repository"
	tag        component = "Tag"
)

func (c *compiler) image(field string, o *imageOverrider) func(*rendering) error {
	oneOf(c, field+".component", o.Component, registry, repository, tag)
	oneOf(c, field+".operator", o.Operator, add, remove, replace)
	edit := remembered(o.edit)
	if o.Predicate != nil {
		if !strings.HasPrefix(o.Predicate.Path, "/") {
			c.bad.Addf(fieldpath.Parse(field+".predicate.path"), "must start with /")
		}
		path := tokens(o.Predicate.Path)
		c.reach.edits(path)
		return func(r *rendering) error { return r.editImage(path, o, edit) }
	}
	return func(r *rendering) error {
		containers, err := r.containers()
		if err != nil {
			return err
		}
		for _, container := range containers {
			if err := r.editImage(below(container, "image"), o, edit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *rendering) editImage(path jsontree.Pointer, o *imageOverrider, edit func(string) (editedImage, error)) error {
	given, err := r.stringAt(path)
	if err != nil {
		return err
	}
	edited, err := edit(given)
	if err != nil { // which may quote the value
		return fmt.Errorf("%s is not a valid image reference, as given or as an earlier overrider left it", prose.Clip(path.String()))
	}
	if edited.lostDigest {
		r.warnf("DIGEST_DROPPED", "the image at %s has both a tag and a digest, and Karmada drops the digest at any edit", prose.Clip(path.String()))
	}
	if edited.ignored {
		r.warnf("OVERRIDE_NO_EFFECT", "would give the image at %s neither a valid tag nor a valid digest, so Karmada leaves its Tag as it was", prose.Clip(path.String()))
	} else {
		r.overwrote(path, r.authors.write(below(path, string(o.Component)), edited.displaced, edited.part, r.policy))
	}
	return r.Replace(path, edited.image)
}

// editedImage is an image after one overrider.
type editedImage struct {
	image *jsontree.Node
	// part is the component's new value, and displaced its old one unless that was only added to.
	part, displaced     *jsontree.Node
	lostDigest, ignored bool
}

var (
	validTag    = regexp.MustCompile("^(?:" + reference.TagRegexp.String() + ")$")
	validDigest = regexp.MustCompile("^(?:" + reference.DigestRegexp.String() + ")$")
)

func (o *imageOverrider) edit(given string) (editedImage, error) {
	parts, lostDigest, err := parseImage(given)
	if err != nil {
		return editedImage{}, err
	}
	edited := editedImage{lostDigest: lostDigest}
	old, next := parts[o.Component], o.Value
	if o.Operator == add {
		next = old + o.Value
	} else {
		edited.displaced = jsontree.String(old)
	}
	if o.Operator == remove {
		next = ""
	} else if o.Component == tag && !validTag.MatchString(next) && !validDigest.MatchString(next) {
		next, edited.ignored = old, true
	}
	parts[o.Component] = next
	edited.part, edited.image = jsontree.String(next), jsontree.String(parts.String())
	return edited, nil
}

// imageParts is an image by component. Its Tag is a tag or a digest.
type imageParts map[component]string

func parseImage(image string) (parts imageParts, lostDigest bool, err error) {
	if _, err := reference.Parse(image); err != nil {
		return nil, false, err
	}
	name, digest, _ := strings.Cut(image, "@")
	parts = imageParts{tag: digest}
	if first, rest, found := strings.Cut(name, "/"); found && (strings.ContainsAny(first, ".:") || first == "localhost") {
		parts[registry], name = first, rest
	}
	if untagged, version, found := strings.Cut(name, ":"); found {
		name, parts[tag], lostDigest = untagged, version, digest != ""
	}
	parts[repository] = name
	return parts, lostDigest, nil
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
	default:
		return image + ":" + p[tag]
	}
}
