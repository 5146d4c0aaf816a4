package rawjson

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/span"
)

// Member returns the value at a path such as "message.role", or nil. The object may be torn: members are read up
// to the first one that is incomplete.
func Member(object []byte, path string) chain.Value {
	name, rest, isNested := strings.Cut(path, ".")
	for key, value := range span.Members(object) {
		if key.Is(name) && isNested {
			return Member(value, rest)
		} else if key.Is(name) {
			return value
		}
	}
	return nil
}

// Has reports whether [Member] finds a value at every one of the paths.
func Has(object []byte, paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return Member(object, path) == nil })
}

// With is [Object.With] for an object that has not been split.
func With(object chain.Value, path string, v chain.Value) chain.Value {
	return Split(object).With(path, v).JSON
}

// Update is [With], except that it adds no member: an object that has no value at the path stays as it is.
func Update(object chain.Value, path string, v chain.Value) chain.Value {
	if o := Split(object); o.Get(path) != nil {
		return o.With(path, v).JSON
	}
	return object
}

// Values returns the elements of an array, and nil for any other value.
func Values(array chain.Value) (elements []chain.Value) {
	if !array.IsArray() {
		return nil
	}
	for at := skip(array, 1); ; {
		element := valueAt(array, at)
		if element == nil {
			return elements
		}
		elements, at = append(elements, element), skip(array, at+len(element))
	}
}

// Join returns an array of the elements.
func Join(elements []chain.Value) chain.Value {
	array := []byte("[")
	for _, element := range elements {
		array = append(append(array, element...), ',')
	}
	return append(bytes.TrimSuffix(array, []byte(",")), ']')
}

// Fill replaces each %s in a template such as `{"id":%s}` by the next value, or by null if that value is nil.
func Fill(template string, values ...chain.Value) chain.Value {
	return AppendFill(nil, template, values...)
}

// AppendFill appends the result of [Fill] to dst.
func AppendFill(dst []byte, template string, values ...chain.Value) []byte {
	for _, v := range values {
		if v == nil {
			v = chain.Value("null")
		}
		before, after, _ := strings.Cut(template, "%s")
		dst, template = append(append(dst, before...), v...), after
	}
	return append(dst, template...)
}

// AsString returns v if it is a string, and otherwise a string that holds v's JSON.
func AsString(v chain.Value) chain.Value {
	if v.IsString() {
		return v
	}
	return chain.Quote(v.String())
}

// Int returns the JSON of an integer.
func Int[T int | int32 | int64](n T) chain.Value { return strconv.AppendInt(nil, int64(n), 10) }

// Compact returns v on one line.
func Compact(v chain.Value) chain.Value {
	var out bytes.Buffer
	if !bytes.ContainsAny(v, "\r\n") || json.Compact(&out, v) != nil {
		return v
	}
	return out.Bytes()
}
