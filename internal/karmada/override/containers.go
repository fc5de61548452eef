package override

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
)

// containersPath is nil where Karmada finds no containers. It looks only at the kind, and not at its group.
func containersPath(kind string) jsontree.Pointer {
	switch kind {
	case "Pod":
		return jsontree.Pointer{"spec", "containers"}
	case "Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job":
		return jsontree.Pointer{"spec", "template", "spec", "containers"}
	}
	return nil
}

// editContainers calls edit with the path of each container.
func (r *rendering) editContainers(edit func(container jsontree.Pointer) error) error {
	kind := r.edited.Root.TextAt("kind")
	path := containersPath(kind)
	if path == nil {
		r.warnf(overrideNoEffect, "does nothing to a %s, because Karmada finds containers only in a "+
			"Pod, Deployment, ReplicaSet, DaemonSet, StatefulSet or Job", prose.Clip(kind))
		return nil
	}
	containers, err := r.listAt(path)
	if err != nil {
		return err
	}
	for i := range length(containers) {
		if err := edit(below(path, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

// listAt counts a missing or null list as an empty one.
func (r *rendering) listAt(path jsontree.Pointer) (*jsontree.Node, error) {
	node := r.edited.Root.Get(path...)
	if node != nil && !node.IsArray() && node.String() != "null" {
		return nil, fmt.Errorf("%s is not a list", path)
	}
	return node, nil
}

// commandOverrider edits a container's command or args.
type commandOverrider struct {
	ContainerName string   `json:"containerName"`
	Operator      string   `json:"operator"`
	Value         []string `json:"value"`
}

func (c *compiler) command(field fieldpath.Path, o *commandOverrider) applyFunc {
	return c.containerList(field, o, "command")
}

func (c *compiler) args(field fieldpath.Path, o *commandOverrider) applyFunc {
	return c.containerList(field, o, "args")
}

func (c *compiler) containerList(field fieldpath.Path, o *commandOverrider, listName string) applyFunc {
	c.bad.CheckOneOf(field.Field("operator"), o.Operator, add, remove)
	return func(r *rendering) error {
		return r.editContainers(func(container jsontree.Pointer) error {
			if r.edited.Root.Get(container...).TextAt("name") != o.ContainerName {
				return nil
			}
			return r.editWords(below(container, listName), o)
		})
	}
}

func (r *rendering) editWords(path jsontree.Pointer, o *commandOverrider) error {
	// A word is recorded by its text, because its index may change. The prefix keeps a number from being an index.
	const wordPrefix = "="
	old, err := r.listAt(path)
	if err != nil {
		return err
	}
	var kept []string
	for _, element := range old.All() {
		word, ok := element.Text()
		if !ok {
			return fmt.Errorf("%s has an element that is not a string", path)
		}
		if o.Operator == remove && slices.Contains(o.Value, word) {
			r.recordWrite(path, element, nil, wordPrefix+word)
		} else {
			kept = append(kept, element.String())
		}
	}
	if o.Operator == add {
		for _, word := range o.Value {
			kept = append(kept, jsontree.String(word).String())
			r.recordWrite(path, nil, nil, wordPrefix+word)
		}
	}
	list, err := jsontree.Parse("["+strings.Join(kept, ",")+"]", maxDepth)
	if err != nil {
		return err
	}
	return r.set(path, list)
}
