package kubeapi

import (
	"reflect"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/jsontype"
)

// GoValue decodes an object as this kind's Go type. It reports false if the kind is not built in,
// or the object does not decode.
func (k Kind) GoValue(object *jsontree.Node) (any, bool) {
	if !k.IsBuiltIn() {
		return nil, false
	}
	typed := reflect.New(k.goType).Interface()
	return typed, jsontype.Unmarshal(object, typed) == nil
}
