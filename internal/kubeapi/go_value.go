package kubeapi

import (
	"reflect"

	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/jsontree"
)

// GoValue decodes an object as this kind's Go type. It reports false if the kind is not built in,
// or the object does not decode.
func (k Kind) GoValue(object *jsontree.Node) (any, bool) {
	if !k.IsBuiltIn() {
		return nil, false
	}
	typed := reflect.New(k.goType).Interface()
	return typed, kjson.UnmarshalCaseSensitivePreserveInts([]byte(object.String()), typed) == nil
}
