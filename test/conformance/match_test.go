package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
)

// decodeJSON keeps numbers exact.
func decodeJSON(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func parse(t *testing.T, text []byte) any {
	t.Helper()
	value, err := decodeJSON(text)
	testkit.Must(t, err)
	return value
}

// toJSONValue returns a message as the REST API gives it.
func toJSONValue(t *testing.T, message proto.Message) any {
	t.Helper()
	text, err := wire.EncodeJSON(message)
	testkit.Must(t, err)
	return parse(t, text)
}

func checkSame(t *testing.T, want, got proto.Message) {
	t.Helper()
	if !proto.Equal(want, got) {
		t.Errorf("the replies differ (-want +got)\n%s", cmp.Diff(want, got, protocmp.Transform()))
	}
}

// match compares two JSON values under the rules of testdata/README.md. The error says where they differ.
func match(want, got any, at string) error {
	switch path.Base(at) {
	case "object", "value":
		return matchExactly(want, got, at)
	case "objectJson", "valueJson":
		wantValue, wantErr := decodeJSON(fmt.Append(nil, want))
		gotValue, gotErr := decodeJSON(fmt.Append(nil, got))
		return errors.Join(wantErr, gotErr, matchExactly(wantValue, gotValue, at))
	}
	if wantObject, ok := want.(map[string]any); ok {
		return matchObject(wantObject, got, at)
	}
	if want == "*" && !isEmpty(got) || isEmpty(want) && isEmpty(got) {
		return nil
	}
	wantList, _ := want.([]any)
	gotList, _ := got.([]any)
	if len(wantList) == 0 || len(wantList) != len(gotList) {
		return matchExactly(want, got, at)
	}
	for i := range wantList {
		if err := match(wantList[i], gotList[i], fmt.Sprint(at, "/", i)); err != nil {
			return err
		}
	}
	return nil
}

func matchObject(want map[string]any, got any, at string) error {
	gotObject, _ := got.(map[string]any)
	for name, value := range want {
		if err := match(value, gotObject[name], at+"/"+name); err != nil {
			return err
		}
	}
	return nil
}

func matchExactly(want, got any, at string) error {
	if !reflect.DeepEqual(want, got) {
		return fmt.Errorf("%s: want %v, got %v", at, want, got)
	}
	return nil
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false || value == json.Number("0")
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		want, got string
		matches   bool
	}{
		{`{"a":1}`, `{"a":1,"more":2}`, true},
		{`{"a":0,"b":[],"c":"","d":false}`, `{}`, true},
		{`{"a":"*"}`, `{"a":[1]}`, true},
		{`{"valueJson":"[1, 2]"}`, `{"valueJson":"[1,2]"}`, true},
		{`{"a":1}`, `{"a":2}`, false},
		{`{"a":[]}`, `{"a":[1]}`, false},
		{`{"a":[1,2]}`, `{"a":[2,1]}`, false},
		{`{"a":"*"}`, `{"a":[]}`, false},
		{`{"a":false}`, `{"a":true}`, false},
		{`{"object":{}}`, `{"object":{"a":0}}`, false},
		{`{"valueJson":"9007199254740993"}`, `{"valueJson":"9007199254740992"}`, false},
		{`{"valueJson":"null"}`, `{}`, false},
	} {
		if err := match(parse(t, []byte(c.want)), parse(t, []byte(c.got)), ""); (err == nil) != c.matches {
			t.Errorf("%s against %s gives %v", c.got, c.want, err)
		}
	}
}
