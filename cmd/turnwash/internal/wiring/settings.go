package wiring

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
)

// settings are a decoded JSON object or TOML table. They are not decoded into structs because Go matches
// field names case-insensitively, and would accept "baseurl" where the agent reads only "baseURL".
type settings map[string]any

// A parser decodes the text of settings. Its failures name the source, but quote none of the text,
// which may hold API keys.
type parser func(source, text string) settings

// read merges the settings of the files, with the later ones winning. A missing file counts as empty.
func (w *wirer) read(parse parser, paths ...string) settings {
	all := settings{}
	for _, path := range paths {
		text, err := readText(path)
		w.fail(err)
		if strings.TrimSpace(text) != "" {
			all.merge(parse(path, text))
		}
	}
	return all
}

func (w *wirer) strictJSON(source, text string) settings {
	s := objectIn(text)
	if s == nil {
		w.failf("%s is not a valid JSON object", source)
	}
	return s
}

// objectIn returns nil unless the text is a JSON object.
func objectIn(text string) (s settings) {
	_ = json.Unmarshal([]byte(text), &s)
	return s
}

// objectInFile returns nil unless the file holds a JSON object.
func objectInFile(path string) settings {
	text, _ := readText(path)
	return objectIn(text)
}

func (w *wirer) commentedJSON(source, text string) settings {
	plain, _ := hujson.Standardize([]byte(text + "\n")) // invalid text comes back as it is
	return w.strictJSON(source, string(plain))
}

func (w *wirer) tomlTable(source, text string) settings {
	table := map[string]any{}
	if _, err := toml.Decode(text, &table); err != nil {
		w.failf("%s is not valid TOML", source)
	}
	return table
}

// get returns the value at a path, or nil.
func (s settings) get(path ...string) any {
	var value any = map[string]any(s)
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

// object returns the object at a path, or nil.
func (s settings) object(path ...string) settings {
	object, _ := s.get(path...).(map[string]any)
	return object
}

// text returns the string at a path, or "".
func (s settings) text(path ...string) string {
	text, _ := s.get(path...).(string)
	return text
}

// isBlank reports whether a decoded value holds nothing but empty objects, empty lists, "" and null.
func isBlank(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return isBlank(slices.Collect(maps.Values(v)))
	case []any:
		return !slices.ContainsFunc(v, func(member any) bool { return !isBlank(member) })
	}
	return value == nil || value == ""
}

// merge copies other's members into s recursively, and other wins. Afterwards s may share nested objects with other.
func (s settings) merge(other settings) {
	for name, value := range other {
		if ours, theirs := s.object(name), other.object(name); ours != nil && theirs != nil {
			ours.merge(theirs)
		} else {
			s[name] = value
		}
	}
}

// withMember returns JSON, which may have comments, with a value added at a JSON pointer. The members
// keep their order, because that of an agent's permission rules matters.
func (w *wirer) withMember(source, text, pointer string, value any) string {
	patch, _ := json.Marshal([]settings{{"op": "add", "path": pointer, "value": value}}) // callers give plain data
	document, err := hujson.Parse([]byte(text + "\n"))
	if err != nil || document.Patch(patch) != nil {
		w.failf("%s has no place for %s", source, pointer)
		return text
	}
	document.Minimize()
	return document.String()
}
