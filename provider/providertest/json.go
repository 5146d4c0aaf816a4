package providertest

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// An object is a decoded JSON object. A member that is absent or of another type
// reads as the zero value, since the fakes exist to be sent malformed requests.
type object map[string]any

// decodeObject returns nil if data is not a JSON object.
func decodeObject(data []byte) object {
	var o object
	if err := json.Unmarshal(data, &o); err != nil {
		return nil
	}
	return o
}

func (o object) has(key string) bool { return o[key] != nil }

func (o object) is(key string) bool { return o[key] == true }

func (o object) kind() string { return o.text("type") }

func (o object) text(key string) string {
	s, _ := o[key].(string)
	return s
}

func (o object) child(key string) object {
	m, _ := o[key].(map[string]any)
	return m
}

func (o object) list(key string) []object {
	values, _ := o[key].([]any)
	objects := make([]object, len(values))
	for i, value := range values {
		objects[i], _ = value.(map[string]any)
	}
	return objects
}

func (o object) names() []string { return slices.Sorted(maps.Keys(o)) }

// empty reports whether a member is absent, null, "" or [].
func (o object) empty(key string) bool {
	values, isList := o[key].([]any)
	return o[key] == nil || o[key] == "" || isList && len(values) == 0
}

// children returns the member key of each object that has it.
func children(objects []object, key string) []object {
	var found []object
	for _, o := range objects {
		if child := o.child(key); child != nil {
			found = append(found, child)
		}
	}
	return found
}

// ofKind returns the objects of one type.
func ofKind(objects []object, kind string) []object {
	return slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return o.kind() != kind })
}

// texts returns the member key of each object, as text.
func texts(objects []object, key string) []string {
	var found []string
	for _, o := range objects {
		found = append(found, o.text(key))
	}
	return found
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// escapes matches a surrogate pair, a lone surrogate (captured) or any other escape.
var escapes = re(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)|\\.`)

// hasLoneSurrogate reports whether body has half of a UTF-16 surrogate pair. It reads the
// raw JSON, because decoding replaces such halves.
func hasLoneSurrogate(body []byte) bool {
	if !bytes.Contains(body, []byte(`\u`)) { // much quicker than the expression
		return false
	}
	return slices.ContainsFunc(escapes.FindAllSubmatch(body, -1), func(match [][]byte) bool { return match[1] != nil })
}
