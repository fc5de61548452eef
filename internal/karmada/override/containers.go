package override

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
)

// containers gives the path of each container. Karmada goes by the kind alone, whatever its group.
func (r *rendering) containers() (paths []jsontree.Pointer, err error) {
	var list jsontree.Pointer
	switch kind := text(r.Root, "kind"); kind {
	case "Pod":
		list = jsontree.Pointer{"spec", "containers"}
	case "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job":
		list = jsontree.Pointer{"spec", "template", "spec", "containers"}
	default:
		r.warnf("OVERRIDE_NO_EFFECT", "does nothing to a %s, since Karmada finds containers only in a Pod, Deployment, ReplicaSet, DaemonSet, StatefulSet or Job", prose.Clip(kind))
		return nil, nil
	}
	node := r.Root.Get(list...)
	if !isList(node) {
		return nil, fmt.Errorf("%s is not a list", list)
	}
	for range node.All() {
		paths = append(paths, below(list, strconv.Itoa(len(paths))))
	}
	return paths, nil
}

// isList counts a missing or null list as an empty one.
func isList(node *jsontree.Node) bool {
	return node == nil || node.IsArray() || node.String() == "null"
}

// wordsOverrider edits a container's command or args.
type wordsOverrider struct {
	ContainerName string   `json:"containerName"`
	Operator      operator `json:"operator"`
	Value         []string `json:"value"`
}

func (c *compiler) words(name string) func(string, *wordsOverrider) func(*rendering) error {
	return func(field string, o *wordsOverrider) func(*rendering) error {
		oneOf(c, field+".operator", o.Operator, add, remove)
		if o.ContainerName == "" {
			c.bad.Addf(fieldpath.Parse(field+".containerName"), "is required")
		}
		return func(r *rendering) error {
			containers, err := r.containers()
			if err != nil {
				return err
			}
			for _, container := range containers {
				if text(r.Root.Get(container...), "name") != o.ContainerName {
					continue
				}
				if err := o.edit(r, below(container, name)); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

func (o *wordsOverrider) edit(r *rendering, path jsontree.Pointer) error {
	old := r.Root.Get(path...)
	if !isList(old) {
		return fmt.Errorf("%s is not a list", path)
	}
	var kept []string
	for _, element := range old.All() {
		word, ok := element.Text()
		if !ok {
			return fmt.Errorf("%s has an element that is not a string", path)
		}
		if o.Operator == remove && slices.Contains(o.Value, word) {
			r.overwrote(path, r.authors.write(wordAt(path, word), element, nil, r.policy))
		} else {
			kept = append(kept, element.String())
		}
	}
	if o.Operator == add {
		for _, word := range o.Value {
			kept = append(kept, jsontree.String(word).String())
			r.wrote(wordAt(path, word), nil, nil)
		}
	}
	list, err := jsontree.Parse("["+strings.Join(kept, ",")+"]", manifest.MaxDepth)
	if err != nil {
		return err
	}
	return r.Add(path, list)
}

// wordAt names a word of a list by its text, which outlasts its index. The mark keeps a number from passing for an index.
func wordAt(list jsontree.Pointer, word string) jsontree.Pointer { return below(list, "="+word) }
