package kubeapply

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
)

// store gives a merged object its defaults and the server's spelling. It changes the live object only where the two
// differ after both have had that, so a default that this server lacks does not become a change.
func (s *Server) store(merged, live *jsontree.Node) *jsontree.Node {
	if jsontree.Equal(merged, live) {
		return live
	}
	merged = merged.Snapshot()
	return versions{merged, s.normalize(merged), s.normalize(live), live}.settle("").Snapshot()
}

func (s *Server) normalize(object *jsontree.Node) *jsontree.Node {
	if typed, ok := kubeapi.KindOf(object).GoValue(object); ok {
		text, _ := json.Marshal(typed) // after an error there is no other spelling
		object = respell(object, parse(string(text)))
	}
	kind := schema.FromAPIVersionAndKind(object.TextAt("apiVersion"), object.TextAt("kind"))
	return kubeapi.Stored(new(defaulter).fill(object, s.schemas[kind]).Snapshot())
}

// respell takes each string from the encoded Go value, which writes the quantity 0.5 as "500m".
// The Go value cannot stand for the whole object, because it lacks the fields of newer servers.
func respell(node, encoded *jsontree.Node) *jsontree.Node {
	switch {
	case node.IsObject():
		return mapFields(func(key string) *jsontree.Node { return respell(node.Get(key), encoded.Get(key)) }, node)
	case node.IsArray():
		elements := elementsOf(node)
		for i, element := range elements {
			elements[i] = respell(element, encoded.Get(strconv.Itoa(i)))
		}
		return listOf(elements)
	case encoded.TextAt() != "":
		return encoded
	}
	return node
}

// maxDefaultingWork bounds the values visited and the bytes added for one object, since defaults can nest.
const maxDefaultingWork = 1 << 20

// defaulter adds the defaults of a custom resource's schema.
type defaulter struct{ work int }

// fill accepts a nil node and a nil schema.
func (d *defaulter) fill(node, openAPI *jsontree.Node) *jsontree.Node {
	d.work++
	if openAPI == nil || d.work > maxDefaultingWork {
		return node
	}
	if node.IsNull() && openAPI.Get("default") != nil {
		node = openAPI.Get("default")
		d.work += node.Size()
	}
	switch {
	case node.IsObject():
		properties := openAPI.Get("properties")
		return mapFields(func(key string) *jsontree.Node {
			return d.fill(node.Get(key), cmp.Or(properties.Get(key), openAPI.Get("additionalProperties")))
		}, node, properties)
	case node.IsArray():
		elements := elementsOf(node)
		for i, element := range elements {
			elements[i] = d.fill(element, openAPI.Get("items"))
		}
		return listOf(elements)
	}
	return node
}

// versions is one value in the merged and the live object, each as it is and normalized. Any may be nil.
type versions struct{ merged, normalMerged, normalLive, live *jsontree.Node }

func (v versions) child(key string) versions {
	return versions{v.merged.Get(key), v.normalMerged.Get(key), v.normalLive.Get(key), v.live.Get(key)}
}

// settle gives the value that the server stores under a key, or nil.
func (v versions) settle(key string) *jsontree.Node {
	switch {
	case jsontree.Equal(v.normalMerged, v.normalLive):
		return v.live
	case v.normalMerged.IsObject():
		return mapFields(func(key string) *jsontree.Node { return v.child(key).settle(key) }, v.live, v.normalMerged)
	case v.normalMerged.IsArray():
		elements := elementsOf(v.normalMerged)
		for i := range elements {
			elements[i] = v.child(strconv.Itoa(i)).settle(key)
		}
		return listOf(elements)
	case isEmpty(v.merged) && isAssigned(key, v.normalMerged):
		return v.live
	}
	return v.normalMerged
}

// isAssigned reports whether a value stands for one that the server chooses once, such as a cluster IP.
func isAssigned(key string, value *jsontree.Node) bool {
	isNodePort := strings.HasSuffix(strings.ToLower(key), "nodeport")
	return value.TextAt() == kubeapi.Assigned || isNodePort && scalarText(value) == kubeapi.AssignedPort
}
