package kubeapply

import (
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/kubeapi"
)

// maxMergedElements is the longest list that is merged by key, since strategicpatch takes quadratic time.
const maxMergedElements = 500

// mergeClientSide is kubectl's three-way merge. Applied is the file of the last apply, or nil.
func mergeClientSide(file, applied, live *jsontree.Node, o owners) *jsontree.Node {
	if jsontree.Equal(file, applied) && o.onlyMine(file) && covers(live, file) {
		return live // most files end here, and a merge is slow
	}
	kind := kubeapi.KindOf(file)
	file = mutations{custom: !kind.IsBuiltIn()}.repeat(file, applied, live, o).Snapshot()
	if applied == nil {
		applied = jsontree.EmptyObject()
	}
	in := threeWay{[]byte(applied.String()), []byte(file.String()), []byte(live.String())}
	if typed, ok := suitsStrategicMerge(kind, applied, file, live); ok {
		merged, err := in.strategicMerge(typed)
		if err == nil {
			return parse(string(merged))
		}
	}
	// This also serves a built-in kind with fields that only a newer server knows.
	merged, err := in.jsonMerge()
	if err != nil {
		return file // the patch contradicts itself, so show all that could change
	}
	return parse(string(merged))
}

// threeWay is the three versions of an object, as JSON.
type threeWay struct{ applied, file, live []byte }

func (in threeWay) strategicMerge(typed any) ([]byte, error) {
	meta, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(in.applied, in.file, in.live, meta, true)
	if err != nil || string(patch) == "{}" {
		return in.live, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(in.live, patch, meta)
}

func (in threeWay) jsonMerge() ([]byte, error) {
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(in.applied, in.file, in.live)
	if err != nil {
		return nil, err
	}
	return jsonpatch.MergePatch(in.live, patch)
}

// suitsStrategicMerge checks what strategicpatch assumes of its input, and would panic on.
func suitsStrategicMerge(kind kubeapi.Kind, objects ...*jsontree.Node) (typed any, ok bool) {
	for _, object := range objects {
		typed, ok = kind.GoValue(object)
		if !ok || !isPlain(object) {
			return nil, false
		}
	}
	return typed, true
}

// isPlain is false for a value with a patch directive, a null element or a very long list.
func isPlain(node *jsontree.Node) bool {
	length := 0
	for key, child := range node.All() {
		length++
		isOddList := node.IsArray() && (child.IsNull() || length > maxMergedElements)
		if isOddList || strings.HasPrefix(key, "$") || !isPlain(child) {
			return false
		}
	}
	return true
}

// mutations makes a file look as it will after the server's defaults and webhooks, by what they did to the last one.
// Without that, each list that a merge replaces would lose them.
type mutations struct {
	// custom says that the kind's defaults are known in no other way.
	custom bool
	// inList says that the value is inside an element of a list.
	inList bool
}

func (m mutations) repeat(file, applied, live *jsontree.Node, o owners) *jsontree.Node {
	switch {
	case applied == nil || live == nil:
		return file
	case file.IsObject():
		return m.repeatInObject(file, applied, live, o)
	case ownsWhole(o.mine) && !file.IsNull() && jsontree.Equal(file, applied):
		return live // nobody else has changed it since
	case file.IsArray() && !slices.ContainsFunc(o.others, ownsWhole):
		return m.repeatInList(file, applied, live, o.list())
	}
	return file
}

func (m mutations) repeatInObject(file, applied, live *jsontree.Node, o owners) *jsontree.Node {
	return mapFields(func(key string) *jsontree.Node {
		if own := file.Get(key); own != nil {
			return m.repeat(own, applied.Get(key), live.Get(key), o.field(key))
		}
		if m.custom && m.inList && applied.Get(key) == nil && len(o.field(key).others) == 0 {
			return live.Get(key)
		}
		return nil
	}, file, live)
}

// repeatInList finds each element's earlier versions by its name, or else by its whole value.
func (m mutations) repeatInList(file, applied, live *jsontree.Node, list listOwners) *jsontree.Node {
	m.inList = true
	appliedElements, liveElements := elementsOf(applied), elementsOf(live)
	inApplied, inLive := positionsOf(appliedElements, nameOrValue), positionsOf(liveElements, nameOrValue)
	elements := elementsOf(file)
	for i, element := range elements {
		position, found := inApplied.take(nameOrValue(element))
		if !found {
			continue
		}
		old, current := appliedElements[position], live.Get(strconv.Itoa(position))
		if element.TextAt("name") != "" {
			position, found = inLive.take(nameOrValue(element))
			current = live.Get(strconv.Itoa(position))
		} else {
			found = covers(current, old)
		}
		if found {
			elements[i] = m.repeat(element, old, current, list.of(current))
		}
	}
	return listOf(elements)
}

func nameOrValue(element *jsontree.Node) string {
	if element.TextAt("name") != "" {
		return identify(element, []string{"name"})
	}
	return element.String()
}
